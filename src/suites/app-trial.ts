// An application's test, under the series runner. It is a stage by itself.
import { IodynoError, isRefusal } from '../model/errors.js';
import type { Latency } from '../model/result.js';
import type { Finding, ScorecardTest } from '../model/scorecard.js';
import type { SystemInfo, TargetInfo } from '../model/system.js';
import { aggregateMetric } from '../analysis/scorecard/scorecard.js';
import { type Cost, type Method, NO_PROGRESS, type Stage, Trial } from '../experiment/series/trial.js';
import { mean } from '../analysis/statistics.js';
import { isInMemory } from '../plan/facts.js';
import { addLatencies } from '../analysis/histogram.js';
import type { RunController } from '../exec/run-controller.js';
import { removeAbandonedScratch, requireWritable } from '../target/scratch-directory.js';
import type { AppContext, AppDriver, AppEstimate, AppProgress, AppRun } from './app.js';

export interface AppPoint extends Pick<ScorecardTest, 'id' | 'title' | 'parameters'> {
  driver: AppDriver<unknown>;
  settings: unknown;
}

export class AppTrial extends Trial implements Stage {
  readonly id: string;
  readonly title: string;
  readonly trials = [this];
  readonly rounds = null;
  readonly system: SystemInfo;
  readonly estimate: AppEstimate;
  readonly #point: AppPoint;
  readonly #target: TargetInfo;
  readonly #runs: AppRun[] = [];
  #session: { run: () => Promise<AppRun>; controller: RunController } | null = null;
  #startedMs = 0;

  constructor(point: AppPoint, method: Method, system: SystemInfo, target: TargetInfo) {
    super(method);
    this.id = point.id;
    this.title = point.title;
    this.system = system;
    this.estimate = point.driver.estimate(point.settings);
    this.#point = point;
    this.#target = target;
  }

  get cost(): Cost {
    const { durationNs, bytesToWrite } = this.estimate;
    return { timeNs: durationNs ?? Infinity, bytesWritten: bytesToWrite ?? Infinity, writingNs: 0 };
  }

  async foresee(): Promise<null> {
    const { kind, path } = this.#target;
    try {
      if (kind !== 'dir')
        throw new IodynoError('TARGET_UNSUPPORTED', `It makes files, and ${path} is not a folder`, 'Give a folder');
      await requireWritable(path!);
      await this.#point.driver.check(this.#point.settings, path!);
    } catch (error) {
      if (!(error instanceof IodynoError)) throw error;
      this.setback = { status: 'skipped', error: error.message };
    }
    return null;
  }

  async hold(controller: RunController, work: () => Promise<void>): Promise<void> {
    // What a killed run left would otherwise count against the room that this one needs.
    if (this.#target.kind === 'dir') await removeAbandonedScratch(this.#target.path!);
    await this.foresee();
    if (this.setback || controller.stopSignal.aborted) return;
    const tearDowns: (() => unknown)[] = [];
    const context: AppContext = {
      directory: this.#target.path!,
      signal: controller.stopSignal,
      intervalNs: controller.intervalNs,
      ioTimeoutNs: controller.ioTimeoutNs,
      report: (progress) => this.#report(progress, controller),
      defer: (tearDown) => void tearDowns.push(tearDown),
    };
    try {
      const run = await this.#attempt(controller, () => this.#point.driver.open(this.#point.settings, context));
      this.#session = run && { run, controller };
      if (run) await work();
    } finally {
      await this.#tearDown(tearDowns);
    }
  }

  /** Block tests have a diagnostic for this. */
  findings(): Finding[] {
    if (this.#runs.length === 0 || !isInMemory(this.#target)) return [];
    const message = `${this.#target.path} is in memory, so the applications' figures are those of RAM and not of a disk.`;
    return [{ code: 'TARGET_IN_MEMORY', message, inferred: false, tests: [this.id] }];
  }

  /** One that throws does not keep the others from running. */
  async #tearDown(steps: (() => unknown)[]): Promise<void> {
    const step = steps.pop();
    if (!step) return;
    try {
      await step();
    } catch (error) {
      if (!(error instanceof IodynoError)) throw error;
      this.setback ??= { status: 'failed', error: error.message };
    } finally {
      await this.#tearDown(steps);
    }
  }

  async #attempt<T>(controller: RunController, work: () => Promise<T>): Promise<T | null> {
    this.#startedMs = performance.now();
    try {
      const value = await work();
      return controller.stopSignal.aborted ? null : value;
    } catch (error) {
      if (controller.stopSignal.aborted) return null;
      if (!(error instanceof IodynoError)) throw error;
      this.setback = { status: isRefusal(error) ? 'skipped' : 'failed', error: error.message };
      // The device may be hung, and every later test would hang on it too.
      if (error.code === 'IO_TIMEOUT') controller.stop();
      return null;
    }
  }

  #report(
    { phase, fraction, remainingNs, iops = 0, bytesPerSecond = 0 }: AppProgress,
    controller: RunController,
  ): void {
    const elapsedNs = Math.round((performance.now() - this.#startedMs) * 1e6);
    const done = Math.min(Math.max(fraction || 0, 0), 1);
    const wholeNs = [done > 0 ? elapsedNs / done : NaN, mean(this.takenNs), this.cost.timeNs].find(Number.isFinite);
    const leftNs = remainingNs ?? (wholeNs === undefined ? null : Math.max(wholeNs - elapsedNs, 0));
    controller.reportProgress({
      ...NO_PROGRESS,
      phase,
      fraction: done,
      elapsedNs,
      remainingNs: leftNs,
      iops,
      bytesPerSecond,
    });
  }

  protected async runOnce(isScored: boolean): Promise<number | null> {
    const run = await this.#attempt(this.#session!.controller, this.#session!.run);
    if (run && isScored) this.#runs.push(run);
    return run && (run.metrics[0]?.value ?? 0);
  }

  row(): ScorecardTest | null {
    const { id, title, setback, status, method } = this;
    const runs = this.#runs;
    if (!setback && runs.length === 0) return null;
    const measured = runs.flatMap((run) => run.metrics);
    const metrics = [...new Map(measured.map((one) => [one.name, one])).values()].map((metric) => {
      const samples = measured.filter(({ name }) => name === metric.name).map(({ value }) => value);
      return aggregateMetric(metric, samples, method.aggregate);
    });
    const operations: Record<string, Latency> = {};
    for (const [kind, latency] of runs.flatMap((run) => Object.entries(run.operations ?? {})))
      operations[kind] = operations[kind] ? addLatencies(operations[kind], latency) : latency;
    const facts: ScorecardTest['facts'] = Object.fromEntries(runs.flatMap((run) => Object.entries(run.facts ?? {})));
    const notes = [...new Set(runs.flatMap((run) => run.notes ?? []))];
    return {
      id,
      title,
      status,
      error: setback?.error ?? null,
      parameters: this.#point.parameters,
      metrics,
      results: [],
      ...(notes.length > 0 && { notes }),
      ...(Object.keys(operations).length > 0 && { operations }),
      ...(Object.keys(facts).length > 0 && { facts }),
    };
  }
}
