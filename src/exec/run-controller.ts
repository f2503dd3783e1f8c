import { AbortError, type IodynoError, withResult } from '../model/errors.js';
import type { Progress, Result } from '../model/result.js';
import type { IntervalSummary } from '../backend/operations.js';
import type { Read } from '../input/readers.js';
import type { CONTROL_KEYS } from '../workload/run-options.js';

/** Where a measurement waits for those on other hosts. */
export interface StartBarrier {
  /** How many intervals its result may have. */
  maxIntervals: number;
  /** Its threads and buffers are ready. It starts when this resolves. */
  wait(): Promise<void>;
  /** When it really started, on the clock of `performance.now()`. */
  started(atMs: number): void;
}

/** The caller's side of something long: its signal, its listener, and the ways in which it can be told to end. */
export class RunController {
  readonly intervalNs: number;
  readonly ioTimeoutNs: number | null;
  /** Sees each workload's own intervals while it is measured, just before the progress event that adds them up. */
  onIntervals: ((intervals: readonly IntervalSummary[], host?: string) => void) | null = null;
  /** Set on one host of many. */
  barrier: StartBarrier | null = null;
  /** Set over many hosts. It gives up on those that the others are waiting for, and gives the error of all that are lost. */
  abandonStragglers: (() => IodynoError | null) | null = null;
  readonly #stopper = new AbortController();
  readonly #signal: AbortSignal | null;
  readonly #listener: ((progress: Progress) => unknown) | null;
  #listenerError: { error: unknown } | null = null;

  constructor({ signal, interval, ioTimeout, onProgress }: Read<typeof CONTROL_KEYS>) {
    if (signal?.aborted) throw new AbortError(signal.reason);
    this.intervalNs = interval;
    this.ioTimeoutNs = ioTimeout;
    this.#signal = signal;
    this.#listener = onProgress;
    signal?.addEventListener('abort', this.stop);
  }

  /** Fires on a stop or an abort alike. */
  get stopSignal(): AbortSignal {
    return this.#stopper.signal;
  }

  readonly stop = (): void => this.#stopper.abort();

  /** A listener that throws ends the run, rather than the host's process. */
  readonly reportProgress = (progress: Progress): void => {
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
  async run<T>(work: () => Promise<T>, resultIn?: (value: T) => Result): Promise<T> {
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
