import type { DirectionSpec, OrderSpec } from '../../plan/access-spec.js';
import type { JobSpec, Range } from '../../plan/job-spec.js';
import { Random, scramble, STREAMS } from '../../util/random.js';

/** A keyed shuffle of 0..count-1 in constant memory: a Feistel network, whose halves fit 32-bit arithmetic. */
export class Permutation {
  readonly #count: number;
  readonly #side: number;
  readonly #keys = new Int32Array(4);

  constructor(count: number, keys: Random) {
    this.#count = count;
    this.#side = Math.ceil(Math.sqrt(count));
    this.rekey(keys);
  }

  rekey(keys: Random): void {
    keys.fillWords(this.#keys, 0, this.#keys.length);
  }

  /** Values past the end are shuffled again until they fall inside. */
  at(position: number): number {
    const side = this.#side;
    let high = Math.floor(position / side);
    let low = position - high * side;
    do {
      for (let round = 0; round < 4; round++) {
        const mixed = (high + (scramble(low ^ this.#keys[round]!) >>> 2)) % side;
        high = low;
        low = mixed;
      }
    } while (high * side + low >= this.#count);
    return high * side + low;
  }
}

/** Ranks from 0, the most popular, by rejection-inversion as in native/sources/distribution.h. */
function zipf(count: number, theta: number, random: Random): () => number {
  const rise = 1 - theta;
  const area = (x: number): number => (rise === 0 ? Math.log(x) : Math.expm1(rise * Math.log(x)) / rise);
  const inverse = (y: number): number => Math.exp(rise === 0 ? y : Math.log1p(Math.max(-1, y * rise)) / rise);
  const [low, high] = [area(1.5) - 1, area(count + 0.5)];
  return () => {
    for (;;) {
      const point = low + random.fraction() * (high - low);
      const rank = Math.min(Math.max(Math.round(inverse(point)), 1), count);
      if (point >= area(rank + 0.5) - rank ** -theta) return rank - 1;
    }
  };
}

function pareto(count: number, share: number, random: Random): () => number {
  const power = Math.log(share) / Math.log1p(-share);
  return () => Math.min(count - 1, Math.floor((1 - random.fraction()) ** power * count));
}

function createUnitSampler(
  count: number,
  { distribution }: DirectionSpec,
  order: OrderSpec,
  random: Random,
): () => number {
  const { kind, skew = 0 } = distribution ?? {};
  if (kind === 'zipf' || kind === 'pareto') {
    // This scatters the popular ranks over the region, in the same way for every job.
    const positions = new Permutation(count, new Random(order.hotSeed ?? 0, 0));
    const rank = (kind === 'zipf' ? zipf : pareto)(count, skew, random);
    return () => positions.at(rank());
  }
  if (!order.withoutReplacement) return () => Math.floor(random.fraction() * count);
  const pass = new Permutation(count, random);
  let position = 0;
  return () => {
    if (position === count) {
      position = 0;
      pass.rekey(random);
    }
    return pass.at(position++);
  };
}

export type NextOffset = (isWrite: boolean, length: number) => number;

/** Offsets are multiples of `unit`, the job's smallest block, from the region's start. */
export function createOffsets({ offset, size }: Range, index: number, unit: number, spec: JobSpec): NextOffset {
  // A workload's directions all have the same order.
  const direction = (spec.directions.read ?? spec.directions.write)!;
  if (!direction.randomShare) {
    const cursors = new Float64Array(2);
    return (isWrite, length) => {
      const cursor = cursors[Number(isWrite)]!;
      const at = cursor + length > size ? 0 : cursor;
      cursors[Number(isWrite)] = at + length;
      return offset + at;
    };
  }
  const nextUnit = createUnitSampler(
    Math.floor(size / unit),
    direction,
    spec.order ?? {},
    new Random(spec.seed, STREAMS.offsets + index),
  );
  return (_, length) => offset + Math.min(nextUnit(), Math.floor((size - length) / unit)) * unit;
}
