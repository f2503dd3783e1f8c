// The block sizes and the rate of each direction of a workload.
import type { WeightedSize } from '../model/options.js';
import { type Direction, DIRECTIONS, type DirectionSettings, type Settings } from '../model/result.js';
import { listBlockSizes } from '../plan/region.js';
import { directionShares } from './workload.js';

const ownSettings = (settings: Settings, direction: Direction): DirectionSettings | undefined =>
  direction === 'trim' ? undefined : settings[`${direction}s`];

/** Each direction then keeps its own schedule, and the rates take precedence over `readPercent`. */
export const hasRatesByDirection = ({ reads, writes }: Settings): boolean => Boolean(reads?.rate ?? writes?.rate);

export const directionBlockSizes = (settings: Settings, direction: Direction): WeightedSize<number>[] =>
  listBlockSizes({ blockSize: ownSettings(settings, direction)?.blockSize ?? settings.blockSize });

/** The options that give the block sizes in use, such as `reads.blockSize`, each with its sizes. */
export function listBlockSizeOptions(settings: Settings): { key: string; sizes: number[] }[] {
  const shares = directionShares(settings);
  return DIRECTIONS.filter((direction) => shares[direction] > 0).map((direction) => ({
    key: ownSettings(settings, direction)?.blockSize ? `${direction}s.blockSize` : 'blockSize',
    sizes: directionBlockSizes(settings, direction).map(({ size }) => size),
  }));
}

/** The direction's own rate, or else its share of the workload's. In total over the jobs. */
export function directionRate(settings: Settings, direction: Direction): Settings['rate'] {
  const { rate } = settings;
  const share = directionShares(settings)[direction];
  const shared = rate && {
    ...rate,
    iops: rate.iops && rate.iops * share,
    bandwidth: rate.bandwidth && rate.bandwidth * share,
  };
  return ownSettings(settings, direction)?.rate ?? shared;
}
