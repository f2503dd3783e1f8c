// One test of a series as it goes along, and a stage of such tests. Block tests and applications' tests extend these.
import type { IodynoError } from '../../model/errors.js';
import type { Plan } from '../../model/plan.js';
import type { Progress } from '../../model/result.js';
import type { Finding, Metric, ScorecardTest } from '../../model/scorecard.js';
import type { SystemInfo } from '../../model/system.js';
import type { RunController } from '../../exec/run-controller.js';
import { mean, PHORONIX_MIN_RUNS, PHORONIX_RULES } from '../../analysis/statistics.js';

export interface Method {
  runs: number | keyof typeof PHORONIX_RULES;
  unscoredRuns: number;
  aggregate: Metric['aggregate'];
  idleBeforeTestNs: number;
  idleBeforeRunNs: number;
}

export const ONCE: Method = { runs: 1, unscoredRuns: 0, aggregate: 'mean', idleBeforeTestNs: 0, idleBeforeRunNs: 0 };

/** A progress event in which no I/O is counted. */
export const NO_PROGRESS: Progress = {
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
};

/** Of one run. Infinite where only the target's speed decides. */
export interface Cost {
  timeNs: number;
  bytesWritten: number;
  /** Where `bytesWritten` is infinite: how much of the time goes to writing. */
  writingNs: number;
}

export abstract class Trial {
  abstract readonly id: string;
  abstract readonly title: string;
  readonly method: Method;
  /** Why it does not run, or no longer does. */
  setback: { status: 'skipped' | 'failed'; error: string } | null = null;
  /** How many scored runs it is to have, as far as is known. */
  quota: number;
  /** One for each scored run that ran to its end. */
  readonly scores: number[] = [];
  /** How long each run that ran to its end took, unscored ones too. */
  readonly takenNs: number[] = [];

  constructor(method: Method) {
    this.method = method;
    this.quota = typeof method.runs === 'number' ? method.runs : PHORONIX_MIN_RUNS;
  }

  abstract get cost(): Cost;

  /** Null if there is nothing to say of it yet. */
  abstract row(): ScorecardTest | null;

  /** Gives the run's score, or null if the run did not reach its end. */
  protected abstract runOnce(isScored: boolean): Promise<number | null>;

  get runsLeft(): number {
    return this.setback ? 0 : this.method.unscoredRuns + this.quota - this.takenNs.length;
  }

  get status(): ScorecardTest['status'] {
    return this.setback?.status ?? (this.runsLeft > 0 ? 'stopped' : 'complete');
  }

  /** The most scored runs that its rule can call for. */
  mostRuns(runNs: number): number {
    const { runs } = this.method;
    return typeof runs === 'number' ? runs : PHORONIX_RULES[runs].maxRuns(runNs);
  }

  async run(): Promise<void> {
    const { runs, unscoredRuns, idleBeforeRunNs } = this.method;
    const isScored = this.takenNs.length >= unscoredRuns;
    const startedMs = performance.now();
    const score = await this.runOnce(isScored);
    if (score === null) return;
    this.takenNs.push((performance.now() - startedMs) * 1e6);
    if (isScored) this.scores.push(score);
    if (typeof runs === 'number' || this.runsLeft > 0) return;
    if (PHORONIX_RULES[runs].needsMoreRuns(this.scores, this.mostRuns(mean(this.takenNs) + idleBeforeRunNs)))
      this.quota++;
  }
}

export interface SteadyRule {
  window: number;
  mostRounds: number;
}

/** Tests that share what is set up for them. */
export interface Stage {
  readonly trials: readonly Trial[];
  /** Each round runs every test once. Null runs each test to its end in turn. */
  readonly rounds: { shuffleSeed: number | null; steadyState: SteadyRule | null } | null;
  /** Null until it has looked at the target. */
  readonly system: SystemInfo | null;
  /** What kept all of its block tests from starting. */
  readonly obstacle?: IodynoError | null;
  /** Finds which tests cannot run, and writes nothing. It gives the plan of its files, if it has any. */
  foresee(controller: RunController): Promise<Plan | null>;
  /** Sets up, has `work` run the tests, and clears up. */
  hold(controller: RunController, work: () => Promise<void>): Promise<void>;
  /** Called after each round. It may raise the tests' quotas. */
  afterRound?(): void;
  findings?(): Finding[];
}

/** Where the target lets nothing start, that is an error and not a list of rows. */
export function requireAnyStage(stages: readonly Stage[]): void {
  const [first] = stages;
  if (first?.obstacle && stages.every(({ obstacle }) => obstacle)) throw first.obstacle;
}
