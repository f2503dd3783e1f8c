import { mapYielding } from '../util/event-loop.js';
import { timerMs } from '../util/timers.js';
import { type BackendClient, backendFor } from '../backend/client.js';
import type { Handle, SyncOperations, JobReport, Sample } from '../backend/operations.js';
import type { JobSpec } from '../plan/job-spec.js';

const SHORTEST_POLL_NS = 20e6;

type Timing = Parameters<SyncOperations['createRun']>[0];

/** Jobs that start together, each on a thread of its own. It is prepared, then goes, and is dropped whatever happens. */
export class NativeRun {
  readonly #operations: BackendClient;
  readonly #jobs: readonly JobSpec[];
  readonly #intervalNs: number;
  readonly #run: number;

  private constructor(operations: BackendClient, jobs: readonly JobSpec[], timing: Timing) {
    this.#operations = operations;
    this.#jobs = jobs;
    this.#intervalNs = timing.intervalNs;
    this.#run = operations.callSync('createRun', timing);
  }

  static async of(jobs: readonly JobSpec[], timing: Timing): Promise<NativeRun> {
    return new NativeRun(await backendFor(jobs[0]?.engine), jobs, timing);
  }

  /** `files` is what the regions' indexes mean. From here until it is dropped, `halt` stops the run. */
  async prepare(files: readonly Handle[], halt: AbortSignal): Promise<void> {
    const run = this.#run;
    await mapYielding(this.#jobs, (job) => {
      const regions = job.regions.map((region) => ({ ...region, file: files[region.file ?? -1]?.file ?? null }));
      const paths = job.regions.map(({ file }) => files[file ?? -1]?.path ?? null);
      return this.#operations.callSync('addJob', { run, job: { ...job, regions }, paths });
    });
    if (halt.aborted) this.stop();
    halt.addEventListener('abort', this.stop);
    this.#forgetHalt = (): void => halt.removeEventListener('abort', this.stop);
    await this.#operations.callAsync('prepareRun', { run });
  }

  /** Resolves once the jobs have ended. `take` gets a sample just after each interval, when the jobs have closed it. */
  go(originNs: number, take: (sample: Sample) => void): Promise<{ usesCpuCounter: boolean }> {
    const periodNs = this.#intervalNs * Math.ceil(SHORTEST_POLL_NS / this.#intervalNs);
    const lagNs = Math.min(periodNs / 10, 10e6);
    let timer: NodeJS.Timeout;
    const schedule = (elapsedNs: number): void => {
      const intoPeriodNs = (((elapsedNs - originNs) % periodNs) + periodNs) % periodNs;
      timer = setTimeout(poll, timerMs(periodNs - intoPeriodNs + lagNs));
    };
    const poll = (): void => {
      const sample = this.sample(false);
      if (sample) take(sample);
      schedule(sample?.elapsedNs ?? 0);
    };
    schedule(0);
    return this.#operations.callAsync('startRun', { run: this.#run }).finally(() => clearTimeout(timer));
  }

  /** Null until it has started. Each interval is in one sample only. */
  sample(last: boolean): Sample | null {
    return this.#operations.callSync('pollRun', { run: this.#run, last });
  }

  /** So far, if the job is still running. */
  report(index: number): JobReport {
    return this.#operations.callSync('reportJob', { run: this.#run, index });
  }

  reports(): Promise<JobReport[]> {
    return mapYielding(this.#jobs, (_, index) => this.report(index));
  }

  readonly stop = (): void => void this.#operations.callSync('stopRun', { run: this.#run });

  /** Ends the jobs in the background as if their time were up. */
  windDown(): void {
    this.#operations.callSync('stopRun', { run: this.#run, backgroundOnly: true });
  }

  async drop(): Promise<void> {
    this.#forgetHalt?.();
    await this.#operations.callAsync('dropRun', { run: this.#run });
  }

  #forgetHalt: (() => void) | undefined;
}
