import { AbortError, type IodynoError, withResult } from '../contract/errors.js';
import type { Progress, Result } from '../contract/result.js';
import type { IntervalTally } from '../native/operations.js';
import type { Read } from '../workload/readers.js';
import type { SUPERVISION_KEYS } from '../workload/run-options.js';

/** Where a measurement waits for those on other hosts. */
export interface Meeting {
  /** How many intervals its result may have. */
  mostIntervals: number;
  /** Its threads and buffers are ready. It starts when this resolves. */
  arrive(): Promise<void>;
  /** When it really started, on the clock of `performance.now()`. */
  started(atMs: number): void;
}

/** The caller's side of something long: its signal, its listener, and the ways in which it can be told to end. */
export class Supervisor {
  readonly intervalNs: number;
  readonly ioTimeoutNs: number | null;
  /** Sees each workload's own intervals while it is measured, just before the progress event that adds them up. */
  onIntervals: ((intervals: readonly IntervalTally[], host?: string) => void) | null = null;
  /** Set on one host of many. */
  meeting: Meeting | null = null;
  /** Set over many hosts. It gives up on those that the others are waiting for, and gives the error of all that are lost. */
  lastCall: (() => IodynoError | null) | null = null;
  readonly #controller = new AbortController();
  readonly #signal: AbortSignal | null;
  readonly #listener: ((progress: Progress) => unknown) | null;
  #listenerError: { error: unknown } | null = null;

  constructor({ signal, interval, ioTimeout, onProgress }: Read<typeof SUPERVISION_KEYS>) {
    if (signal?.aborted) throw new AbortError(signal.reason);
    this.intervalNs = interval;
    this.ioTimeoutNs = ioTimeout;
    this.#signal = signal;
    this.#listener = onProgress;
    signal?.addEventListener('abort', this.stop);
  }

  /** Fires on a stop or an abort alike. */
  get halt(): AbortSignal {
    return this.#controller.signal;
  }

  readonly stop = (): void => this.#controller.abort();

  /** A listener that throws ends the run, rather than the host's process. */
  readonly report = (progress: Progress): void => {
    const fail = (error: unknown): void => {
      this.#listenerError ??= { error };
      this.stop();
    };
    try {
      const returned = this.#listenerError ? undefined : this.#listener?.(progress);
      if (returned instanceof Promise) returned.catch(fail);
    } catch (error) {
      fail(error);
    }
  };

  /** Runs `work`. An abort, or the listener's error, then takes the place of what it gave. */
  async oversee<T>(work: () => Promise<T>, resultIn?: (value: T) => Result): Promise<T> {
    let value: T | undefined;
    try {
      value = await work();
    } catch (error) {
      if (!this.#signal?.aborted && !this.#listenerError) throw error;
    } finally {
      this.#signal?.removeEventListener('abort', this.stop);
    }
    if (this.#listenerError) throw this.#listenerError.error;
    if (!this.#signal?.aborted) return value as T;
    const aborted = new AbortError(this.#signal.reason);
    throw value !== undefined && resultIn ? withResult(aborted, resultIn(value)) : aborted;
  }
}
