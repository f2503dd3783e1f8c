// The one runner of several tests: for sweeps, engine comparisons and suites.
import { groupBy, sum } from '../../util/lists.js';
import { sleep } from '../../util/timers.js';
import { AbortError } from '../../model/errors.js';
import type { Progress, Status } from '../../model/result.js';
import type { Finding, Scorecard, ScorecardTest, SeriesProgress } from '../../model/scorecard.js';
import { RunController } from '../../exec/run-controller.js';
import type { Read } from '../../input/readers.js';
import type { CONTROL_KEYS } from '../../workload/run-options.js';
import { computeFindings } from '../../analysis/findings/explain.js';
import { mean, seededRandom, shuffled } from '../../analysis/statistics.js';
import { NO_PROGRESS, requireAnyStage, type Stage, type Trial } from './trial.js';

export interface Programme {
  label: string;
  suite: Scorecard['suite'];
  stages: readonly Stage[];
  /** A scorecard that this run continues, and every test's id in order. Its rows stay until new ones replace them. */
  resumes?: { earlier: Scorecard; order: readonly string[] };
  /** Findings to come before the general ones, and after them. */
  preface?: (tests: readonly ScorecardTest[]) => Finding[];
  conclude?: (tests: readonly ScorecardTest[]) => Finding[];
  /** Gets the scorecard so far after each test or round. The next one waits for it. */
  onTest?: ((scorecard: Scorecard) => unknown) | null;
  supervision: Read<typeof CONTROL_KEYS>;
}

const finiteOr = (...guesses: readonly number[]): number => guesses.find(Number.isFinite) ?? NaN;

class ProgrammeRun {
  readonly controller: RunController;
  readonly #programme: Programme;
  readonly #trials: readonly Trial[];
  readonly #startedAt = new Date().toISOString();
  /** Null during layout and preparation. */
  #current: Trial | null = null;
  #isResting = false;
  /** As of the start of this run. `laterNs` leaves the run out, and is NaN while nothing tells. */
  #outlook = { runsDone: 0, runsInAll: 0, runNs: NaN, laterNs: NaN };
  #fraction = 0;

  constructor(programme: Programme) {
    this.#programme = programme;
    this.#trials = programme.stages.flatMap(({ trials }) => trials);
    this.controller = new RunController({ ...programme.supervision, onProgress: (progress) => this.#report(progress) });
  }

  get #isHalted(): boolean {
    return this.controller.stopSignal.aborted;
  }

  async run(): Promise<void> {
    const { stages, resumes } = this.#programme;
    let hasBegun = false;
    for (const stage of stages) {
      if (this.#isHalted) break;
      this.#moveTo(null);
      await stage.hold(this.controller, () => (stage.rounds ? this.#inRounds(stage) : this.#inTurn(stage)));
      // A run that may yet be refused does not replace a saved scorecard.
      hasBegun ||= !stage.obstacle;
      if (hasBegun) await this.#checkpoint();
    }
    if (!resumes) requireAnyStage(stages);
  }

  async #inTurn({ trials }: Stage): Promise<void> {
    for (const trial of trials.filter(({ runsLeft }) => runsLeft > 0)) {
      while (trial.runsLeft > 0 && !this.#isHalted) await this.#runOnce(trial);
      // The stage's last is announced once the stage has cleared up, which can still fail it.
      if (trials.some(({ runsLeft }) => runsLeft > 0)) await this.#checkpoint();
    }
  }

  async #inRounds(stage: Stage): Promise<void> {
    const seed = stage.rounds?.shuffleSeed ?? null;
    const random = seed === null ? null : seededRandom(seed);
    const due = (): Trial[] => (this.#isHalted ? [] : stage.trials.filter(({ runsLeft }) => runsLeft > 0));
    while (due().length > 0) {
      for (const trial of random ? shuffled(due(), random) : due()) if (!this.#isHalted) await this.#runOnce(trial);
      stage.afterRound?.();
      if (due().length > 0) await this.#checkpoint();
    }
  }

  async #checkpoint(): Promise<void> {
    if (!this.#isHalted) await this.#programme.onTest?.(this.scorecard());
  }

  async #runOnce(trial: Trial): Promise<void> {
    const { idleBeforeRunNs, idleBeforeTestNs } = trial.method;
    this.#moveTo(trial);
    const followsAnother = trial.takenNs.length === 0 && this.#outlook.runsDone > 0;
    await this.#rest(idleBeforeRunNs + (followsAnother ? idleBeforeTestNs : 0));
    if (!this.#isHalted) await trial.run();
  }

  async #rest(lengthNs: number): Promise<void> {
    const { stopSignal: halt, intervalNs, reportProgress: report } = this.controller;
    const startedMs = performance.now();
    this.#isResting = true;
    for (let elapsedNs = 0; elapsedNs < lengthNs && !halt.aborted; elapsedNs = (performance.now() - startedMs) * 1e6) {
      const leftNs = lengthNs - elapsedNs;
      report({ ...NO_PROGRESS, elapsedNs: Math.round(elapsedNs), remainingNs: leftNs });
      await sleep(Math.ceil(Math.min(leftNs, intervalNs) / 1e6), halt);
    }
    this.#isResting = false;
  }

  /** Runs that end by a count are expected to take as long as their like did, or else as long as any did or will. */
  #moveTo(current: Trial | null): void {
    const trials = this.#trials;
    const taken = trials.flatMap(({ takenNs }) => takenNs);
    const planned = trials.map(({ cost }) => cost.timeNs);
    const usualNs = finiteOr(mean(taken), mean(planned.filter(Number.isFinite)));
    const expected = trials.map(({ takenNs }, i) => finiteOr(mean(takenNs), planned[i]!, usualNs));
    const waiting = trials.filter((trial) => trial !== current && trial.runsLeft > 0 && trial.takenNs.length === 0);
    const rests = waiting.slice(current || taken.length > 0 ? 0 : 1).map(({ method }) => method.idleBeforeTestNs);
    const runs = trials.map((trial, i) => {
      const later = trial.runsLeft - (trial === current ? 1 : 0);
      return later > 0 ? later * (expected[i]! + trial.method.idleBeforeRunNs) : 0;
    });
    this.#current = current;
    this.#outlook = {
      runsDone: taken.length,
      runsInAll: taken.length + sum(trials.map(({ runsLeft }) => runsLeft)),
      runNs: current ? expected[trials.indexOf(current)]! : NaN,
      laterNs: sum(runs) + sum(rests),
    };
  }

  #report(progress: Progress): unknown {
    const { runsDone, runsInAll, runNs, laterNs } = this.#outlook;
    // A rest, or the layout of a fresh file.
    const isBeforeRun = this.#current !== null && (this.#isResting || progress.phase === 'layout');
    const remainingNs = Math.round((progress.remainingNs ?? NaN) + (isBeforeRun ? runNs : 0) + laterNs);
    const ofRun = isBeforeRun ? 0 : progress.fraction;
    // When a rule calls for more runs, the bar waits rather than going back.
    if (this.#current) this.#fraction = Math.max(this.#fraction, (runsDone + ofRun) / runsInAll);
    const event: SeriesProgress = {
      ...progress,
      fraction: this.#current || runsDone > 0 ? this.#fraction : progress.fraction,
      remainingNs: Number.isFinite(remainingNs) ? remainingNs : null,
      test: this.#current?.title ?? null,
      resting: this.#isResting,
      runsDone,
      runsInAll,
    };
    return this.#programme.supervision.onProgress?.(event);
  }

  #rows(): ScorecardTest[] {
    const rows = this.#trials.flatMap((trial) => trial.row() ?? []);
    const { earlier, order } = this.#programme.resumes ?? {};
    if (!earlier || !order) return rows;
    const byId = new Map([...earlier.tests, ...rows].map((row) => [row.id, row]));
    return [...new Set([...order, ...byId.keys()])].flatMap((id) => byId.get(id) ?? []);
  }

  #statusOf(tests: readonly ScorecardTest[]): Status {
    const has = (status: string): boolean => tests.some((test) => test.status === status);
    if (has('failed')) return 'failed';
    if (this.#trials.some(({ runsLeft }) => runsLeft > 0)) return 'stopped';
    // Where every test was skipped, nothing was measured.
    return has('complete') ? 'complete' : 'failed';
  }

  scorecard(): Scorecard {
    const { label, suite, stages, resumes, preface, conclude } = this.#programme;
    const tests = this.#rows();
    const system = resumes?.earlier.system ?? stages.find((stage) => stage.system)?.system ?? null;
    const ofStages = groupBy(
      stages.flatMap((stage) => stage.findings?.() ?? []),
      ({ message }) => message,
    ).map((alike) => ({ ...alike[0]!, tests: alike.flatMap((finding) => finding.tests) }));
    const findings = [
      preface?.(tests) ?? [],
      ofStages,
      computeFindings({ system, tests }),
      conclude?.(tests) ?? [],
    ].flat();
    const startedAt = resumes?.earlier.startedAt ?? this.#startedAt;
    const status = this.#statusOf(tests);
    return { kind: 'scorecard', schemaVersion: 1, label, status, startedAt, system, suite, findings, tests };
  }
}

/** A test that fails is a row with the reason, and the others go on. An abort carries the scorecard so far. */
export async function runProgramme(programme: Programme): Promise<Scorecard> {
  const run = new ProgrammeRun(programme);
  try {
    await run.controller.run(() => run.run());
    return run.scorecard();
  } catch (error) {
    // Not enumerable, so that logging the error does not print every histogram.
    throw error instanceof AbortError ? Object.defineProperty(error, 'scorecard', { value: run.scorecard() }) : error;
  }
}
