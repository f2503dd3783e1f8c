/** Scrambles 32 bits, one to one. */
export function scramble(value: number): number {
  let x = Math.imul(value ^ (value >>> 16), 0x21f0aaad);
  x = Math.imul(x ^ (x >>> 15), 0x735a2d97);
  return x ^ (x >>> 15);
}

/** A job's random streams. Each is independent, so that enabling one feature does not change the others. */
export const STREAMS = { choices: 1, arrivals: 2, data: 3, offsets: 4 };

/** The sfc32 generator: JavaScript has no fast 64-bit arithmetic for the addon's. */
export class Random {
  readonly #state: Int32Array;
  readonly #one = new Int32Array(1);

  constructor(seed: number, stream: number) {
    this.#state = Int32Array.of(scramble(seed), scramble(seed / 2 ** 32), scramble(stream), 1);
    for (let i = 0; i < 12; i++) this.word();
  }

  fillWords(words: Int32Array, from: number, to: number): void {
    const state = this.#state;
    let a = state[0]!;
    let b = state[1]!;
    let c = state[2]!;
    let counter = state[3]!;
    for (let i = from; i < to; i++) {
      const word = (a + b + counter) | 0;
      counter = (counter + 1) | 0;
      a = b ^ (b >>> 9);
      b = (c + (c << 3)) | 0;
      c = (((c << 21) | (c >>> 11)) + word) | 0;
      words[i] = word;
    }
    state[0] = a;
    state[1] = b;
    state[2] = c;
    state[3] = counter;
  }

  word(): number {
    this.fillWords(this.#one, 0, 1);
    return this.#one[0]!;
  }

  /** From 0 up to 1, with 53 bits. */
  fraction(): number {
    return ((this.word() >>> 11) * 2 ** 32 + (this.word() >>> 0)) / 2 ** 53;
  }

  copyFrom(other: Random): void {
    this.#state.set(other.#state);
  }
}

/** Uniform in [0, 1) and repeatable for a seed: a counter, mixed by multiplies and shifts. */
export function seededRandom(seed: number): () => number {
  let counter = (seed ^ Math.floor(seed / 2 ** 32)) >>> 0;
  return () => {
    counter = (counter + 0x9e3779b9) >>> 0;
    let bits = Math.imul(counter ^ (counter >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  };
}

export function shuffled<T>(items: readonly T[], random: () => number): T[] {
  return items
    .map((item) => ({ item, position: random() }))
    .toSorted((a, b) => a.position - b.position)
    .map(({ item }) => item);
}
