// Histograms that are added in place, so that merging costs the same for each host however many there are.
import { IodynoError } from '../../model/errors.js';
import type { Histogram, Interval, Latency } from '../../model/result.js';
import type { LatencySummary } from '../../backend/operations.js';
import { bucketBounds, COARSE_STEPS, FINE_STEPS, toLatency, percentiles, toSummary } from '../../analysis/histogram.js';
import { toInterval } from '../../analysis/timeline.js';

/** Of nanoseconds that fit in 64 bits. */
const MOST_BUCKETS = 64 * FINE_STEPS;

class Sum {
  protected readonly totals = { count: 0, bytes: 0, minNs: Infinity, maxNs: 0, sumNs: 0, sumOfSquares: 0 };
  #counts = new Float64Array(0);

  protected addHistogram({ buckets, counts }: Histogram, minNs: number, maxNs: number): void {
    const needed = (buckets.at(-1) ?? -1) + 1;
    if (needed > this.#counts.length) {
      if (needed > MOST_BUCKETS)
        throw new IodynoError(
          'UNKNOWN_FORMAT',
          `A histogram is damaged: it has a bucket ${needed - 1}`,
          'Save it again',
        );
      const longer = new Float64Array(needed);
      longer.set(this.#counts);
      this.#counts = longer;
    }
    const all = this.#counts;
    let count = 0;
    for (let i = 0; i < buckets.length; i++) {
      all[buckets[i]!]! += counts[i]!;
      count += counts[i]!;
    }
    this.totals.count += count;
    this.totals.minNs = Math.min(this.totals.minNs, minNs);
    this.totals.maxNs = Math.max(this.totals.maxNs, maxNs);
  }

  protected tally(): LatencySummary | null {
    const all = this.#counts;
    const [buckets, counts]: [number[], number[]] = [[], []];
    for (let bucket = 0; bucket < all.length; bucket++) {
      if (!(all[bucket]! > 0)) continue;
      buckets.push(bucket);
      counts.push(all[bucket]!);
    }
    return buckets.length > 0 ? { ...this.totals, buckets, counts } : null;
  }
}

/** For percentiles alone: it leaves out the mean and the deviation. */
export class SpreadSum extends Sum {
  add({ histogram, minNs, maxNs }: Latency): void {
    this.addHistogram(histogram, minNs, maxNs);
  }

  /** `percentsFor` gets the number of I/Os. */
  percentiles(percentsFor: (ios: number) => number[]): { percents: number[]; values: number[] } {
    const tally = this.tally();
    if (!tally) return { percents: [], values: [] };
    const { count, minNs, maxNs, buckets, counts } = tally;
    const percents = percentsFor(count);
    const histogram = { steps: FINE_STEPS, buckets: buckets as number[], counts: counts as number[] };
    return { percents, values: percentiles({ minNs, maxNs, histogram }, percents) };
  }
}

export class LatencySum extends Sum {
  add(latency: Latency): void {
    const { sumNs, sumOfSquares } = toSummary(latency);
    this.addHistogram(latency.histogram, latency.minNs, latency.maxNs);
    this.totals.sumNs += sumNs;
    this.totals.sumOfSquares += sumOfSquares;
  }

  latency(): Latency | null {
    const tally = this.tally();
    return tally && toLatency(tally);
  }
}

export class IntervalSum extends Sum {
  add({ histogram, ios, bytes, maxNs }: Interval): void {
    if (maxNs === null) return;
    // An interval does not record its minimum.
    this.addHistogram(histogram, ios === 1 ? maxNs : bucketBounds(histogram.buckets[0]!, COARSE_STEPS)[0], maxNs);
    this.totals.bytes += bytes;
  }

  endingAt(endNs: number): Interval {
    return toInterval(this.tally(), endNs);
  }
}
