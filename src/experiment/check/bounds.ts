// A metric's value with its confidence bounds, from a run that is going on or has ended.
import { sum } from '../../util/lists.js';
import type { Latency } from '../../model/result.js';
import type { LatencySummary } from '../../backend/operations.js';
import { bucketBounds, COARSE_STEPS, toHistogram, percentile } from '../../analysis/histogram.js';
import type { Figures, MetricDefinition } from '../../analysis/scorecard/metrics.js';
import { type Batch, batchError, binomialCdf, designEffect, tCritical } from '../../analysis/statistics.js';
import { type Course, merged } from './course.js';

export interface Estimate {
  value: number | null;
  low: number | null;
  high: number | null;
}

export interface Evidence {
  batches: ReturnType<Course['batches']>;
  /** Null until the run has ended. */
  figures: Figures | null;
  /** The chance that each bound is allowed of being wrong. */
  risk: number;
  /** Slow I/Os are taken to come at least this many together. */
  leastBurst: number;
}

const UNKNOWN: Estimate = { value: null, low: null, high: null };
const PERCENTS: Readonly<Record<string, number>> = { p50: 50, p90: 90, p95: 95, p99: 99, p999: 99.9, p9999: 99.99 };

/** `value`, with the relative error that the batches show. The bounds are on a log scale, so they stay above 0. */
function around(value: number | null, batches: readonly Batch[], risk: number, leastError: number = 0): Estimate {
  const ratio = sum(batches.map(({ amount }) => amount)) / sum(batches.map(({ over }) => over));
  const centre = value ?? (Number.isFinite(ratio) ? ratio : null);
  const spread = batchError(batches);
  if (centre === null || !spread || ratio === 0) return { ...UNKNOWN, value: centre };
  const factor = Math.exp(tCritical(risk, spread.degrees) * Math.max(spread.error / ratio, leastError));
  return { value: centre, low: centre / factor, high: centre * factor };
}

function speedBatches({ statistic }: MetricDefinition, { batches }: Evidence): Batch[] {
  const amountOf = (tally: LatencySummary): number => (statistic === 'bandwidth' ? tally.bytes / 1e6 : tally.count);
  return batches.flatMap(({ tally, lengthNs }) =>
    lengthNs === null ? [] : { amount: tally ? amountOf(tally) : 0, over: lengthNs / 1e9 },
  );
}

function slowerThan(ns: number, tally: LatencySummary | null): Batch {
  if (!tally) return { amount: 0, over: 0 };
  let amount = 0;
  for (let i = tally.buckets.length - 1; i >= 0; i--) {
    if (bucketBounds(tally.buckets[i]!, COARSE_STEPS)[1] <= ns) break;
    amount += tally.counts[i]!;
  }
  return { amount, over: tally.count };
}

type Distribution = Pick<Latency, 'minNs' | 'maxNs' | 'histogram'>;

/**
 * A time is above the true percentile if too few I/Os were slower than it for that to be chance, and below it if too
 * many were. Each time is tested on the count that the bursts among those slower I/Os leave as independent.
 */
function percentileBounds(seen: Distribution, percent: number, { batches, risk, leastBurst }: Evidence): Estimate {
  const { steps, buckets, counts } = seen.histogram;
  const total = sum(counts);
  const value = percentile(seen, percent);
  const independent = (ns: number): number =>
    1 / Math.max(designEffect(batches.map(({ tally }) => slowerThan(ns, tally))), leastBurst);

  let high: number | null = null;
  for (let i = buckets.length - 1, slower = 0; i >= 0; slower += counts[i--]!) {
    const ns = Math.min(bucketBounds(buckets[i]!, steps)[1], seen.maxNs);
    const share = slower === 0 ? 1 / leastBurst : independent(ns);
    if (binomialCdf(slower * share, total * share, 1 - percent / 100) > risk) break;
    high = Math.max(ns, value);
  }
  let low: number | null = null;
  for (let i = 0, faster = 0; i < buckets.length; faster += counts[i++]!) {
    const ns = Math.max(bucketBounds(buckets[i]!, steps)[0], seen.minNs);
    const share = faster === 0 ? 1 / leastBurst : independent(ns - 1);
    if (binomialCdf(faster * share, total * share, percent / 100) > risk) break;
    low = Math.min(ns, value);
  }
  return { value, low, high };
}

function latencyEstimate(metric: MetricDefinition, evidence: Evidence): Estimate {
  const { batches, figures, risk } = evidence;
  const stats = figures?.[metric.op!];
  const tally = merged(batches.map((batch) => batch.tally));
  const live = tally && !metric.isResponse ? { ...tally, histogram: toHistogram(tally, COARSE_STEPS) } : null;
  const final = metric.isResponse ? stats?.responseTime : stats?.latency;
  const seen = final ?? live;
  if (!seen) return UNKNOWN;
  // No sample bounds a maximum: the limit is on the slowest I/O of the whole run.
  if (metric.statistic === 'max') return { value: seen.maxNs, low: seen.maxNs, high: final ? seen.maxNs : null };
  // Every I/O that fell due during a backlog is late because of it.
  const backlog = metric.isResponse && stats ? Math.max((seen.maxNs / 1e9) * stats.iops, 1) : 1;
  if (metric.statistic !== 'mean') {
    const leastBurst = Math.max(evidence.leastBurst, backlog);
    return percentileBounds(seen, PERCENTS[metric.statistic]!, { ...evidence, leastBurst });
  }
  const sums = batches.map((batch) => ({ amount: batch.tally?.sumNs ?? 0, over: batch.tally?.count ?? 0 }));
  const leastError = final && stats ? final.stddevNs / final.meanNs / Math.sqrt(stats.ios / backlog) : 0;
  return around(final?.meanNs ?? null, sums, risk, leastError);
}

export function estimate(metric: MetricDefinition, evidence: Evidence): Estimate {
  const { figures, risk } = evidence;
  if (metric.op && metric.unit === 'ns') return latencyEstimate(metric, evidence);
  const value = figures && metric.get(figures);
  // CPU time is read once, at the end. It is taken to be as uncertain as the count of I/Os that it is divided by.
  if (metric.op === null && value === null) return UNKNOWN;
  return around(value, speedBatches(metric, evidence), risk);
}
