// A test as the findings see it. Only its parameters and metrics are read, since an imported test has nothing else.
import { sum } from '../../util/lists.js';
import type { EngineName } from '../../model/options.js';
import { DIRECTIONS, type Direction } from '../../model/result.js';
import type { Finding, Scorecard, ScorecardTest } from '../../model/scorecard.js';
import { formatNumber, size } from '../../util/format.js';
import { isSynchronous } from '../../workload/compile-jobs.js';

export interface Load {
  test: ScorecardTest;
  directions: Direction[];
  /** Null for a mix of sizes, or where the source does not say. */
  blockSize: number | null;
  /** I/Os in flight over all jobs; null where the source does not say. */
  depth: number | null;
  /** Over all directions. */
  iops: number;
  megabytesPerSecond: number;
  /** Held to a rate, so that its speed says nothing of the target. */
  isPaced: boolean;
}

export type Explainer = (loads: readonly Load[], system: Scorecard['system']) => Finding[];

export function metricValue({ metrics }: ScorecardTest, name: string): number | undefined {
  return metrics.find((metric) => metric.name === name)?.value;
}

export function numberOf({ parameters }: ScorecardTest, key: string): number | null {
  const value = parameters[key];
  return typeof value === 'number' ? value : null;
}

function loadOf(test: ScorecardTest): Load {
  const blockSize = numberOf(test, 'blockSize');
  const queueDepth = isSynchronous({ engine: test.parameters.engine as EngineName }) ? 1 : numberOf(test, 'queueDepth');
  const directions = DIRECTIONS.filter((op) => metricValue(test, `${op}.iops`) ?? metricValue(test, `${op}.bandwidth`));
  const total = (statistic: string): number =>
    sum(directions.map((op) => metricValue(test, `${op}.${statistic}`) ?? 0));
  return {
    test,
    directions,
    blockSize,
    depth: queueDepth && queueDepth * (numberOf(test, 'jobs') ?? 1),
    iops: total('iops') || (blockSize ? (total('bandwidth') * 1e6) / blockSize : 0),
    megabytesPerSecond: total('bandwidth') || (total('iops') * (blockSize ?? 0)) / 1e6,
    isPaced: 'rate.iops' in test.parameters || 'rate.bandwidth' in test.parameters,
  };
}

/** Of the tests that ran to their end and moved something. */
export function loadsOf(tests: readonly ScorecardTest[]): Load[] {
  return tests
    .filter(({ status }) => status === 'complete')
    .map(loadOf)
    .filter(({ directions }) => directions.length > 0);
}

export const idsOf = (loads: readonly Load[]): string[] => loads.map(({ test }) => test.id);

/** Two significant digits, for after the word "about". */
export const roughly = (value: number): string =>
  formatNumber(Number(value.toPrecision(2))).replace(/\.0+$|(\.\d*?)0+$/, '$1');

/** Such as "4 KiB random writes". */
export function nameOf({ test, blockSize, directions }: Load): string {
  const order = String(test.parameters.pattern).startsWith('rand') ? 'random' : 'sequential';
  const words = [blockSize && size(blockSize), test.parameters.pattern && order];
  return [...words.filter(Boolean), directions.map((op) => `${op}s`).join(' and ')].join(' ');
}
