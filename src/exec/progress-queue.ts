import type { Progress } from '../model/result.js';
import { LIMITS } from '../model/limits.js';

/** Events for a reader who may be slow, or absent. Memory stays flat: past the limit, the oldest are dropped. */
export class ProgressQueue {
  readonly #events: Progress[] = [];
  readonly #waiting: (() => void)[] = [];
  #hasEnded = false;

  push(event: Progress): void {
    if (this.#events.push(event) > LIMITS.intervals) this.#events.shift();
    this.#wake();
  }

  readonly end = (): void => {
    this.#hasEnded = true;
    this.#wake();
  };

  async *drain(): AsyncGenerator<Progress> {
    while (this.#events.length > 0 || !this.#hasEnded) {
      const event = this.#events.shift();
      if (event) yield event;
      else await new Promise<void>((resolve) => this.#waiting.push(resolve));
    }
  }

  #wake(): void {
    for (const resolve of this.#waiting.splice(0)) resolve();
  }
}
