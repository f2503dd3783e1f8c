// Where a job's I/Os go, and how long they are.
import type { WeightedSize } from '../../model/options.js';
import type { JobSpec, Range } from '../../plan/job-spec.js';
import type { Lane, Passes, Popularity } from '../../plan/script.js';
import { isMixed, isRandom } from '../parse/modes.js';
import type { FioOptions, Skew } from '../parse/types.js';
import { ENDLESS } from './regions.js';
import { byName, weightsOf } from './traits.js';

type Index = 0 | 1 | 2;

const UNIFORM: Popularity = { kind: 'uniform' };

function skewed({ type, parameter, center }: Skew): Popularity {
  if (type !== 'normal') return { kind: type, skew: parameter, centre: center };
  // With no deviation given, nearly all draws still fall within the region.
  return { kind: type, skew: parameter === 0 ? 1 / 6 : parameter / 100, centre: center };
}

function popularityOf({ random_distribution: distribution }: FioOptions, index: Index): Popularity {
  if (distribution.type === 'random') return UNIFORM;
  if (!('zones' in distribution)) return skewed(distribution);
  const isAbsolute = distribution.type === 'zoned_abs';
  const zones = distribution.zones[index]?.map(({ accessPercent, extent }) => ({
    weight: accessPercent / 100,
    share: isAbsolute ? 0 : extent / 100,
    bytes: isAbsolute ? extent : 0,
  }));
  return zones ? { kind: 'zoned', zones } : UNIFORM;
}

function blockSizesOf(options: FioOptions, index: Index): WeightedSize<number>[] {
  const { min, max } = options.bsrange[index];
  const split = options.bssplit?.[index];
  if (!split) return [...new Set([min, max])].map((size) => ({ size, weight: 1 }));
  const rounded = (bytes: number): number => (options.bs_unaligned ? bytes : bytes - (bytes % min));
  return split.map(({ bytes, percent }) => ({ size: rounded(bytes), weight: percent }));
}

export function directionsOf(options: FioOptions): JobSpec['directions'] {
  return byName(weightsOf(options), (weight, index) =>
    weight > 0 || (options.bs_is_seq_rand && index < 2)
      ? { weight, blockSizes: blockSizesOf(options, index), iops: null, bytesPerSecond: null }
      : null,
  );
}

function laneOf(options: FioOptions, index: Index): Lane {
  const { min } = options.bsrange[index];
  return {
    sizeStep: options.bssplit?.[index] ? 0 : options.bs_unaligned ? 1 : min,
    alignment: options.ba[index],
    randomShare: isRandom(options) ? options.percentage_random[index] / 100 : 0,
    bytesPerSecond: options.rate[index] || options.rate_iops[index] * min,
    popularity: popularityOf(options, index),
  };
}

function visitsOnce(options: FioOptions): boolean {
  const weights = weightsOf(options);
  const isOnBlocks = options.ba.every((step, i) => weights[i] === 0 || step === options.bsrange[i]!.min);
  const keepsTrack = options.random_generator === 'lfsr' || !options.norandommap;
  return options.random_distribution.type === 'random' && isOnBlocks && keepsTrack;
}

/** One sequential pass, with everything else off. */
export function plainPasses(): Passes {
  const lane = { sizeStep: 0, alignment: 1, randomShare: 0, bytesPerSecond: 0, popularity: UNIFORM };
  return {
    lanes: { read: lane, write: lane, trim: lane },
    loops: 1,
    bytes: null,
    ios: null,
    repeatsToAmount: false,
    wraps: false,
    sameEachPass: true,
    visitsOnce: true,
    trimsFirst: false,
    sizesByOrder: false,
    shrinksLast: false,
    skip: 0,
    run: 1,
    runStays: false,
    zoneSize: 0,
    zoneRange: 0,
    zoneSkip: 0,
    filesInTurn: true,
    filePopularity: UNIFORM,
    fileRun: ENDLESS,
    fsyncEvery: 0,
    fdatasyncEvery: 0,
    syncRangeEvery: 0,
  };
}

function fileTurnsOf({ file_service_type: service }: FioOptions): Partial<Passes> {
  if (!('ios' in service)) return { filesInTurn: false, filePopularity: skewed(service), fileRun: 1 };
  return service.type === 'sequential' ? {} : { filesInTurn: service.type === 'roundrobin', fileRun: service.ios };
}

export function passesOf(options: FioOptions, regions: readonly Range[], amount: number): Passes {
  const timed = options.time_based;
  // verify_only reads at the end of a pass, so its passes have to end, and each has to be the one that was written.
  const isEndless = timed && !options.verify_only;
  const isSingle = regions.length === 1;
  const isPastTheEnd = isMixed(options) && !isRandom(options) && amount > regions[0]!.size;
  const zoneSize = options.zonemode === 'strided' ? options.zonesize || options.zonerange : 0;
  return {
    ...plainPasses(),
    ...fileTurnsOf(options),
    lanes: byName(options.ba, (_, index) => laneOf(options, index)),
    loops: timed ? null : Math.max(options.loops, 1),
    bytes: timed ? null : amount,
    ios: timed ? null : options.number_ios || null,
    repeatsToAmount: options.io_size !== null,
    wraps: isSingle && (isEndless || isPastTheEnd),
    sameEachPass: !isEndless && (options.randrepeat || options.randseed !== null),
    visitsOnce: visitsOnce(options),
    trimsFirst: options.rw.mode.endsWith('trimwrite'),
    sizesByOrder: options.bs_is_seq_rand,
    skip: options.rw.skipBytes,
    run: options.rw.runLength,
    runStays: options.rw_sequencer === 'identical',
    zoneSize,
    zoneRange: options.zonerange || zoneSize,
    zoneSkip: options.zoneskip,
    fsyncEvery: options.fsync,
    fdatasyncEvery: options.fdatasync,
    syncRangeEvery: options.sync_file_range?.every ?? 0,
  };
}

/** Whether one pass can write a byte twice. */
export function mayOverlap(passes: Passes): boolean {
  const { randomShare } = passes.lanes.write;
  const jumps = randomShare > 0 && (randomShare < 1 || !passes.visitsOnce || passes.run > 1 || passes.sizesByOrder);
  return jumps || passes.wraps || passes.skip !== 0 || passes.zoneSize > 0 || passes.filePopularity.kind !== 'uniform';
}
