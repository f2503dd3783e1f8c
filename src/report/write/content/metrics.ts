// How a metric is named and written in a report.
import { sum } from '../../../util/lists.js';
import type { Metric, ScorecardTest } from '../../../model/scorecard.js';
import { count, formatNumber } from '../../../util/format.js';
import { APP_METRICS } from '../../../analysis/scorecard/app-tests.js';
import { type MetricDefinition, METRICS } from '../../../analysis/scorecard/metrics.js';

type Definition = Omit<MetricDefinition, 'op'> & { op: MetricDefinition['op'] | 'mixed' };

/** Other tools give a mix of reads and writes only as a whole. */
const MIXED = METRICS.filter(({ op }) => op === 'read').map((metric): Definition => ({
  ...metric,
  name: metric.name.replace('read', 'mixed'),
  op: 'mixed',
  of: () => null,
}));
const DEFINITIONS = new Map([...METRICS, ...MIXED].map((metric) => [metric.name, metric]));
const APP_TITLES = new Map([
  [APP_METRICS.compilebench.flushed.name, 'bandwidth, with the flush'],
  [APP_METRICS['mariadb-slap'].perClient.name, 'queries, for each client'],
  [APP_METRICS['mariadb-slap'].total.name, 'queries, in all'],
  ['cpu.perOperation', 'CPU per operation'],
]);

/** Undefined for an application's own metric. */
export const definitionOf = (name: string): Definition | undefined => DEFINITIONS.get(name);

export const betterOf = ({ higherIsBetter }: Pick<Metric, 'higherIsBetter'>): string =>
  `${higherIsBetter ? 'higher' : 'lower'} is better`;

const withPoint = (statistic: string): string => statistic.replace(/^p99(?=9)/, 'p99.');

/** Such as "read p99.9 latency". `omit` drops the operation or the word "latency" where the context gives it. */
export function metricTitle(name: string, omit?: 'op' | 'latency'): string {
  const latency = omit === 'latency' ? '' : ' latency';
  const definition = definitionOf(name);
  if (!definition) {
    const [, op, statistic] = /^(?:latency|(\w+))\.(mean|p\d+|max)$/.exec(name) ?? [];
    return APP_TITLES.get(name) ?? (statistic ? `${op ? `${op} ` : ''}${withPoint(statistic)}${latency}` : name);
  }
  const { op, statistic, isResponse } = definition;
  if (statistic === 'perIo') return 'CPU per I/O';
  const time = `${withPoint(statistic)}${isResponse ? ' response time' : latency}`;
  return `${omit === 'op' ? '' : `${op} `}${statistic === 'iops' ? 'IOPS' : statistic === 'bandwidth' ? statistic : time}`;
}

/** The one unit in which some figures are shown together. */
export interface Scale {
  unit: string;
  divisor: number;
  /** One of them has, so a whole one is written with them too. */
  hasDecimals: boolean;
}

export function scaleFor(unit: string, values: readonly number[]): Scale {
  const least = values.reduce((a, b) => Math.min(a, b), Infinity);
  const step = unit === 'ns' ? [1e3, 1e6, 1e9].filter((bound) => least >= bound).length : 0;
  const divisor = 1000 ** step;
  const hasDecimals = !values.every((value) => Number.isInteger(value / divisor));
  return { unit: unit === 'ns' ? ['ns', 'µs', 'ms', 's'][step]! : unit, divisor, hasDecimals };
}

/** Where decimals stop meaning anything. Reviews print two for MB/s, however many there are. */
const WHOLE_FROM = new Map([
  ['MB/s', 1e5],
  ['IOPS', 100],
]);

/** With two decimals, as reviews print them. An error is as exact as the figure that it is `of`. */
export function digits(value: number, { unit, divisor, hasDecimals }: Scale, of: number = value): string {
  const shown = value / divisor;
  if (Math.abs(shown) < 0.01 || Math.abs(of / divisor) < 1) return formatNumber(shown);
  const isCoarse = Math.abs(of / divisor) >= (WHOLE_FROM.get(unit) ?? 1e3) && Math.abs(shown) >= 1;
  if (isCoarse || (!hasDecimals && Number.isInteger(shown))) return count(shown);
  return shown.toFixed(2).replace(/\B(?=(\d{3})+\.)/g, ',');
}

const OPERATION_FIELDS = { mean: 'meanNs', p50: 'p50Ns', p99: 'p99Ns', p999: 'p999Ns', max: 'maxNs' } as const;

/** Of an application's test: each kind of operation, over all its runs together. */
export const operationsOf = ({
  operations = {},
}: ScorecardTest): { name: string; count: number; times: [statistic: string, ns: number][] }[] =>
  Object.entries(operations).map(([name, latency]) => ({
    name,
    count: sum(latency.histogram.counts),
    times: Object.entries(OPERATION_FIELDS).map(([statistic, field]) => [statistic, latency[field]]),
  }));

/** The best of some passes has no standard error: that is of their mean. */
export const errorOf = ({ aggregate, standardError }: Metric): number | null =>
  aggregate === 'best' ? null : (standardError ?? null);

/** Null where the source gives only the figure. */
export const runsOf = ({ runs, samples }: Metric): number | null => runs ?? (samples.length || null);

/** Such as "SE +/- 0.15, N = 3". */
export function spreadOf(metric: Metric, scale: Scale, plusMinus: string = '+/-'): string {
  const [error, runs] = [errorOf(metric), runsOf(metric)];
  if (metric.aggregate === 'best' && runs !== 1) return runs === null ? 'best pass' : `best of N = ${runs}`;
  return [error !== null && `SE ${plusMinus} ${digits(error, scale, metric.value)}`, runs !== null && `N = ${runs}`]
    .filter(Boolean)
    .join(', ');
}
