// How a metric is named and written in a report.
import type { Metric } from '../../contract/scorecard.js';
import { count, figure } from '../../contract/words.js';
import { type MetricDefinition, METRICS } from '../../experiment/metrics.js';

const DEFINITIONS = new Map(METRICS.map((metric) => [metric.name, metric]));

/** Undefined for an application's own metric. */
export const definitionOf = (name: string): MetricDefinition | undefined => DEFINITIONS.get(name);

export const betterOf = ({ higherIsBetter }: Pick<Metric, 'higherIsBetter'>): string =>
  `${higherIsBetter ? 'higher' : 'lower'} is better`;

/** Such as "read p99.9 latency". With `withOp` false, "p99.9 latency". */
export function metricTitle(name: string, withOp: boolean = true): string {
  const definition = definitionOf(name);
  if (!definition) return name;
  const { op, statistic, isResponse } = definition;
  if (statistic === 'perIo') return 'CPU per I/O';
  const time = `${statistic.replace(/^p99(?=9)/, 'p99.')} ${isResponse ? 'response time' : 'latency'}`;
  return `${withOp ? `${op} ` : ''}${statistic === 'iops' ? 'IOPS' : statistic === 'bandwidth' ? statistic : time}`;
}

/** The one unit in which some figures are shown together. */
export interface Scale {
  unit: string;
  divisor: number;
}

export function scaleFor(unit: string, values: readonly number[]): Scale {
  if (unit !== 'ns') return { unit, divisor: 1 };
  const least = values.reduce((a, b) => Math.min(a, b), Infinity);
  const step = [1e3, 1e6, 1e9].filter((bound) => least >= bound).length;
  return { unit: ['ns', 'µs', 'ms', 's'][step]!, divisor: 1000 ** step };
}

/** With two decimals, as reviews print them, where those mean anything. */
export function digits(value: number, { unit, divisor }: Scale): string {
  const shown = value / divisor;
  if (Math.abs(shown) < 1) return figure(shown);
  if (Number.isInteger(shown) || Math.abs(shown) >= (unit === 'MB/s' ? 1e5 : 1e3)) return count(shown);
  const [whole, decimals] = shown.toFixed(2).split('.');
  return `${count(Number(whole))}.${decimals}`;
}

/** The best of some passes has no standard error: that is of their mean. */
export const errorOf = ({ aggregate, standardError }: Metric): number | null =>
  aggregate === 'best' ? null : (standardError ?? null);

/** Null where the source gives only the figure. */
export const runsOf = ({ runs, samples }: Metric): number | null => runs ?? (samples.length || null);

/** Such as "SE +/- 0.15, N = 3". */
export function spreadOf(metric: Metric, scale: Scale): string {
  const [error, runs] = [errorOf(metric), runsOf(metric)];
  if (metric.aggregate === 'best' && runs !== 1) return runs === null ? 'best pass' : `best of N = ${runs}`;
  return [error !== null && `SE +/- ${digits(error, scale)}`, runs !== null && `N = ${runs}`]
    .filter(Boolean)
    .join(', ');
}
