import { sum } from '../util/lists.js';
import { byOp, type Phase, type Progress } from '../model/result.js';
import type { Sample, LatencySummary } from '../backend/operations.js';
import type { JobSpec } from '../plan/job-spec.js';
import { addSummaries } from '../analysis/histogram.js';
import { toInterval } from '../analysis/timeline.js';

/** Turns samples of the live counters into progress events. */
export class ProgressMeter {
  readonly #jobs: readonly JobSpec[];
  readonly #phase: Phase;
  /** Where the first interval begins. */
  readonly originNs: number;
  #last = { elapsedNs: 0, ios: 0, bytes: 0 };

  constructor(jobs: readonly JobSpec[], phase: Phase) {
    this.#jobs = jobs;
    this.#phase = phase;
    this.originNs = Math.min(...jobs.map(({ limits }) => limits.warmupNs ?? 0));
  }

  next(sample: Sample, isComplete: boolean): Progress {
    const { elapsedNs, outstandingNs } = sample;
    const last = this.#last;
    const now = {
      elapsedNs,
      ios: sum(Array.from(sample.ios)) + sample.warmupIos,
      bytes: sum(Array.from(sample.bytes)) + sample.warmupBytes,
    };
    // Live counters are read without a lock, and can lag by an interval that is just being closed.
    this.#last = { elapsedNs, ios: Math.max(now.ios, last.ios), bytes: Math.max(now.bytes, last.bytes) };
    const perSecond = (field: 'ios' | 'bytes'): number =>
      ((this.#last[field] - last[field]) / Math.max(elapsedNs - last.elapsedNs, 1)) * 1e9;
    const isMeasuring = this.#phase === 'measure';
    return {
      phase: isMeasuring && elapsedNs < this.originNs ? 'warmup' : this.#phase,
      ...(isComplete ? { fraction: 1, remainingNs: 0 } : this.#estimate(sample)),
      elapsedNs,
      iops: perSecond('ios'),
      bytesPerSecond: perSecond('bytes'),
      outstandingNs,
      ...byOp((op) => {
        const tallies = isMeasuring ? sample.intervals.filter((interval) => interval.op === op) : [];
        const tally = tallies.reduce<LatencySummary | null>(
          (all, interval) => addSummaries(all, interval.summary),
          null,
        );
        return tally && toInterval(tally, elapsedNs - this.originNs);
      }),
    };
  }

  /** By the job that has furthest to go. Jobs that wait their turn are small, and are left out. */
  #estimate({ elapsedNs, ios, bytes }: Sample): Pick<Progress, 'fraction' | 'remainingNs'> {
    const isChain = this.#jobs.some(({ waitsFor }) => waitsFor?.length);
    const mostIos = Math.max(...this.#jobs.map(({ limits }) => limits.ios ?? 0));
    let fraction = 1;
    let remainingNs = 0;
    for (const [i, { limits, background }] of this.#jobs.entries()) {
      if (background || limits.ios === 0 || (isChain && limits.ios !== mostIos)) continue;
      const { warmupNs = 0 } = limits;
      const endNs = warmupNs + (limits.durationNs ?? Infinity);
      const done = Math.max(ios[i]! / (limits.ios ?? Infinity), bytes[i]! / (limits.bytes ?? Infinity));
      const byCountNs = done > 0 ? ((elapsedNs - warmupNs) * (1 - done)) / done : Infinity;
      fraction = Math.min(fraction, Math.max(elapsedNs / endNs, done));
      remainingNs = Math.max(remainingNs, Math.min(endNs - elapsedNs, byCountNs));
    }
    return { fraction, remainingNs: remainingNs === Infinity ? null : Math.round(remainingNs) };
  }
}
