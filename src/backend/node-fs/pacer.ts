import { sumBy } from '../../util/lists.js';
import type { JobSpec } from '../../plan/job-spec.js';
import { Random, STREAMS } from '../../util/random.js';

/** When each I/O is due. The schedule is absolute: a stall does not move it, so the wait shows in response times. */
export class Pacer {
  readonly isActive: boolean;
  /** Without a rate, always 0. */
  dueNs = 0;
  /** How far this job's schedule is delayed, so that the jobs' combined arrivals are even. */
  staggerNs = 0;
  readonly #nsPerIo: number;
  readonly #nsPerByte: number;
  readonly #arrival: JobSpec['arrival'];
  readonly #random: Random;

  constructor({ directions, arrival, seed }: JobSpec) {
    const nsPer = (rate: 'iops' | 'bytesPerSecond'): number => {
      const total = sumBy(Object.values(directions), (direction) => direction?.[rate] ?? 0);
      return total > 0 ? 1e9 / total : 0;
    };
    this.#nsPerIo = nsPer('iops');
    this.#nsPerByte = nsPer('bytesPerSecond');
    this.isActive = this.meanGapNs(1) > 0;
    this.#arrival = arrival;
    this.#random = new Random(seed, STREAMS.arrivals);
  }

  meanGapNs(length: number): number {
    return Math.max(this.#nsPerIo, this.#nsPerByte * length);
  }

  restart(atNs: number, meanLength: number): void {
    this.staggerNs = (this.#arrival?.phase ?? 0) * this.meanGapNs(meanLength);
    if (this.isActive) this.dueNs = atNs + this.staggerNs;
  }

  /** Call before an I/O is issued. */
  skipMissed(nowNs: number): void {
    if (this.isActive) this.dueNs = Math.max(this.dueNs, nowNs - (this.#arrival?.maxLagNs ?? Infinity));
  }

  issued(length: number): void {
    this.dueNs += this.meanGapNs(length) * (this.#arrival?.poisson ? -Math.log(1 - this.#random.fraction()) : 1);
  }
}
