import { Random } from '../../backend/node-fs/random.js';

/** Chance for the generated loads. The seed is fixed, so that every machine plays the same load. */
export class Dice {
  readonly #random = new Random(1, 1);

  /** From 0 to `limit - 1`. */
  below(limit: number): number {
    return Math.floor(this.#random.fraction() * limit);
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)]!;
  }

  /** Takes an item out, at random. */
  draw<T>(items: T[]): T {
    const at = this.below(items.length);
    const item = items[at]!;
    items[at] = items.at(-1)!;
    items.pop();
    return item;
  }
}

/** So many of each item. */
export function deckOf<T>(counts: readonly (readonly [count: number, item: T])[]): T[] {
  return ([] as T[]).concat(...counts.map(([count, item]) => Array.from<T>({ length: count }).fill(item)));
}
