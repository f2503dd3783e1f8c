import { parse as parsePath } from 'node:path';
import { groupBy } from '../util/lists.js';
import type { Scorecard } from '../model/scorecard.js';
import { list, plural } from '../util/format.js';
import type { VerdictReport } from '../analysis/scorecard/read-report.js';
import { format, FORMATS } from '../report/write/format.js';
import { printable } from '../util/printable.js';
import { readSavedWithVerdicts } from '../report/read/saved-report.js';
import { reportScorecard } from '../report/write/content/report-model.js';
import { invalid, text } from '../input/readers.js';
import { newCommand, parse, rewordFlags } from './command.js';
import { EXIT } from './exit-codes.js';
import { collect } from './lists.js';
import { asInputs, openOutput } from './open-output.js';

const DESCRIPTION =
  "Shows saved and published results side by side. Reads iodyno's JSON, fio's JSON, CrystalDiskMark and KDiskMark text, and the Phoronix Test Suite's XML and text.";
const EXAMPLES = [
  'iodyno . --size 16m --duration 100ms --output before.json',
  'iodyno . --size 16m --duration 100ms --output after.json',
  'iodyno report before.json after.json',
  'iodyno report before.json after.json --label Before --label After --output report.html',
];

type SavedReport = Scorecard | VerdictReport;

/** A check's label is that of its scorecard. */
function withLabel(report: SavedReport, label: string): SavedReport {
  if (report.kind === 'scorecard') return { ...report, label };
  return report.kind === 'check' && report.scorecard
    ? { ...report, scorecard: { ...report.scorecard, label } }
    : report;
}

/** Two runs on one directory have the same label, so they take their file names as labels. */
function readReports(paths: readonly string[]): SavedReport[] {
  const all = paths.flatMap((path) =>
    readSavedWithVerdicts(path).map((report) => ({ path, report, label: reportScorecard(report)?.label })),
  );
  return all.map(({ path, report, label }) => {
    const others = all.filter((other) => other.path !== path && other.label === label);
    const { name } = parsePath(path);
    if (others.length === 0) return report;
    return withLabel(report, others.some((other) => parsePath(other.path).name === name) ? path : name);
  });
}

function applyLabels(reports: readonly SavedReport[], labels: readonly string[]): SavedReport[] {
  const systems = reports.filter(reportScorecard);
  if (labels.length > systems.length)
    throw invalid('--label', labels, `The files hold ${plural(systems.length, 'system')}: give at most one for each`);
  const given = new Map(labels.map((label, i) => [systems[i], text(label, '--label')]));
  return reports.map((report) => (given.has(report) ? withLabel(report, given.get(report)!) : report));
}

/** Such as "2 systems and 1 comparison". */
function describeContents(reports: readonly SavedReport[]): string {
  const kinds = groupBy(reports, ({ kind }) => kind);
  return list(kinds.map((alike) => plural(alike.length, alike[0]!.kind === 'scorecard' ? 'system' : alike[0]!.kind)));
}

export async function main(args: string[]): Promise<number> {
  const command = newCommand('iodyno report', DESCRIPTION, EXAMPLES, FORMATS.check)
    .option('--label <text>', 'a name for the first system; repeat it for the next', collect)
    .argument('<files...>', 'reports, each of one system or of several');
  rewordFlags(command, {
    '--output': 'save the report instead of printing it, in the format of its extension; may be repeated',
  });
  const paths = parse(command, args).args;
  const { label = [], json } = command.opts<{ label?: string[]; json?: boolean }>();
  const reports = applyLabels(readReports(paths), label);
  const formats = FORMATS.check.filter((name) => reports.every(({ kind }) => FORMATS[kind].includes(name)));
  const output = await openOutput(command.opts(), asInputs(paths, 'a report to read'), formats);
  const report = reports.length === 1 ? reports[0]! : reports;
  const toText = (_: unknown, width?: number): string => format(reports, 'text', { width });
  if (output.destinations.length === 0 || output.namesStdout || json) {
    output.emit(report, toText);
  } else {
    output.save(report, toText);
    for (const { path, as } of output.destinations)
      process.stdout.write(`Saved ${describeContents(reports)} in ${printable(path)}, as ${as}.\n`);
  }
  return EXIT.done;
}
