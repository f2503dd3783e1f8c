/** How far two computers' clocks may run apart, as a share of the time that passes. */
const DRIFT = 100e-6;

/** A worker's clock against ours, from round trips. It was read at some moment of each, so the quickest says most. */
export class ClockOffset {
  /** The worker's clock less ours. */
  offsetNs = 0;
  #errorNs = Infinity;
  #takenAtNs = 0;

  add(sentNs: number, workerNs: number, receivedNs: number): void {
    const errorNs = (receivedNs - sentNs) / 2;
    if (errorNs > this.errorAt(receivedNs)) return;
    this.offsetNs = workerNs - (sentNs + errorNs);
    this.#errorNs = errorNs;
    this.#takenAtNs = receivedNs;
  }

  /** The most by which `offsetNs` can be wrong at this time of ours. */
  errorAt(ns: number): number {
    return this.#errorNs + Math.abs(ns - this.#takenAtNs) * DRIFT;
  }
}
