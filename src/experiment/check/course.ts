import type { Op } from '../../model/result.js';
import type { IntervalSummary, LatencySummary } from '../../backend/operations.js';
import { addSummaries } from '../../analysis/histogram.js';

/** Few enough that each is long, and enough that their spread can be judged. */
const MOST_BATCHES = 20;
const MOST_SLOTS = 256;

export const merged = (tallies: readonly (LatencySummary | null | undefined)[]): LatencySummary | null =>
  tallies.reduce<LatencySummary | null>(addSummaries, null);

/** How one kind of operation of some workloads went over time, in flat memory. */
export class Course {
  readonly #groups: readonly number[];
  readonly #op: Op | null;
  #slots: (LatencySummary | null | undefined)[] = [];
  #slotNs: number;
  #intervalsPerSlot = 1;

  /** An `op` of null stands for every I/O. */
  constructor(groups: readonly number[], op: Op | null, intervalNs: number) {
    this.#groups = groups;
    this.#op = op;
    this.#slotNs = intervalNs;
  }

  add({ index, series: group, op, summary: tally }: IntervalSummary): void {
    if (!this.#groups.includes(group) || (this.#op === null ? op === 'sync' : op !== this.#op)) return;
    while (index >= MOST_SLOTS * this.#intervalsPerSlot) {
      this.#slots = this.#pooled(this.#slots, 2);
      this.#intervalsPerSlot *= 2;
      this.#slotNs *= 2;
    }
    const slot = Math.floor(index / this.#intervalsPerSlot);
    this.#slots[slot] = addSummaries(this.#slots[slot], tally);
  }

  /** Consecutive spans, from the first completion to the last. The last slot is still filling, so it has no length. */
  batches(): { tally: LatencySummary | null; lengthNs: number | null }[] {
    const slots = this.#slots.slice(Math.max(this.#slots.findIndex(Boolean), 0));
    const closed = slots.slice(0, -1);
    const each = Math.max(Math.ceil(closed.length / MOST_BATCHES), 1);
    const whole = closed.length - (closed.length % each);
    return [
      ...this.#pooled(closed.slice(0, whole), each).map((tally) => ({ tally, lengthNs: each * this.#slotNs })),
      { tally: merged(slots.slice(whole)), lengthNs: null },
    ];
  }

  #pooled(slots: readonly (LatencySummary | null | undefined)[], each: number): (LatencySummary | null)[] {
    return Array.from({ length: Math.ceil(slots.length / each) }, (_, i) =>
      merged(slots.slice(i * each, (i + 1) * each)),
    );
  }
}
