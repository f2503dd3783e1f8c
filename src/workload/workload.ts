import type { Distribution, Pattern, SyncMode, WeightedSize, Workload } from '../model/options.js';
import type { Settings } from '../model/result.js';
import { LIMITS } from '../model/limits.js';
import {
  flag,
  integer,
  invalid,
  isRecord,
  listOf,
  numberWhere,
  oneOf,
  optional,
  percentage,
  positive,
  type Read,
  type Reader,
  record,
  text,
  wordOr,
} from '../input/readers.js';
import { doesIo, ENGINES } from '../plan/engines.js';
import { readTarget } from './target.js';
import { amount, bandwidth, duration, size } from '../input/units.js';

export const PATTERNS = ['read', 'write', 'randread', 'randwrite', 'readwrite', 'randrw', 'trim', 'randtrim'] as const;

/** fio's names for our keys: flags on the command line, and suggestions elsewhere. */
export const FIO_NAMES: Readonly<Record<string, keyof Workload>> = {
  rw: 'pattern',
  bs: 'blockSize',
  iodepth: 'queueDepth',
  numjobs: 'jobs',
  ioengine: 'engine',
  runtime: 'duration',
};

const oneBlock = size(1, LIMITS.blockBytes);
const blockMix = listOf(record({ size: oneBlock, weight: positive }), LIMITS.blockSizesInMix);
const blockSize: Reader<number | WeightedSize<number>[]> = (value, key) =>
  Array.isArray(value) ? blockMix(value, key) : oneBlock(value, key);

const rateKeys = record({
  iops: optional(positive, null),
  bandwidth: optional(bandwidth, null),
  arrival: optional(oneOf(['even', 'poisson']), 'even' as const),
});
const rate: Reader<NonNullable<Settings['rate']>> = (value, key) => {
  const read = rateKeys(value, key);
  if (read.iops === null && read.bandwidth === null) throw invalid(key, value, 'Give iops, bandwidth or both');
  return read;
};

const thinkKeys = record({ duration: duration(1), every: optional(integer(1), 1) });
const thinkTime: Reader<NonNullable<Settings['thinkTime']>> = (value, key) => {
  const read = isRecord(value) ? thinkKeys(value, key) : { duration: duration(1)(value, key), every: 1 };
  return { durationNs: read.duration, every: read.every };
};

const syncCall = record({ call: oneOf(['fsync', 'fdatasync']), every: wordOr('end', integer(1)) });
const sync: Reader<SyncMode> = (value, key) =>
  isRecord(value) ? syncCall(value, key) : oneOf(['O_SYNC', 'O_DSYNC'])(value, key);

const skews = record({
  zipf: optional(
    numberWhere((theta) => theta > 0 && theta <= 100, 'above 0 and up to 100, such as 1.2'),
    null,
  ),
  pareto: optional(
    numberWhere((h) => h > 0 && h < 1, 'between 0 and 1, such as 0.2'),
    null,
  ),
});
const distribution: Reader<Distribution> = (value, key) => {
  if (!isRecord(value)) return oneOf(['permutation', 'uniform'])(value, key);
  const { zipf, pareto } = skews(value, key);
  if (zipf !== null && pareto === null) return { zipf };
  if (pareto !== null && zipf === null) return { pareto };
  throw invalid(key, value, 'Give either zipf or pareto');
};

const dataShape = record({ compressPercent: optional(percentage, 0), dedupePercent: optional(percentage, 0) });
const data: Reader<NonNullable<Settings['data']>> = (value, key) =>
  isRecord(value) ? dataShape(value, key) : oneOf(['random', 'zeros'])(value, key);

const tuningKeys = record({
  submitBatch: optional(wordOr('auto', integer(1, LIMITS.queueDepth)), 'auto' as const),
  fixedBuffers: optional(wordOr('auto', flag), 'auto' as const),
  sqPoll: optional(flag, false),
  ioPoll: optional(flag, false),
  forceAsync: optional(integer(0), 0),
});

// Null marks a default that depends on another key or on the target.
const KEYS = {
  name: optional(text, null),
  target: optional(readTarget, null),
  pattern: oneOf(PATTERNS),
  blockSize: optional(blockSize, null),
  queueDepth: optional(integer(1, LIMITS.queueDepth), 1),
  jobs: optional(integer(1, LIMITS.jobs), 1),
  engine: optional(oneOf(['auto', ...ENGINES]), 'auto' as const),
  direct: optional(flag, true),
  size: optional(amount(1), null),
  offset: optional(amount(0), 0),
  duration: optional(duration(1), null),
  bytes: optional(amount(1), null),
  ios: optional(integer(1), null),
  background: optional(flag, false),
  warmup: optional(duration(0), 0),
  layout: optional(oneOf(['written', 'allocated', 'none']), 'written' as const),
  sharing: optional(oneOf(['split', 'overlap']), 'split' as const),
  readPercent: optional(percentage, null),
  rate: optional(rate, null),
  thinkTime: optional(thinkTime, null),
  sync: optional(sync, null),
  distribution: optional(distribution, null),
  data: optional(data, null),
  verify: optional(flag, false),
  seed: optional(integer(0), null),
  cpus: optional(listOf(integer(0, 65_535), LIMITS.jobs), null),
  tuning: (value: unknown, key: string) => tuningKeys(value === undefined ? {} : value, key),
} satisfies Record<keyof Workload, Reader<unknown>>;

export const WORKLOAD_KEYS = Object.keys(KEYS) as (keyof Workload)[];

/** A workload that has been checked, with sizes in bytes and times in nanoseconds. */
export type WorkloadRequest = Read<typeof KEYS>;

export const readWorkload: Reader<WorkloadRequest> = record(KEYS, FIO_NAMES);

export const isRandom = (pattern: Pattern): boolean => pattern.startsWith('rand');
export const isMixed = (pattern: Pattern): boolean => pattern === 'readwrite' || pattern === 'randrw';

/** Each direction's share of the I/Os. */
export function directionShares({ pattern, readPercent }: Pick<WorkloadRequest, 'pattern' | 'readPercent'>): {
  read: number;
  write: number;
  trim: number;
} {
  if (pattern.endsWith('trim')) return { read: 0, write: 0, trim: 1 };
  const read = isMixed(pattern) ? (readPercent ?? 50) / 100 : pattern.endsWith('read') ? 1 : 0;
  return { read, write: 1 - read, trim: 0 };
}

export function changesData(workload: Pick<WorkloadRequest, 'pattern' | 'readPercent' | 'engine'>): boolean {
  return doesIo(workload.engine) && directionShares(workload).read < 1;
}
