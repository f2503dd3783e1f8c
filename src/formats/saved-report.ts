import { parse } from 'node:path';
import type { Scorecard } from '../contract/scorecard.js';
import { MOST_REPORT_BYTES, scorecardsIn } from './import/parse-report.js';
import { readUserFile } from '../workload/user-file.js';

/** A scorecard for each system in a report of any format. One that has no label takes the file's name. */
export function readSavedReports(path: string): Scorecard[] {
  return scorecardsIn(readUserFile(path, 'report', MOST_REPORT_BYTES), { what: path, label: parse(path).name });
}
