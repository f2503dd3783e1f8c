import { EventEmitter } from 'node:events';
import type { IodynoError } from '../model/errors.js';
import type { Monitor, MonitorSnapshot } from '../model/monitor.js';
import { onAbort } from '../util/abort.js';
import { warn } from '../util/warn.js';
import { formatMetrics } from './metrics.js';
import type { readMonitorOptions } from './options.js';
import { needsIntervention, Prober } from './prober.js';
import { withTarget } from './probes.js';
import { type Emit, MonitorState } from './state.js';

/** The object that `monitor()` returns. */
export class RunningMonitor extends EventEmitter implements Monitor {
  readonly #state: MonitorState;
  readonly #prober: Prober;
  readonly #closed: Promise<void>;
  /** The only thing of a monitor's that keeps the process alive. */
  readonly #keepAlive: NodeJS.Timeout;
  #hasWarned = false;

  constructor({ target, workload, stallAfter, window, signal }: ReturnType<typeof readMonitorOptions>) {
    super();
    const probes = withTarget(workload, target);
    this.#state = new MonitorState(probes, window, this.#deliver);
    const prober = (this.#prober = new Prober(probes, this.#state, stallAfter));
    this.#keepAlive = setInterval(() => {}, 2 ** 30);
    if (signal?.aborted) prober.stop();
    const stopListening = signal && onAbort(signal, () => prober.stop());
    this.#closed = prober
      .run()
      .catch(warn)
      .finally(() => {
        prober.stop();
        stopListening?.();
        clearInterval(this.#keepAlive);
        this.#deliver('close', undefined);
      });
  }

  snapshot(): MonitorSnapshot {
    return this.#state.snapshot('window');
  }

  metrics(): string {
    return formatMetrics(this.#state);
  }

  unref(): this {
    this.#keepAlive.unref();
    return this;
  }

  ref(): this {
    this.#keepAlive.ref();
    return this;
  }

  async stop(): Promise<MonitorSnapshot> {
    // The caller may be waiting for nothing else.
    this.ref();
    this.#prober.stop();
    await this.#closed;
    return this.#state.snapshot('all');
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.stop();
  }

  /** Unlike `emit`, it never throws: a probe in the background must not end its host. */
  readonly #deliver: Emit = (event, value) => {
    const listeners = this.rawListeners(event);
    if (event === 'error' && listeners.length === 0) this.#warnOfUnheard(value as IodynoError);
    for (const listener of listeners) {
      try {
        Promise.resolve(listener.call(this, value)).catch(warn);
      } catch (error) {
        warn(error);
      }
    }
  };

  #warnOfUnheard(error: IodynoError): void {
    if (this.#hasWarned || !needsIntervention(error)) return;
    this.#hasWarned = true;
    warn(error);
  }
}
