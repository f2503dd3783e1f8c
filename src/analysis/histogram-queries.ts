// The public functions on histograms. They check what they are given, since it may come from a file.
import { invalid, isRecord, percentage } from '../input/readers.js';
import type { Histogram, Interval, Latency } from '../model/result.js';
import { bucketBounds, addHistograms, COARSE_STEPS, FINE_STEPS, middleNs, percentiles } from './histogram.js';

/** The I/Os that took from `lowNs` to `highNs`, both included. */
export interface Bucket {
  lowNs: number;
  highNs: number;
  count: number;
}

const isList = (value: unknown): value is number[] => Array.isArray(value) || ArrayBuffer.isView(value);

export function isHistogram(value: unknown): value is Histogram {
  if (!isRecord(value)) return false;
  const { steps, buckets, counts } = value;
  return (
    (steps === FINE_STEPS || steps === COARSE_STEPS) &&
    isList(buckets) &&
    isList(counts) &&
    buckets.length === counts.length &&
    buckets.every((bucket, i) => Number.isInteger(bucket) && bucket > (buckets[i - 1] ?? -1) && bucket < 64 * steps) &&
    counts.every((count) => Number.isFinite(count) && count >= 0)
  );
}

function readHistogram(source: unknown, key: string): Histogram {
  const histogram = isRecord(source) && 'histogram' in source ? source.histogram : source;
  if (isHistogram(histogram)) return histogram;
  const remedy =
    isRecord(source) && isRecord(source.latency)
      ? 'Give its latency, or one of its intervals'
      : 'Give a latency, an interval or a histogram, as iodyno made it';
  throw invalid(key, source, remedy);
}

/**
 * The latency in nanoseconds that `percent` of the I/Os did not exceed, by nearest rank: `percentile(latency, 99.95)`.
 * It is within 0.4% of the true value, or about 3% for an interval's histogram. It is NaN if there were no I/Os.
 */
export function percentile(
  latency: Pick<Latency, 'minNs' | 'maxNs' | 'histogram'> | Interval | Histogram,
  percent: number,
): number {
  const histogram = readHistogram(latency, 'the latency');
  const percents = [percentage(percent, 'the percentile')];
  const { steps, buckets, counts } = histogram;
  const used = buckets.filter((_, i) => counts[i]! > 0);
  if (used.length === 0) return NaN;
  const { minNs, p50Ns, maxNs } = latency as Partial<Latency>;
  // An interval has no minimum. If its median is in the first bucket, that was computed with the minimum.
  const isMedianFirst = typeof p50Ns === 'number' && p50Ns <= bucketBounds(used[0]!, steps)[1];
  const range = {
    minNs: minNs ?? (isMedianFirst ? p50Ns : middleNs(used[0]!, steps)),
    maxNs: maxNs ?? middleNs(used.at(-1)!, steps),
  };
  return percentiles({ ...range, histogram }, percents)[0]!;
}

/**
 * The histogram of all the I/Os of some latencies, intervals or histograms. Null stands for no I/Os. The sum is as
 * coarse as the coarsest one that has any.
 */
export function mergeHistograms(
  histograms: Iterable<Pick<Latency, 'histogram'> | Histogram | null | undefined>,
): Histogram {
  if (typeof histograms !== 'object' || !histograms?.[Symbol.iterator])
    throw invalid('histograms', histograms, 'Give a list of latencies, intervals or histograms');
  const parts = Array.from(histograms, (one, i) =>
    one === null || one === undefined ? [] : readHistogram(one, `histograms[${i}]`),
  ).flat();
  const isCoarse = parts.some(({ steps, buckets }) => steps === COARSE_STEPS && buckets.length > 0);
  return addHistograms(parts, isCoarse ? COARSE_STEPS : FINE_STEPS);
}

/** The buckets that hold any I/Os, the fastest first. */
export function listBuckets(histogram: Pick<Latency, 'histogram'> | Histogram): Bucket[] {
  const { steps, buckets, counts } = readHistogram(histogram, 'the histogram');
  return Array.from(buckets, (bucket, i) => {
    const [lowNs, highNs] = bucketBounds(bucket, steps);
    return { lowNs, highNs, count: counts[i]! };
  }).filter(({ count }) => count > 0);
}
