import type { Direction } from '../../model/result.js';
import type { IntervalSummary, LatencyPart, LatencySummary } from '../../backend/operations.js';
import { addSummaries } from '../../analysis/histogram.js';

export interface Window {
  /** From the end of the ramp. */
  endNs: number;
  lengthNs: number;
  /** False for what is left at the job's end. */
  isWhole: boolean;
  tally(direction: Direction, part?: LatencyPart | 'total'): LatencySummary | undefined;
}

/** Gathers a clone's intervals into windows of one length. It keeps only the one that is open. */
export class Windows {
  readonly #lengthNs: number;
  readonly #take: (window: Window) => void;
  #startNs = 0;
  #tallies = new Map<string, LatencySummary>();

  constructor(lengthNs: number, take: (window: Window) => void) {
    this.#lengthNs = lengthNs;
    this.#take = take;
  }

  add(startNs: number, { op, part = 'total', summary: tally }: IntervalSummary): void {
    this.closeUpTo(startNs);
    const key = `${op} ${part}`;
    this.#tallies.set(key, addSummaries(this.#tallies.get(key), tally)!);
  }

  closeUpTo(ns: number): void {
    while (this.#startNs + this.#lengthNs <= ns) this.#close(this.#startNs + this.#lengthNs, true);
  }

  finish(endNs: number): void {
    // A job's clock starts a moment after its run's.
    this.closeUpTo(endNs + 1e5);
    if (this.#tallies.size > 0) this.#close(Math.max(endNs, this.#startNs + 1), false);
  }

  #close(endNs: number, isWhole: boolean): void {
    const tallies = this.#tallies;
    const lengthNs = endNs - this.#startNs;
    this.#tallies = new Map();
    this.#startNs = endNs;
    this.#take({ endNs, lengthNs, isWhole, tally: (direction, part = 'total') => tallies.get(`${direction} ${part}`) });
  }
}
