import { Random } from '../../util/random.js';

/** Random choices for the generated loads. The seed is fixed, so that every machine runs the same load. */
export class Rng {
  readonly #random = new Random(1, 1);

  /** From 0 to `limit - 1`. */
  below(limit: number): number {
    return Math.floor(this.#random.fraction() * limit);
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)]!;
  }

  /** Removes a random item, and returns it. */
  draw<T>(items: T[]): T {
    const at = this.below(items.length);
    const item = items[at]!;
    items[at] = items.at(-1)!;
    items.pop();
    return item;
  }
}

/** Each item, repeated `count` times. */
export function weightedList<T>(counts: readonly (readonly [count: number, item: T])[]): T[] {
  return ([] as T[]).concat(...counts.map(([count, item]) => Array.from<T>({ length: count }).fill(item)));
}
