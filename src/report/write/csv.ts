// A row for each figure, which is the shape that pivot tables and data frames take.
import type { Comparison } from '../../model/experiment.js';
import type { Scorecard, ScorecardTest } from '../../model/scorecard.js';
import type { AlignedResults } from '../../analysis/scorecard/align.js';
import { computeMetrics } from '../../analysis/scorecard/scorecard.js';
import { scaleOf } from '../../analysis/scorecard/test-settings.js';
import { printableLines } from './printable.js';
import { errorOf, operationsOf, runsOf } from './content/metrics.js';
import { clusterRunsOf, hostsOf } from './content/hosts.js';
import { diagnosticsIn, testNotesOf } from './content/remarks.js';

type Cell = string | number | boolean | null | undefined;

const SETTINGS = {
  pattern: 'pattern',
  blockSize: 'block_size',
  queueDepth: 'queue_depth',
  jobs: 'jobs',
  engine: 'engine',
};
const HEAD = [
  ...'system,test,title,metric,value,unit,standard_error,runs,aggregate,higher_is_better'.split(','),
  ...Object.values(SETTINGS),
  ...'scale,host,status,error,diagnostics,notes'.split(','),
];
const CHANGES_HEAD =
  'test,title,metric,unit,baseline,candidate,change_percent,low_percent,high_percent,verdict,regression'.split(',');

/**
 * A spreadsheet runs text that starts like a formula, unless an apostrophe comes first. Where it splits at semicolons,
 * as in much of Europe, a cell can also start after one, or after a line break.
 */
function written(cell: Cell): string {
  if (typeof cell !== 'string') return String(cell ?? '');
  const text = printableLines(cell).replace(/(?<=^|[;\n])(?=[\s"]*[-=+@＝＋－＠])/g, "'");
  return /[",;\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

const line = (cells: readonly Cell[]): string => cells.map(written).join(',');

/** Under names such as `operations.fsync.p99`. They are of all the runs together, so they have no error. */
function operationFigures(test: ScorecardTest): Cell[][] {
  return operationsOf(test).flatMap(({ name, count, times }) => [
    [`operations.${name}.count`, count, 'operations', null, null, null, null],
    ...times.map(([statistic, ns]) => [`operations.${name}.${statistic}`, ns, 'ns', null, null, null, false]),
  ]);
}

/** A test with no figures is a row too. Notes are long, so only its first row has them. */
function rowsOf(scorecard: Scorecard, test: ScorecardTest, notes: readonly string[], host?: string): string[] {
  const { id, title, parameters, status, error, metrics } = test;
  const codes = new Set(diagnosticsIn(test).map(({ code }) => code));
  const settings = Object.keys(SETTINGS).map((key) => parameters[key]);
  const before = line([scorecard.label, id, title]);
  const after = line([...settings, scaleOf(scorecard), host, status, error, [...codes].join(' ')]);
  const figures = [
    ...metrics.map((one) => [
      one.name,
      one.value,
      one.unit,
      errorOf(one),
      runsOf(one),
      one.aggregate,
      one.higherIsBetter,
    ]),
    ...operationFigures(test),
  ];
  return (figures.length > 0 ? figures : [Array<null>(7).fill(null)]).map(
    (figure, i) => `${before},${line(figure)},${after},${i === 0 ? written(notes.join(' ')) : ''}`,
  );
}

function hostRows(scorecard: Scorecard): string[] {
  return clusterRunsOf(scorecard).flatMap(([run, test]) =>
    hostsOf(run).flatMap(({ name, result, failure, lag }) => {
      const results = result ? [result] : [];
      const status = result && failure === null ? result.status : 'failed';
      const own: ScorecardTest = { ...test, status, error: failure, metrics: computeMetrics(results), results };
      return rowsOf(scorecard, own, lag === null ? [] : [`Straggler: ${lag}.`], name);
    }),
  );
}

export function csv({ systems, tests }: AlignedResults): string {
  const rows = tests.flatMap(({ entries, footnotes }) =>
    entries.flatMap(({ system, test }) =>
      rowsOf(systems[system]!, test, [
        ...testNotesOf(test),
        ...footnotes.flatMap((note) => (note.systems.includes(system) ? note.text : [])),
        ...systems[system]!.findings.flatMap((finding) => (finding.tests[0] === test.id ? finding.message : [])),
      ]),
    ),
  );
  return `${[line(HEAD), ...rows, ...systems.flatMap(hostRows)].join('\n')}\n`;
}

export function changesCsv(comparisons: readonly Comparison[]): string {
  const rows = comparisons.flatMap(({ changes, missing }) => [
    ...changes.map(({ test, title, metric, unit, baseline, candidate, ...change }) => {
      const percents = [change.changePercent, change.lowPercent, change.highPercent];
      return [
        test,
        title,
        metric,
        unit,
        baseline.value,
        candidate.value,
        ...percents,
        change.verdict,
        change.regression,
      ];
    }),
    ...missing.map(({ test, title, reason }) => [
      test,
      title,
      ...Array<null>(7).fill(null),
      `not compared: ${reason}`,
      null,
    ]),
  ]);
  return `${[CHANGES_HEAD, ...rows].map(line).join('\n')}\n`;
}
