import { addSummaries, SummarySum, sumSummaries } from '../analysis/histogram.js';
import type { LatencySummary } from '../backend/operations.js';

const SLOTS = 60;

/** The latencies of one operation: from the start, and in a window that moves in steps of a sixtieth. */
export class LatencySeries {
  readonly #total = new SummarySum();
  readonly #slots = new Map<number, LatencySummary>();
  readonly #slotNs: number;

  constructor(windowNs: number) {
    this.#slotNs = windowNs / SLOTS;
  }

  add(summary: LatencySummary, atNs: number): void {
    const slot = this.#slotAt(atNs);
    this.#total.add(summary);
    this.#slots.set(slot, addSummaries(this.#slots.get(slot), summary)!);
    for (const old of this.#slots.keys()) if (old <= slot - SLOTS) this.#slots.delete(old);
  }

  total(): LatencySummary | null {
    return this.#total.total();
  }

  /** Of the window that ends at `nowNs`. */
  recent(nowNs: number): LatencySummary | null {
    const oldest = this.#slotAt(nowNs) - SLOTS + 1;
    return sumSummaries([...this.#slots].map(([slot, summary]) => (slot >= oldest ? summary : null)));
  }

  #slotAt(ns: number): number {
    return Math.floor(ns / this.#slotNs);
  }
}
