import type { Result } from '../model/result.js';
import { type RunController, RunStopped } from '../exec/run-controller.js';
import type { WorkloadRequest } from '../workload/workload.js';
import { type HostError, hostsFailed, throwIfRefused } from './failures.js';
import { ProgressMerger } from './progress.js';
import { type Calls, nowNs, type RemoteError, type WorkerReply } from './protocol.js';
import type { RemoteWorker } from './remote-worker.js';
import type { WorkerPool } from './worker-pool.js';

export interface HostRun extends WorkerReply<Result> {
  worker: RemoteWorker;
  /** On the coordinator's clock. Null if the host never started. */
  start: { atNs: number; errorNs: number } | null;
}

/** The hosts that still take part in a session, and the errors of those that were dropped. */
export class ActiveHosts {
  readonly errors: HostError[] = [];
  readonly #workers: Set<RemoteWorker>;
  readonly #pool: WorkerPool;
  readonly #controller: RunController;

  constructor(pool: WorkerPool, controller: RunController) {
    this.#workers = new Set(pool.workers);
    this.#pool = pool;
    this.#controller = controller;
  }

  get workers(): RemoteWorker[] {
    return [...this.#workers];
  }

  /** Includes dropped hosts. */
  get total(): number {
    return this.#workers.size + this.errors.length;
  }

  drop(worker: RemoteWorker, error: RemoteError): void {
    if (this.#workers.delete(worker)) this.errors.push({ host: worker.name, ...error });
  }

  throwIfAnyFailed(): void {
    if (this.errors.length > 0) throw hostsFailed(this.errors, this.total);
  }

  /** Drops each host on which the call fails, and returns the values of the others. Throws if there are none. */
  async call<Name extends keyof Calls>(
    name: Name,
    common: Calls[Name]['common'],
    perHost: (worker: RemoteWorker) => Calls[Name]['perHost'],
    workers: readonly RemoteWorker[] = this.workers,
  ): Promise<Map<RemoteWorker, Calls[Name]['returns']>> {
    this.#forwardProgress(workers, 0);
    const replies = await this.#pool.call(workers, name, common, perHost);
    const values = new Map<RemoteWorker, Calls[Name]['returns']>();
    for (const [i, { value, error }] of replies.entries()) {
      if (error) this.drop(workers[i]!, error);
      else if (value !== undefined) values.set(workers[i]!, value);
    }
    // The other hosts may see the same data, so one host's guard refuses the whole run.
    throwIfRefused(this.errors.filter(({ code }) => code === 'WOULD_DESTROY_DATA' || code === 'DEVICE_IN_USE'));
    if (this.#controller.stopSignal.aborted && (values.size === 0 || name !== 'ready')) throw new RunStopped();
    if (values.size === 0) this.throwIfAnyFailed();
    return values;
  }

  /** Waits until every host has set up its jobs, then starts them together. */
  async measure(requests: readonly WorkloadRequest[]): Promise<HostRun[]> {
    const { workers } = this;
    const arming = workers.map((worker) => worker.next('armed', 'reply'));
    const starting = workers.map((worker) => worker.next('started', 'reply'));
    this.#forwardProgress(workers, Math.min(...requests.map(({ warmup }) => warmup)));
    const replies = this.#pool.call(workers, 'measure', requests, () => null);
    const armed = await Promise.all(arming);
    await this.#pool.go(workers.filter((_, i) => armed[i]?.type === 'armed'));
    // Saved here because a worker reports its start time only when it finishes, after the clocks have drifted.
    const clocks = workers.map(({ clock }) => ({ offsetNs: clock.offsetNs, errorNs: clock.errorAt(nowNs()) }));
    const started = await Promise.all(starting);
    return (await replies).map(({ value, error }, i) => {
      const [message, { offsetNs, errorNs }] = [started[i], clocks[i]!];
      const start = message?.type === 'started' ? { atNs: message.workerNs - offsetNs, errorNs } : null;
      return { worker: workers[i]!, start, value, error };
    });
  }

  /** Merges and reports the workers' progress until their next replies. */
  #forwardProgress(workers: readonly RemoteWorker[], originNs: number): void {
    const names = workers.map(({ name }) => name);
    const merger = new ProgressMerger(names, this.#controller, originNs);
    for (const worker of workers) {
      worker.onProgress = (progress, intervals) => merger.add(worker.name, progress, intervals);
      void worker.next('reply').then(() => merger.finish(worker.name));
    }
  }
}
