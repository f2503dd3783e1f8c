import { mapYielding } from '../util/event-loop.js';
import type { Interval, Op } from '../model/result.js';
import type { IntervalSummary, LatencySummary } from '../backend/operations.js';
import { LIMITS } from '../model/limits.js';
import { addSummaries, COARSE_STEPS, toHistogram, percentile } from './histogram.js';

export function toInterval(tally: LatencySummary | null, endNs: number): Interval {
  const histogram = toHistogram(tally, COARSE_STEPS);
  const at = (percent: number): number | null =>
    tally && percentile({ minNs: tally.minNs, maxNs: tally.maxNs, histogram }, percent);
  return {
    endNs,
    ios: tally?.count ?? 0,
    bytes: tally?.bytes ?? 0,
    p50Ns: at(50),
    p99Ns: at(99),
    maxNs: at(100),
    histogram,
  };
}

/** A run's intervals, for each group and operation. Memory is flat: past the limit, neighbours merge in pairs. */
export class Timeline {
  readonly #series = new Map<string, (LatencySummary | null)[]>();
  readonly #intervalNs: number;
  readonly #most: number;
  #intervalsPerSlot = 1;

  constructor(intervalNs: number, most: number = LIMITS.intervals) {
    this.#most = most;
    this.#intervalNs = intervalNs;
  }

  add({ index, series: group, op, summary: tally }: IntervalSummary): void {
    this.#makeRoomFor(index);
    const key = `${group} ${op}`;
    const series = this.#series.get(key) ?? [];
    const slot = Math.floor(index / this.#intervalsPerSlot);
    series[slot] = addSummaries(series[slot], tally);
    this.#series.set(key, series);
  }

  /** Of some groups together, over a span given from the first interval's start. */
  intervals(groups: readonly number[], op: Op, fromNs: number, toNs: number): Promise<Interval[]> {
    const all = groups.map((group) => this.#series.get(`${group} ${op}`) ?? []);
    const slotNs = this.#intervalNs * this.#intervalsPerSlot;
    const filled = Math.max(...all.map((series) => series.length));
    // A sliver at the end with nothing in it is the drain, not an interval.
    const count = Math.min(Math.max(filled, Math.round(toNs / slotNs), 1), this.#most);
    const firstFilled = Math.min(...all.map((series) => series.findIndex(Boolean)).filter((slot) => slot >= 0));
    const first = Math.max(0, Math.min(Math.floor(fromNs / slotNs), firstFilled, count - 1));
    const slots = Array.from({ length: count - first }, (_, i) => first + i);
    return mapYielding(slots, (slot) =>
      toInterval(
        all.reduce<LatencySummary | null>((sum, series) => addSummaries(sum, series[slot]), null),
        slot === count - 1 ? toNs : (slot + 1) * slotNs,
      ),
    );
  }

  /** Every group and operation added together, slot by slot. The last slot may still be filling. */
  totals(): { slotNs: number; slots: (LatencySummary | null)[] } {
    const all = [...this.#series.values()];
    const slots = Array.from({ length: Math.max(0, ...all.map((series) => series.length)) }, (_, slot) =>
      all.reduce<LatencySummary | null>((sum, series) => addSummaries(sum, series[slot]), null),
    );
    return { slotNs: this.#intervalNs * this.#intervalsPerSlot, slots };
  }

  #makeRoomFor(index: number): void {
    while (index >= this.#most * this.#intervalsPerSlot) {
      this.#intervalsPerSlot *= 2;
      for (const [key, series] of this.#series) {
        const halved = Array.from({ length: Math.ceil(series.length / 2) }, (_, i) =>
          addSummaries(series[2 * i], series[2 * i + 1]),
        );
        this.#series.set(key, halved);
      }
    }
  }
}
