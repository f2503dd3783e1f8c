import { OPS } from '../contract/result.js';
import type { Scorecard, ScorecardTest } from '../contract/scorecard.js';
import { figure, time } from '../contract/words.js';
import { accessOf, describeRegion, diagnosticLines } from './phrases.js';
import { STATUS_LINES } from './result-text.js';
import { paragraphs, table } from './table.js';

const COLUMNS = [
  ['MB/s', 'bandwidth', figure],
  ['IOPS', 'iops', figure],
  ['mean', 'mean', time],
  ['p50', 'p50', time],
  ['p99', 'p99', time],
  ['p99.9', 'p999', time],
  ['max', 'max', time],
] as const;

function rowsOf({ title, metrics }: ScorecardTest): string[][] {
  const cell = (name: string, write: (value: number) => string): string => {
    const metric = metrics.find((one) => one.name === name);
    return metric ? write(metric.value) : '';
  };
  const ops = OPS.filter((op) => metrics.some(({ name }) => name.startsWith(`${op}.`)));
  return ops.map((op, i) => [
    ops.length > 1 ? `${title}: ${op}` : title,
    ...COLUMNS.map(([, name, write]) => cell(`${op}.${name}`, write)),
    i === 0 ? cell('cpu.perIo', time) : '',
  ]);
}

export function scorecardText({ label, suite, status, tests, findings }: Scorecard): string {
  const results = tests.flatMap((test) => test.results);
  const first = results[0]?.workloads[0];
  const rows = tests.flatMap(rowsOf);
  const subject = first ? `${describeRegion(first.target, first.settings)}, ${accessOf(first.settings)}` : label;
  return paragraphs(
    [suite ? `${suite.name} suite: ${subject}` : subject],
    rows.length > 0
      ? table([['', ...COLUMNS.map(([heading]) => heading), 'CPU/IO'], ...rows])
      : ['Nothing was measured.'],
    tests.flatMap(({ title, error }) => (error === null ? [] : `${title}: ${error}`)),
    STATUS_LINES[status],
    findings.map(({ message }) => message),
    diagnosticLines(
      results.flatMap((result) => result.diagnostics),
      tests.length,
    ),
  );
}
