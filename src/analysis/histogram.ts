// The scale is native/stats/histogram.h's: values below 2 x steps are exact, then each power of two has `steps` buckets.
import { sum } from '../util/lists.js';
import type { Histogram, Latency } from '../model/result.js';
import type { LatencySummary } from '../backend/operations.js';
import { percentage } from '../input/readers.js';

export const FINE_STEPS = 128;
export const COARSE_STEPS = 16;

/** The least and the greatest whole nanosecond in a bucket. */
export function bucketBounds(bucket: number, steps: number): [lowNs: number, highNs: number] {
  const shift = Math.max(Math.floor(bucket / steps), 1) - 1;
  const low = (bucket - shift * steps) * 2 ** shift;
  return [low, low + 2 ** shift - 1];
}

export function addSummaries(
  a: LatencySummary | null | undefined,
  b: LatencySummary | null | undefined,
): LatencySummary | null {
  if (!a || !b) return a ?? b ?? null;
  const buckets: number[] = [];
  const counts: number[] = [];
  for (let i = 0, j = 0; i < a.buckets.length || j < b.buckets.length;) {
    const inA = i < a.buckets.length ? a.buckets[i]! : Infinity;
    const inB = j < b.buckets.length ? b.buckets[j]! : Infinity;
    buckets.push(Math.min(inA, inB));
    counts.push((inA <= inB ? a.counts[i++]! : 0) + (inB <= inA ? b.counts[j++]! : 0));
  }
  return {
    count: a.count + b.count,
    bytes: a.bytes + b.bytes,
    minNs: Math.min(a.minNs, b.minNs),
    maxNs: Math.max(a.maxNs, b.maxNs),
    sumNs: a.sumNs + b.sumNs,
    sumOfSquares: a.sumOfSquares + b.sumOfSquares,
    buckets,
    counts,
  };
}

export function toHistogram(tally: LatencySummary | null, steps: number): Histogram {
  return { steps, buckets: Array.from(tally?.buckets ?? []), counts: Array.from(tally?.counts ?? []) };
}

/** Several percentiles in one pass. `percents` ascend. */
export function percentiles(
  latency: Pick<Latency, 'minNs' | 'maxNs' | 'histogram'>,
  percents: readonly number[],
): number[] {
  const { steps, buckets, counts } = latency.histogram;
  const total = sum(counts);
  let [index, seen] = [0, counts[0]!];
  return percents.map((percent) => {
    // 99.9% of 1,000 must be rank 999, though the product comes out a hair above it.
    const rank = Math.ceil((percent / 100) * total * (1 - 1e-14));
    if (rank >= total) return latency.maxNs;
    if (rank <= 1) return latency.minNs;
    while (seen < rank) seen += counts[++index]!;
    const [lowNs, highNs] = bucketBounds(buckets[index]!, steps);
    return Math.min(Math.max(Math.round((lowNs + highNs) / 2), latency.minNs), latency.maxNs);
  });
}

/**
 * The latency in nanoseconds that `percent` of the I/Os did not exceed, by nearest rank: `percentile(latency, 99.95)`.
 * It is within 0.4% of the true value, and never outside the minimum and maximum.
 */
export function percentile(latency: Pick<Latency, 'minNs' | 'maxNs' | 'histogram'>, percent: number): number {
  return percentiles(latency, [percentage(percent, 'the percentile')])[0]!;
}

export function toLatency(tally: LatencySummary): Latency {
  const { count, minNs, maxNs, sumNs, sumOfSquares } = tally;
  const histogram = toHistogram(tally, FINE_STEPS);
  const at = percentiles({ minNs, maxNs, histogram }, [50, 90, 95, 99, 99.9, 99.99]);
  return {
    minNs,
    meanNs: sumNs / count,
    stddevNs: count > 1 ? Math.sqrt(Math.max(0, sumOfSquares - sumNs ** 2 / count) / (count - 1)) : 0,
    p50Ns: at[0]!,
    p90Ns: at[1]!,
    p95Ns: at[2]!,
    p99Ns: at[3]!,
    p999Ns: at[4]!,
    p9999Ns: at[5]!,
    maxNs,
    histogram,
  };
}

/** The tally that a latency was made from, so that it can be added to. It has no count of bytes. */
export function toSummary({ minNs, maxNs, meanNs, stddevNs, histogram: { buckets, counts } }: Latency): LatencySummary {
  const count = sum(counts);
  const sumOfSquares = stddevNs ** 2 * (count - 1) + count * meanNs ** 2;
  return { count, bytes: 0, minNs, maxNs, sumNs: meanNs * count, sumOfSquares, buckets, counts };
}

export const addLatencies = (a: Latency, b: Latency): Latency => toLatency(addSummaries(toSummary(a), toSummary(b))!);
