import { LauncherProcess } from './launchers/launcher-process.js';
import type { Launch, LauncherEvents } from './launchers/launcher.js';
import type { CoordinatorMessage } from './protocol.js';
import { OutputTail, RemoteWorker } from './remote-worker.js';
import { encode } from './wire.js';

/** One launcher process (ssh or srun), and the workers that read its standard input. */
export class Connection {
  readonly #workers = new Map<string, RemoteWorker>();
  readonly #process: LauncherProcess;
  readonly #output = new OutputTail();
  readonly #ended: Promise<void>;
  #onHostsKnown = (): void => {};
  readonly #hostsKnown = new Promise<void>((resolve) => (this.#onHostsKnown = resolve));
  readonly #unreachableRemedy: string;
  readonly #onLost: (worker: RemoteWorker) => void;
  #isAbandoned = false;
  #onAbandoned = (): void => {};
  readonly #abandoned = new Promise<void>((resolve) => (this.#onAbandoned = resolve));
  /** The launch that replaces this one, if this one was abandoned. */
  retry: Launch | null = null;
  /** How the process ended, if it ended before it named any host. */
  launchFailure: string | null = null;

  constructor(launch: Launch, unreachableRemedy: string, onLost: (worker: RemoteWorker) => void) {
    this.#unreachableRemedy = unreachableRemedy;
    this.#onLost = onLost;
    this.#process = new LauncherProcess(launch, launch.attach(this.#events));
    this.#ended = this.#watchExit();
  }

  /** Includes lost workers. */
  get workers(): RemoteWorker[] {
    return [...this.#workers.values()];
  }

  get isConnected(): boolean {
    return this.workers.some((worker) => worker.isConnected);
  }

  /** Resolves when every worker has sent `hello` or is lost. No timeout: a scheduler's queue can take hours. */
  async waitForWorkers(): Promise<void> {
    await Promise.race([this.#hostsKnown, this.#ended]);
    await Promise.race([Promise.all(this.workers.map(({ handshake }) => handshake)), this.#abandoned]);
    if (this.#isAbandoned) await this.close();
  }

  send(message: CoordinatorMessage): void {
    this.#process.write(encode(message));
  }

  /** srun forwards no input until every task has started, so until then a started worker cannot answer a ping. */
  tick(periodNs: number, timeoutNs: number): void {
    const starting = this.workers.filter((worker) => worker.isStarting);
    for (const worker of starting.length > 0 ? starting : this.workers) worker.tick(periodNs, timeoutNs);
  }

  close(): Promise<void> {
    return this.#process.close(this.isConnected);
  }

  async #watchExit(): Promise<void> {
    const reason = await this.#process.ended;
    if (this.#workers.size === 0) this.launchFailure = reason + this.#output.format();
    for (const worker of this.workers) worker.markEnded(reason, this.#output);
  }

  /** A lost worker may still be running, and its I/O would distort the results of the others. */
  #shutDown(worker: RemoteWorker): void {
    this.#onLost(worker);
    if (worker.id !== null) this.send({ type: 'exit', byWorker: { [worker.id]: null } });
    if (this.workers.every(({ lostError }) => lostError)) void this.close();
  }

  #addWorker(name: string): RemoteWorker {
    const worker: RemoteWorker =
      this.#workers.get(name) ?? new RemoteWorker(name, this.#unreachableRemedy, () => this.#shutDown(worker));
    this.#workers.set(name, worker);
    return worker;
  }

  readonly #events: LauncherEvents = {
    onHosts: (hosts) => {
      if (!this.#isAbandoned) for (const name of hosts) this.#addWorker(name);
      this.#onHostsKnown();
    },
    onLine: (host, line) => (host === null ? this.#output.add(line) : this.#workers.get(host)?.receive(line)),
    // The worker's last output may still be arriving on another stream.
    onWorkerExit: (host, reason) => void setTimeout(() => this.#workers.get(host)?.markEnded(reason), 100).unref(),
    onCancelCommand: (argv) => this.#process.setCancelCommand(argv),
    onUnreachable: (retry, reasons) => {
      this.#isAbandoned = true;
      this.retry = retry;
      this.#workers.clear();
      for (const [name, reason] of reasons) this.#addWorker(name).markEnded(reason);
      this.#onHostsKnown();
      this.#onAbandoned();
    },
  };
}
