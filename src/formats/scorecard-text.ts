import { type Diagnostic, OPS } from '../contract/result.js';
import type { Metric, Scorecard, ScorecardTest } from '../contract/scorecard.js';
import { figure, plural, size, time } from '../contract/words.js';
import { groupsOf } from '../experiment/findings/load.js';
import { marginOfError } from '../experiment/statistics.js';
import { describeRegion, diagnosticLines, findingLines } from './phrases.js';
import { STATUS_LINES } from './result-text.js';
import { paragraphs, printable, table } from './table.js';

const COLUMNS = {
  'MB/s': 'bandwidth',
  IOPS: 'iops',
  mean: 'mean',
  p50: 'p50',
  p99: 'p99',
  'p99.9': 'p999',
  max: 'max',
};
/** Fewer, to leave room for the uncertainties. */
const REPEATED_COLUMNS = { IOPS: 'iops', 'MB/s': 'bandwidth', p50: 'p50', p99: 'p99' };
const MOST_NAMED = 3;

function uncertaintyOf({ samples, value }: Metric): string {
  const margin = marginOfError(samples);
  if (margin === null || value === 0) return '';
  const percent = (100 * margin) / value;
  return `±${percent < 0.95 ? percent.toFixed(1) : Math.round(percent)}%`;
}

function rowsOf({ title, metrics, status }: ScorecardTest, isRepeated: boolean): string[][] {
  const cell = (name: string): string => {
    const metric = metrics.find((one) => one.name === name);
    const value = metric ? (metric.unit === 'ns' ? time : figure)(metric.value) : '';
    return metric && isRepeated ? `${value} ${uncertaintyOf(metric).padEnd(5)}` : value;
  };
  const statistics = Object.values(isRepeated ? REPEATED_COLUMNS : COLUMNS);
  const ops = OPS.filter((op) => metrics.some(({ name }) => name.startsWith(`${op}.`)));
  const name = status === 'stopped' ? `${title} (cut short)` : title;
  return ops.flatMap((op, i) => {
    const row = (label: string, prefix: string): string[] => [
      label,
      ...statistics.map((one) => cell(`${prefix}.${one}`)),
    ];
    const own = [...row(ops.length > 1 ? `${name}: ${op}` : name, op), i === 0 ? cell('cpu.perIo') : ''];
    return cell(`${op}.response.p99`) ? [own, row(' response', `${op}.response`)] : [own];
  });
}

/** A test with no figures is a row too, with the reason in their place. */
function tableOf(tests: readonly ScorecardTest[], isRepeated: boolean): string[] {
  const headings = [...Object.keys(isRepeated ? REPEATED_COLUMNS : COLUMNS), 'CPU/IO'];
  const rows = tests.flatMap((test) => [
    ...rowsOf(test, isRepeated).map((cells) => ({ cells, note: null })),
    ...(test.error === null
      ? []
      : [{ cells: [test.title], note: `${test.status === 'skipped' ? 'unavailable' : test.status}: ${test.error}` }]),
  ]);
  if (rows.length === 0) return ['Nothing was measured.'];
  const width = Math.max(...rows.map(({ cells }) => printable(cells[0]!).length));
  const padded = headings.map((heading) => (isRepeated ? heading + ' '.repeat(6) : heading));
  return table([['', ...padded], ...rows.map(({ cells }) => cells)]).map((line, i) => {
    const note = rows[i - 1]?.note;
    return note ? `${line.padEnd(width)}  ${note}` : line;
  });
}

/** What all the tests have in common. */
function subjectOf({ label, tests }: Scorecard): string {
  const shared = (key: string): unknown => {
    const values = new Set(tests.map(({ parameters }) => parameters[key]));
    return values.size === 1 ? [...values][0] : undefined;
  };
  const regions = new Set(
    tests.flatMap(({ results }) =>
      results.slice(0, 1).flatMap(({ workloads }) => workloads.map((one) => describeRegion(one.target, one.settings))),
    ),
  );
  const [blockSize, engine, direct] = ['blockSize', 'engine', 'direct'].map(shared);
  const isOneRegion = regions.size === 1;
  const isNamed = !isOneRegion || ![...regions][0]!.includes(label);
  const parts = [
    isNamed && label,
    isOneRegion && [...regions][0],
    tests.length > 1 && shared('pattern'),
    tests.length > 1 && typeof blockSize === 'number' && `${size(blockSize)} blocks`,
    engine === 'null' ? 'null engine' : engine,
    direct !== undefined && engine !== 'null' && (direct ? 'O_DIRECT' : 'buffered'),
  ];
  return parts.filter(Boolean).join(', ');
}

/** Runs repeat a diagnostic with other figures in it. One of each kind stands for the rest. */
function condensed(tests: readonly ScorecardTest[]): Diagnostic[] {
  const all = tests.flatMap(({ results }) => results.flatMap(({ diagnostics }) => diagnostics));
  return groupsOf(all, ({ code, message }) => [code, message.replace(/\d[\d.,]*( \S+)?/g, '')]).flatMap((alike) => {
    const names = [...new Set(alike.map(({ workload }) => workload))];
    const isVerbatim = alike.every(({ message }) => message === alike[0]!.message);
    const isListed =
      names.length === 1 || (isVerbatim && (names.length <= MOST_NAMED || names.length === tests.length));
    return (isListed ? names : [`${names[0]}; likewise ${names.length - 1} more`]).map((workload) => ({
      ...alike[0]!,
      workload,
    }));
  });
}

export function scorecardText(scorecard: Scorecard): string {
  const { suite, status, tests, findings } = scorecard;
  const runs = [...new Set(tests.flatMap(({ metrics }) => metrics[0]?.samples.length ?? []))].toSorted((a, b) => a - b);
  const isRepeated = runs.some((n) => n > 1);
  const range = `${runs.length > 1 ? `${runs[0]} to ` : ''}${plural(runs.at(-1) ?? 0, 'run')}`;
  return paragraphs(
    [`${suite ? `${suite.name} suite: ` : ''}${subjectOf(scorecard)}`],
    tableOf(tests, isRepeated),
    isRepeated ? [`Each figure is the mean of ${range}, ± its 95% confidence interval.`] : [],
    status === 'failed' ? [] : STATUS_LINES[status],
    diagnosticLines(condensed(tests), tests.length),
    findingLines(findings),
  );
}
