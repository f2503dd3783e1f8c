// Takes an application's driver through check, open, its runs and teardown.
import { clamp } from '../../util/numbers.js';
import { IodynoError, isRefusal } from '../../model/errors.js';
import type { Finding } from '../../model/scorecard.js';
import type { SystemInfo } from '../../model/system.js';
import { pausedTime } from '../../analysis/pauses.js';
import { PauseWatch } from '../../backend/node-fs/pause-watch.js';
import { describeAppStorage } from '../../analysis/findings/app-storage.js';
import { removeAbandonedScratch, requireWritable } from '../../target/scratch-directory.js';
import type { RunController } from '../../exec/run-controller.js';
import type { AppContext, AppProgress } from '../app-driver.js';
import type { AppTestCase, AppTestGroup } from '../experiment.js';
import { AppTestState } from './app-test-state.js';
import type { GroupRunner, ReadyTest } from './group-runner.js';
import { IDLE_PROGRESS } from './progress.js';
import { estimateRunTimeLeft } from './time-left.js';

/** A CPU quota stops every thread too, for up to its period, which is 100 ms by default. */
const LONGEST_THROTTLE_NS = 250e6;

const REDUCTIONS = [0.5, 0.2, 0.1, 0.05, 0.02, 0.01, 0.005, 0.002, 0.001];

/** Null if the test fits. Any other refusal is thrown. */
async function findShortage({ driver, settings }: AppTestCase, directory: string): Promise<IodynoError | null> {
  try {
    await driver.check(settings, directory);
    return null;
  } catch (error) {
    if (error instanceof IodynoError && (error.code === 'NOT_ENOUGH_SPACE' || error.code === 'NOT_ENOUGH_MEMORY'))
      return error;
    throw error;
  }
}

export class AppGroupRunner implements GroupRunner {
  readonly group: AppTestGroup;
  readonly tests: readonly AppTestState[];
  readonly system: SystemInfo;
  readonly startError = null;
  readonly #state: AppTestState;
  readonly #controller: RunController;
  #callStartedMs = 0;
  #wasPaused = false;

  constructor(group: AppTestGroup, controller: RunController) {
    this.group = group;
    this.system = group.system;
    this.#state = new AppTestState(group.tests[0]);
    this.tests = [this.#state];
    this.#controller = controller;
  }

  async dryRun(): Promise<null> {
    const { kind, path } = this.group.target;
    try {
      if (kind !== 'dir') {
        const problem = `This test creates files, and ${path} is not a directory`;
        throw new IodynoError('TARGET_UNSUPPORTED', problem, 'Give a directory');
      }
      await requireWritable(path!);
      await this.#fitTest(path!);
    } catch (error) {
      if (!(error instanceof IodynoError)) throw error;
      this.#state.end('skipped', error.message);
    }
    return null;
  }

  async withFixture(work: (tests: readonly ReadyTest[]) => Promise<void>): Promise<void> {
    const { target } = this.group;
    const { stopSignal, intervalNs, ioTimeoutNs } = this.#controller;
    const state = this.#state;
    // Scratch files that a killed run left would count against the space that this test needs.
    if (target.kind === 'dir') await removeAbandonedScratch(target.path!);
    await this.dryRun();
    if (state.error || stopSignal.aborted) return;
    const tearDowns: (() => unknown)[] = [];
    const context: AppContext = {
      directory: target.path!,
      signal: stopSignal,
      intervalNs,
      ioTimeoutNs,
      report: (progress) => this.#report(progress),
      defer: (tearDown) => void tearDowns.push(tearDown),
    };
    try {
      const run = await this.#callDriver(() => state.test.driver.open(state.test.settings, context));
      if (run)
        await this.#watchForPauses(() => work([{ state, runOnce: () => state.runOnce(() => this.#callDriver(run)) }]));
    } finally {
      await this.#tearDown(tearDowns);
    }
  }

  /** Block tests report these as diagnostics instead. */
  findings(): Finding[] {
    const { target, tests } = this.group;
    const { test, scores } = this.#state;
    if (scores.length === 0) return [];
    const messages = {
      ...describeAppStorage(target),
      SIZE_REDUCED:
        test !== tests[0] &&
        'The tests marked as reduced did not fit the free space or the memory, and ran at a smaller scale. Their figures cannot be compared with those of the full tests.',
      PROCESS_PAUSED:
        this.#wasPaused &&
        `This process was paused during ${test.title}, as by SIGSTOP (Ctrl-Z), a frozen cgroup or a suspended virtual machine, and the figures may count that time. Run it again without a pause.`,
    };
    return Object.entries(messages).flatMap(([code, message]) =>
      message ? { code, message, inferred: false, tests: [test.id] } : [],
    );
  }

  async #watchForPauses(work: () => Promise<void>): Promise<void> {
    const watch = new PauseWatch();
    await watch.prepare();
    const startedMs = performance.now();
    watch.start();
    await work().finally(() => watch.end());
    const minNs = this.system.container.cpus === null ? 0 : LONGEST_THROTTLE_NS;
    const pauses = watch.pauses.filter(({ startNs, endNs }) => endNs - startNs > minNs);
    this.#wasPaused = pausedTime(pauses, { startNs: 0, endNs: (performance.now() - startedMs) * 1e6 }) > 0;
  }

  /** Checks the test, and reduces it if it does not fit and its sizes are not the user's. */
  async #fitTest(directory: string): Promise<void> {
    const [test] = this.group.tests;
    const shortage = await findShortage(test, directory);
    this.#state.test = test;
    if (!shortage) return;
    for (const factor of REDUCTIONS) {
      const reduced = await test.reduce?.(factor);
      if (!reduced || (await findShortage(reduced, directory))) continue;
      this.#state.test = reduced;
      return;
    }
    throw shortage;
  }

  /** Runs every step, last first, even if one throws. */
  async #tearDown(steps: (() => unknown)[]): Promise<void> {
    const step = steps.pop();
    if (!step) return;
    try {
      await step();
    } catch (error) {
      if (!(error instanceof IodynoError)) throw error;
      if (!this.#state.error) this.#state.end('failed', error.message);
    } finally {
      await this.#tearDown(steps);
    }
  }

  /** Returns null if the experiment was stopped meanwhile, or if an IodynoError ended the test. */
  async #callDriver<T>(call: () => Promise<T>): Promise<T | null> {
    const { stopSignal, stop } = this.#controller;
    this.#callStartedMs = performance.now();
    try {
      const value = await call();
      return stopSignal.aborted ? null : value;
    } catch (error) {
      if (stopSignal.aborted) return null;
      if (!(error instanceof IodynoError)) throw error;
      this.#state.end(isRefusal(error) ? 'skipped' : 'failed', error.message);
      // The device may be hung, and every later test would hang on it too.
      if (error.code === 'IO_TIMEOUT') stop();
      return null;
    }
  }

  #report(progress: AppProgress): void {
    const { phase, iops = 0, bytesPerSecond = 0 } = progress;
    const elapsedNs = Math.round((performance.now() - this.#callStartedMs) * 1e6);
    const fraction = clamp(progress.fraction || 0, 0, 1);
    const remainingNs = progress.remainingNs ?? estimateRunTimeLeft(this.#state, elapsedNs, fraction);
    this.#controller.reportProgress({
      ...IDLE_PROGRESS,
      phase,
      fraction,
      elapsedNs,
      remainingNs,
      iops,
      bytesPerSecond,
    });
  }
}
