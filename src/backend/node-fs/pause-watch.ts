import type { Pause } from '../operations.js';
import { startThread } from './threads.js';

export const PHASE = { waiting: 0, running: 1, ended: 2 };

export type PauseMessage = 'ready' | Pause;

const MAX_PAUSES = 1024;

/** Watches a run for pauses from a thread of its own, since a timer cannot tell one from a blocked event loop. */
export class PauseWatch {
  readonly pauses: Pause[] = [];
  readonly #phase = new Int32Array(new SharedArrayBuffer(4));
  #ended: Promise<void> = Promise.resolve();

  /** If the thread cannot start, the run goes on without it. Call `end` afterwards, whatever happens. */
  prepare(): Promise<void> {
    return new Promise((onReady) => {
      this.#ended = new Promise((onEnd) => {
        const exit = (): void => [onReady, onEnd].forEach((resolve) => resolve());
        const message = (one: PauseMessage): void => {
          if (one === 'ready') onReady();
          else if (this.pauses.length < MAX_PAUSES) this.pauses.push(one);
        };
        try {
          // A caller may be waiting for nothing else.
          startThread('pause-thread', { message, exit }, this.#phase).ref();
        } catch {
          exit();
        }
      });
    });
  }

  start(): void {
    this.#enter(PHASE.running);
  }

  /** Resolves once the thread has exited, and `pauses` is complete. */
  end(): Promise<void> {
    this.#enter(PHASE.ended);
    return this.#ended;
  }

  #enter(phase: number): void {
    Atomics.store(this.#phase, 0, phase);
    Atomics.notify(this.#phase, 0);
  }
}
