// Histograms that are added in place, so that merging costs the same for each host however many there are.
import type { Histogram, Interval, Latency } from '../../contract/result.js';
import type { Tally } from '../../native/operations.js';
import { bucketBounds, COARSE_STEPS, latencyOf, tallyOf } from '../../result/histogram.js';
import { intervalOf } from '../../result/timeline.js';

class Sum {
  protected readonly totals = { count: 0, bytes: 0, minNs: Infinity, maxNs: 0, sumNs: 0, sumOfSquares: 0 };
  readonly #counts: number[] = [];

  protected addHistogram({ buckets, counts }: Histogram, minNs: number, maxNs: number): void {
    const all = this.#counts;
    while (all.length <= (buckets.at(-1) ?? -1)) all.push(0);
    let count = 0;
    for (let i = 0; i < buckets.length; i++) {
      all[buckets[i]!]! += counts[i]!;
      count += counts[i]!;
    }
    this.totals.count += count;
    this.totals.minNs = Math.min(this.totals.minNs, minNs);
    this.totals.maxNs = Math.max(this.totals.maxNs, maxNs);
  }

  protected tally(): Tally | null {
    const all = this.#counts;
    const buckets: number[] = [];
    for (let bucket = 0; bucket < all.length; bucket++) if (all[bucket]! > 0) buckets.push(bucket);
    return buckets.length > 0 ? { ...this.totals, buckets, counts: buckets.map((bucket) => all[bucket]!) } : null;
  }
}

export class LatencySum extends Sum {
  add(latency: Latency): void {
    const { sumNs, sumOfSquares } = tallyOf(latency);
    this.addHistogram(latency.histogram, latency.minNs, latency.maxNs);
    this.totals.sumNs += sumNs;
    this.totals.sumOfSquares += sumOfSquares;
  }

  latency(): Latency | null {
    const tally = this.tally();
    return tally && latencyOf(tally);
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
    return intervalOf(this.tally(), endNs);
  }
}
