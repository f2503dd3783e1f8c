// Block tests on files that are laid out once.
import { IodynoError, isRefusal } from '../../model/errors.js';
import type { Plan } from '../../model/plan.js';
import type { Finding } from '../../model/scorecard.js';
import type { SystemInfo } from '../../model/system.js';
import type { RunController } from '../../exec/run-controller.js';
import type { Executor, ExecutorProvider, ExecutorSession } from '../../exec/executor.js';
import { changesData, type WorkloadRequest } from '../../workload/workload.js';
import type { BlockTrial } from './block-trial.js';
import { needsAnotherRound, steadyFindings } from './steady.js';
import type { Stage } from './trial.js';

export interface BlockStageOptions {
  prepare: readonly WorkloadRequest[];
  /** Which refusals make a skipped row: those of an engine that cannot be had, or any that is one test's own. */
  forgives: 'engines' | 'tests' | null;
  rounds: Stage['rounds'];
  /** Each run gets a file of its own, laid out anew. */
  freshFile: boolean;
  venues: ExecutorProvider;
}

const isProtection = ({ code }: IodynoError): boolean => code === 'WOULD_DESTROY_DATA' || code === 'DEVICE_IN_USE';

export class BlockStage implements Stage {
  readonly trials: readonly BlockTrial[];
  readonly rounds: Stage['rounds'];
  readonly freshFile: boolean;
  system: SystemInfo | null = null;
  obstacle: IodynoError | null = null;
  readonly #options: BlockStageOptions;
  #leftOut: Finding | null = null;

  constructor(trials: readonly BlockTrial[], options: BlockStageOptions) {
    this.trials = trials;
    this.rounds = options.rounds;
    this.freshFile = options.freshFile;
    this.#options = options;
    for (const trial of trials) trial.window = this.rounds?.steadyState?.window ?? Infinity;
  }

  get #runnable(): BlockTrial[] {
    return this.trials.filter(({ setback }) => !setback);
  }

  foresee(controller: RunController, repeat: number = 1): Promise<Plan | null> {
    return this.#options.venues.use(controller, (venue) =>
      this.#orRows(controller, async () => (await this.#plan(venue)).preview(repeat)),
    );
  }

  async hold(controller: RunController, work: () => Promise<void>): Promise<void> {
    const { venues } = this.#options;
    const measuringBy = (measure: ExecutorSession['measure']): Promise<void> => {
      for (const trial of this.trials) {
        trial.measure = (requests) =>
          measure(requests).catch((error: unknown) => {
            this.#note(error, [trial], controller);
            throw error;
          });
      }
      return work();
    };
    if (this.freshFile) {
      if (!(await this.foresee(controller))) return;
      return measuringBy((requests) =>
        venues.use(controller, async (venue) => (await venue.plan([[...requests]], [])).measure(requests)),
      );
    }
    return venues.use(controller, async (venue) => {
      const session = await this.#orRows(controller, async () => {
        const planned = await this.#plan(venue);
        await planned.ready();
        return planned;
      });
      if (session) await measuringBy((requests) => session.measure(requests));
    });
  }

  afterRound(): void {
    const rule = this.rounds?.steadyState;
    if (!rule || this.trials.some(({ runsLeft }) => runsLeft > 0) || !needsAnotherRound(this.trials, rule)) return;
    for (const trial of this.trials) trial.quota++;
  }

  findings(): Finding[] {
    const rule = this.rounds?.steadyState;
    return [this.#leftOut ?? [], this.#usedUpLayout(), rule ? steadyFindings(this.trials, rule) : []].flat();
  }

  #forgives(error: unknown): error is IodynoError {
    const { forgives } = this.#options;
    if (!(error instanceof IodynoError) || forgives === null) return false;
    if (forgives === 'tests') return isRefusal(error);
    return ['ENGINE_UNAVAILABLE', 'INVALID_OPTION', 'LIMIT_EXCEEDED'].includes(error.code);
  }

  #note(error: unknown, trials: readonly BlockTrial[], controller: RunController): void {
    if (!(error instanceof IodynoError)) return;
    const status = this.#forgives(error) ? 'skipped' : 'failed';
    for (const trial of trials) trial.setback = { status, error: error.message };
    // The device may be hung, and every later run would hang on it too.
    if (error.code === 'IO_TIMEOUT') controller.stop();
  }

  async #orRows<T>(controller: RunController, work: () => Promise<T>): Promise<T | null> {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof IodynoError)) throw error;
      this.obstacle = error;
      this.#note(error, this.#runnable, controller);
      return null;
    }
  }

  async #plan(venue: Executor): Promise<ExecutorSession> {
    const planFor = (trials: readonly BlockTrial[]): Promise<ExecutorSession> =>
      venue.plan(
        trials.map(({ requests }) => requests),
        this.#options.prepare,
      );
    const session = await planFor(this.#runnable).catch(async (error: unknown) => {
      if (!this.#forgives(error)) throw error;
      // A refusal does not say whose it is, so each test is asked by itself.
      for (const trial of this.trials) await planFor([trial]).catch((own: unknown) => this.#skip(trial, own));
      if (this.#runnable.length === 0) throw error;
      return planFor(this.#runnable);
    });
    const { files, rounds } = session.schedule;
    const { filesystem = null, device = null } = files[0]?.target.info ?? {};
    this.system = { ...session.host.system, filesystem, device };
    for (const [i, trial] of this.#runnable.entries()) trial.settings = rounds[i]!.map(({ settings }) => settings);
    return session;
  }

  #skip(trial: BlockTrial, error: unknown): void {
    if (!this.#forgives(error)) throw error;
    trial.setback = { status: 'skipped', error: error.message };
    if (!isProtection(error)) return;
    // Whoever gave destroyData wants the writes, and should hear at once that the device is in use.
    if (trial.requests.some(({ target }) => target?.destroyData)) throw error;
    const message = `The write tests were left out. ${error.message}`;
    (this.#leftOut ??= { code: 'WRITES_LEFT_OUT', message, inferred: false, tests: [] }).tests.push(trial.id);
    trial.setback.error = 'It writes, and the target may not be written.';
  }

  /** The runs share one file, so only the first to write a block finds it unwritten. */
  #usedUpLayout(): Finding[] {
    const layouts = this.#runnable.flatMap(({ requests, quota, method }) => {
      const writer = requests.find((request) => request.layout !== 'written' && changesData(request));
      return writer ? Array.from({ length: quota + method.unscoredRuns }, () => writer.layout) : [];
    });
    if (layouts.length < 2 || this.freshFile) return [];
    const message = `The runs share one file, so with layout '${layouts[0]}' the first ones allocated its blocks and later ones wrote over them: the figures mix the two. Use layout 'written', or measure appends with separate runs.`;
    return [{ code: 'LAYOUT_USED_UP', message, inferred: false, tests: this.trials.map(({ id }) => id) }];
  }
}
