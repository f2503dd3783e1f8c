// Turns the progress of one run into the progress of the whole experiment.
import { sumBy } from '../../util/lists.js';
import { finite } from '../../util/numbers.js';
import type { Progress } from '../../model/result.js';
import type { SeriesProgress } from '../../model/scorecard.js';
import { mean } from '../../analysis/statistics.js';
import type { TestState } from './test-state.js';
import { estimateTimeLeft, expectedRunNs } from './time-left.js';

/** A progress event that counts no I/O. */
export const IDLE_PROGRESS: Progress = {
  phase: 'prepare',
  fraction: 0,
  elapsedNs: 0,
  remainingNs: null,
  iops: 0,
  bytesPerSecond: 0,
  outstandingNs: 0,
  read: null,
  write: null,
  trim: null,
  sync: null,
  workloads: [],
};

export class ExperimentProgress {
  /** Null during a group's layout and preparation. */
  #current: TestState | null = null;
  #runsDone = 0;
  #totalRuns = 0;
  /** The expected length of the current run, and of everything after it. NaN while unknown. */
  #runNs = NaN;
  #laterNs = NaN;
  #fraction = 0;

  /** Call before each run, and with a null `current` before each group. */
  advance(tests: readonly TestState[], current: TestState | null): void {
    const durationsNs = tests.flatMap((state) => state.durationsNs);
    const plannedNs = tests.map(({ cost }) => cost.timeNs).filter(Number.isFinite);
    // A run that ends by a count is assumed to take as long as the other tests' runs.
    const unknownRunNs = mean(durationsNs.length > 0 ? durationsNs : plannedNs);
    this.#current = current;
    this.#runsDone = durationsNs.length;
    this.#totalRuns = durationsNs.length + sumBy(tests, ({ runsLeft }) => runsLeft);
    this.#runNs = current ? (expectedRunNs(current) ?? unknownRunNs) : NaN;
    this.#laterNs = estimateTimeLeft(tests, { unknownRunNs, current });
  }

  toEvent(progress: Progress, isIdle: boolean): SeriesProgress {
    const current = this.#current;
    const runsDone = this.#runsDone;
    // A layout while there is a current test is that of a fresh file.
    const isBeforeRun = current !== null && (isIdle || progress.phase === 'layout');
    const remainingNs = (progress.remainingNs ?? NaN) + (isBeforeRun ? this.#runNs : 0) + this.#laterNs;
    const runFraction = isBeforeRun ? 0 : progress.fraction;
    // When a rule adds runs, the fraction stays where it is instead of going back.
    if (current) this.#fraction = Math.max(this.#fraction, (runsDone + runFraction) / this.#totalRuns);
    return {
      ...progress,
      fraction: current || runsDone > 0 ? this.#fraction : progress.fraction,
      remainingNs: finite(Math.round(remainingNs)),
      test: current?.test.title ?? null,
      resting: isIdle,
      runsDone,
      runsInAll: this.#totalRuns,
    };
  }
}
