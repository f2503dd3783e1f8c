// One job, from its turn to its end.
import { IodynoError } from '../../model/errors.js';
import type { RegionState, JobReport, Sample } from '../../backend/operations.js';
import { Timeline } from '../../analysis/timeline.js';
import { isStopError } from '../../exec/measure.js';
import { NativeRun } from '../../exec/native-run.js';
import { type SystemCounters, watchSystemCounters } from '../../exec/system-counters.js';
import type { CloneFigures, FioDiagnostic } from '../report/figures.js';
import type { SteadyState } from '../report/steady-state.js';
import type { Crew } from '../compile/crews.js';
import { saveState } from '../compile/verify-state.js';
import { preRead, unlinkFiles, type Yard } from './chores.js';
import { clockMs } from './clocks.js';
import { figuresOf, unstarted } from './clone-figures.js';
import { CloneWatch, intervalFor } from './clone-watch.js';
import { diagnoseCrew, examine } from './diagnostics.js';
import { explainJob, failureOfError } from './failures.js';
import { runCommand } from './shell-commands.js';
import { startLogs } from './window-logs.js';

export interface Stage extends Yard {
  /** For normal output, which says what is being done. */
  announce(line: string): void;
}

export class CrewRun {
  readonly crew: Crew;
  /** By clone. */
  readonly steadyStates: (SteadyState | undefined)[] = [];
  state: 'waiting' | 'preparing' | 'running' | 'done' = 'waiting';
  /** Another job ran meanwhile, whose I/O would pass for a stranger's. */
  hadCompany = false;
  readonly #stage: Stage;
  readonly #watches: CloneWatch[];
  readonly #intervalNs: number;
  readonly #timeline: Timeline;
  readonly #dismissal = new AbortController();
  #error: IodynoError | null;
  #run: NativeRun | null = null;
  #reports: JobReport[] | null = null;
  #before: RegionState | null = null;
  #surroundings: SystemCounters | null = null;
  #originMs = 0;

  constructor(crew: Crew, stage: Stage) {
    const { options } = crew.job;
    this.crew = crew;
    this.#stage = stage;
    this.#error = crew.refusal;
    this.#watches = crew.clones.map((clone) => new CloneWatch(clone, options));
    this.#intervalNs = intervalFor(options, crew.clones[0]?.logs ?? {});
    this.#timeline = new Timeline(this.#intervalNs);
  }

  /** Fires once it has been told to end, or not to begin. */
  get dismissal(): AbortSignal {
    return this.#dismissal.signal;
  }

  /** Ends it as if its time were up. */
  dismiss(): void {
    this.#dismissal.abort();
    if (this.state === 'running') this.#run?.windDown();
  }

  /** Does a step, unless the job has failed. A failure is the job's, and ends no other. */
  async attempt(step: () => unknown): Promise<void> {
    if (!this.#error) await this.#regardless(step);
  }

  async prepare(): Promise<void> {
    const { crew } = this;
    const { options } = crew.job;
    const { ground, controller } = this.#stage;
    if (this.dismissal.aborted || options.create_only) return;
    this.state = 'preparing';
    await this.attempt(async () => {
      for (const id of [options.job_start_clock_id, options.log_alternate_epoch_clock_id]) clockMs(id);
      for (const { logs } of crew.clones) startLogs(logs, options);
      await this.#exec('prerun');
      if (options.pre_read) await preRead(crew, this.#stage);
      this.#before = await examine(crew, ground);
      const specs = crew.clones.map(({ spec }) => spec);
      this.#run = await NativeRun.of(specs, { intervalNs: this.#intervalNs, ioTimeoutNs: null });
      await this.#run.prepare(ground.devices, controller.stopSignal);
    });
  }

  /** `onEnd` is called as soon as the I/O has ended, before the tidying up. */
  async go(onEnd: () => void): Promise<void> {
    const run = this.#run;
    if (run) {
      try {
        await this.#measure(run);
      } finally {
        this.#run = null;
        await run.drop();
      }
    }
    this.state = 'done';
    onEnd();
    if (run) await this.#regardless(() => this.#tidyUp());
    const { create_only, unlink } = this.crew.job.options;
    if (create_only && unlink) await this.attempt(() => unlinkFiles(this.crew));
  }

  /** What each clone has counted so far. */
  sample(): Sample | null {
    const sample = this.#run?.sample(false) ?? null;
    if (sample) this.#take(sample);
    return sample;
  }

  reports(): JobReport[] {
    const run = this.state === 'running' ? this.#run : null;
    return this.#reports ?? (run ? this.crew.clones.map((_, index) => run.report(index)) : []);
  }

  figures(): CloneFigures[] {
    const { job, clones } = this.crew;
    const reports = this.reports();
    return Array.from({ length: job.options.numjobs }, (_, i) => {
      const [report, watch] = [reports[i], this.#watches[i]];
      const figures = report && watch ? figuresOf(job, clones[i]!, report, watch, this.#originMs) : unstarted(job, i);
      const error = watch?.tooSlow ?? this.#error;
      const failure = report?.failure || !error ? figures.failure : failureOfError(error);
      return { ...figures, failure, steadyState: this.steadyStates[i]?.figures() ?? null };
    });
  }

  /** One for each clone that failed or, with `forgiven`, went on from an error. */
  errors(forgiven: boolean = false): IodynoError[] {
    const { job, clones, target } = this.crew;
    const specs = clones.map(({ spec }) => spec);
    return Array.from({ length: job.options.numjobs }, (_, i) => {
      const report = this.#reports?.[i];
      const failure = forgiven ? report?.details?.firstIgnoredError : report?.failure;
      if (report && failure) return explainJob(failure, specs[i]!, specs, report, target);
      return forgiven ? null : (this.#watches[i]?.tooSlow ?? this.#error);
    }).filter((error) => error !== null);
  }

  diagnose(): Promise<FioDiagnostic[]> {
    const evidence = this.#surroundings && {
      ...this.#surroundings,
      ...(this.hadCompany && { diskTraffic: new Map() }),
      timeline: this.#timeline,
      reports: this.#reports ?? [],
      before: this.#before,
    };
    return this.#error ? Promise.resolve([]) : diagnoseCrew(this.crew, this.#stage.ground, evidence);
  }

  async #regardless(step: () => unknown): Promise<void> {
    try {
      await step();
    } catch (error) {
      this.#fail(error);
    }
  }

  #fail(error: unknown): void {
    if (error instanceof IodynoError) this.#error ??= error;
    else if (!isStopError(error)) throw error;
  }

  async #measure(run: NativeRun): Promise<void> {
    const { options } = this.crew.job;
    const surroundingsSince = watchSystemCounters(this.#stage.ground.host, [this.crew.target]);
    this.#originMs = clockMs(options.job_start_clock_id);
    const epochMs = clockMs(options.log_alternate_epoch_clock_id) + options.ramp_time / 1e6;
    for (const { logs } of this.#watches) logs.epochMs = options.log_alternate_epoch ? epochMs : 0;
    this.state = 'running';
    if (this.dismissal.aborted) run.windDown();
    await run.go(options.ramp_time, (sample) => this.#take(sample));
    this.#surroundings = surroundingsSince();
    this.#gather(run.sample(true));
    this.#reports = await run.reports();
  }

  #gather(sample: Sample | null): void {
    for (const interval of sample?.intervals ?? []) {
      this.#watches[interval.series]!.add(interval);
      if (interval.part === 'total') this.#timeline.add({ ...interval, series: 0 });
    }
  }

  #take(sample: Sample): void {
    this.#gather(sample);
    try {
      for (const watch of this.#watches) watch.catchUp(sample.elapsedNs - this.crew.job.options.ramp_time);
    } catch (error) {
      this.#fail(error);
    }
    if (this.#error || this.#watches.some(({ tooSlow }) => tooSlow)) this.dismiss();
  }

  async #tidyUp(): Promise<void> {
    const { job, clones, firstIndex } = this.crew;
    for (const [i, { statePath }] of clones.entries()) {
      const { window, details } = this.#reports![i]!;
      if (!window) continue;
      this.#watches[i]!.finish(window.endNs - job.options.ramp_time);
      if (statePath) saveState(statePath, job.name, firstIndex + i, job.options.iodepth, details!.writes);
    }
    if (job.options.unlink) unlinkFiles(this.crew);
    await this.#exec('postrun');
  }

  async #exec(when: 'prerun' | 'postrun'): Promise<void> {
    const { job, clones } = this.crew;
    const command = job.options[`exec_${when}`];
    const { stopSignal: halt } = this.#stage.controller;
    if (command === null) return;
    const path = `${job.name}.${when}.txt`;
    for (const _ of clones) {
      if (halt.aborted) return;
      this.#stage.announce(`${job.name} : Saving output of ${when} in ${path}`);
      await runCommand(command, `exec_${when}`, path, halt);
    }
  }
}
