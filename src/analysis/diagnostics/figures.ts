// Whether the figures can bear the weight that a reader will put on them.
import { sumBy } from '../../util/lists.js';
import { DIRECTIONS, type Interval, OPS } from '../../model/result.js';
import { formatNumber, list, plural, time } from '../../util/format.js';
import { type Check, note, warning } from './evidence.js';

export const tooFewSamples: Check = ({ result, planned: { settings }, totals }) => {
  // A sync at the end is one event, not a distribution.
  const syncsOnce = typeof settings.sync === 'object' && settings.sync?.every === 'end';
  const ops = OPS.filter((op) => result[op] && result[op].ios < 1000 && !(op === 'sync' && syncsOnce));
  if (ops.length === 0) {
    const isEmpty = totals.window && OPS.every((op) => !result[op]);
    return isEmpty ? warning('TOO_FEW_SAMPLES', 'No I/O completed in the counted time. Run for longer.') : null;
  }
  const fewest = Math.min(...ops.map((op) => result[op]!.ios));
  const counts = list(ops.map((op) => plural(result[op]!.ios, op)));
  return fewest < 100
    ? warning(
        'TOO_FEW_SAMPLES',
        `With only ${counts}, p99 and p99.9 are just the slowest one. Run for longer: p99 needs 100, and p99.9 needs 1,000.`,
      )
    : note('TOO_FEW_SAMPLES', `With only ${counts}, p99.9 is just the slowest one. Run for longer: it needs 1,000.`);
};

const quantile = (sorted: readonly number[], share: number): number => sorted[Math.round((sorted.length - 1) * share)]!;

interface Shift {
  at: number;
  before: number;
  after: number;
  /** Between the slow part's best and the fast part's worst. */
  gap: number;
}

/** The place where the speed changes by a third or more and stays changed. Spikes and dips do not count. */
export function findShift(speeds: readonly number[], shortest: number): Shift | null {
  let best: Shift | null = null;
  const step = Math.ceil(speeds.length / 24);
  for (let at = shortest; at <= speeds.length - shortest; at += step) {
    const [early, late] = [speeds.slice(0, at), speeds.slice(at)].map((part) => part.toSorted((a, b) => a - b)) as [
      number[],
      number[],
    ];
    const [before, after] = [quantile(early, 0.5), quantile(late, 0.5)];
    const [high, low] = before > after ? [early, late] : [late, early];
    const gap = quantile(high, 0.1) - quantile(low, 0.9);
    const isShift = Math.min(before, after) < (2 / 3) * Math.max(before, after) && gap > 0;
    if (isShift && gap > (best?.gap ?? 0)) best = { at, before, after, gap };
  }
  return best;
}

/** Bytes a second, over neighbours pooled until there are at most 128 figures. */
function speedsOf(intervals: readonly Interval[]): { speeds: number[]; stepNs: number } {
  const pool = Math.ceil(intervals.length / 128);
  const stepNs = (intervals[1]!.endNs - intervals[0]!.endNs) * pool;
  const speeds = Array.from({ length: Math.floor(intervals.length / pool) }, (_, i) =>
    sumBy(intervals.slice(i * pool, (i + 1) * pool), ({ bytes }) => (bytes / stepNs) * 1e9),
  );
  return { speeds, stepNs };
}

export const unstable: Check = ({ result }, _run, all) => {
  if (all.some(({ reports }) => reports.some((report) => report.outstanding))) return null;
  // Once any job has ended the load is another one, and a change of speed means nothing.
  const originNs = Math.min(...all.map(({ planned }) => planned.settings.warmupNs));
  const untilNs =
    Math.min(...all.flatMap(({ reports }) => reports.map(({ window }) => window?.endNs ?? Infinity))) - originNs;
  for (const direction of DIRECTIONS) {
    const stats = result[direction];
    const intervals = stats?.intervals.filter(({ endNs }) => endNs <= untilNs) ?? [];
    if (!stats || intervals.length < 6 || stats.ios < 10 * Math.min(intervals.length, 128)) continue;
    const { speeds, stepNs } = speedsOf(intervals);
    const shift = findShift(speeds, Math.max(3, Math.ceil(0.75e9 / stepNs), Math.ceil(speeds.length / 20)));
    if (!shift) continue;
    const change = `${formatNumber(shift.before / 1e6)} to ${formatNumber(shift.after / 1e6)} MB/s after about ${time(shift.at * stepNs)}`;
    return warning(
      'UNSTABLE',
      shift.after < shift.before
        ? `The ${direction} speed fell from ${change}, as when a write cache fills, burst credits run out or a drive heats up. For the sustained speed, set a warmup longer than that.`
        : `The ${direction} speed rose from ${change}, as when a cache warms up. For the steady speed, set a warmup longer than that.`,
    );
  }
  return null;
};
