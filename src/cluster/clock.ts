/** The maximum drift between two computers' clocks, as a fraction of elapsed time. */
const DRIFT = 100e-6;

/** Estimates a worker's clock from pings. The worker read it during the round trip, so the shortest trip is best. */
export class ClockOffset {
  /** The worker's clock minus the coordinator's. */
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

  /** The maximum error of `offsetNs` at this time on the coordinator's clock. */
  errorAt(ns: number): number {
    return this.#errorNs + Math.abs(ns - this.#takenAtNs) * DRIFT;
  }
}
