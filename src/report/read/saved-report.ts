import { parse } from 'node:path';
import type { Scorecard } from '../../model/scorecard.js';
import { type VerdictReport, hasVerdict, readVerdictReport, readReport } from '../../analysis/scorecard/read-report.js';
import { readUserFile } from '../../input/user-file.js';
import { MOST_REPORT_BYTES, type OwnReader, reportsIn } from './parse-report.js';

const saved = <T>(path: string, readOwn: OwnReader<T>): (T | Scorecard)[] =>
  reportsIn(readUserFile(path, 'report', MOST_REPORT_BYTES), { what: path, label: parse(path).name }, readOwn);

/** A scorecard for each system in a report of any format. One that has no label takes the file's name. */
export const readSavedReports = (path: string): Scorecard[] => saved(path, readReport);

/** The same, but a check or a comparison stays one, and so keeps its verdict. */
export const readSavedWithVerdicts = (path: string): (Scorecard | VerdictReport)[] =>
  saved(path, (document, what) =>
    hasVerdict(document) ? readVerdictReport(document, what) : readReport(document, what),
  );
