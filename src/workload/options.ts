// One row for each workload option. Validation, defaults, flags, --help, file keys, settings and reports all read it.
import { action, anyOf, option } from '../model/remedy.js';
import {
  flag,
  integer,
  invalid,
  isRecord,
  listOf,
  numberWhere,
  oneOf,
  percentage,
  positive,
  type Reader,
  text,
  wordOr,
} from '../input/readers.js';
import { amount, bandwidth, duration, size } from '../input/units.js';
import { LIMITS } from '../model/limits.js';
import type { Distribution, SyncMode, Tuning, Workload } from '../model/options.js';
import type { Settings } from '../model/result.js';
import { doesIo, ENGINES } from '../plan/engines.js';
import { DEFAULT_SCRATCH_BYTES, listBlockSizes } from '../plan/region.js';
import { count, formatNumber, size as formatSize, plural, time } from '../util/format.js';
import { type OptionRow, type OptionTable, readFields } from './option-row.js';
import { readTarget } from './target.js';

const PATTERNS = ['read', 'write', 'randread', 'randwrite', 'readwrite', 'randrw', 'trim', 'randtrim'] as const;

// Defaults that depend on other options. settings.ts applies them.
export const DEFAULT_BLOCK_BYTES = { random: 4096, sequential: 2 ** 20 } as const;
export const DEFAULT_DURATION_NS: number = 5e9;

/** A time as a test's parameter. Null for no time. */
export const inSeconds = (ns: number | null): string | null => (ns ? `${ns / 1e9}s` : null);

/** Such as `4096`, or `4096/70:65536/30` for a mix. */
export const blockSizeParameter = ({ blockSize }: Pick<Settings, 'blockSize'>): number | string =>
  typeof blockSize === 'number' ? blockSize : blockSize.map((one) => `${one.size}/${one.weight}`).join(':');

const BLOCK_MIX = {
  size: { read: size(1, LIMITS.blockBytes), required: true },
  weight: { read: positive, required: true },
} as const satisfies OptionTable;

const readBlockSize: Reader<Settings['blockSize']> = (value, key) =>
  Array.isArray(value)
    ? listOf(readFields(BLOCK_MIX), LIMITS.blockSizesInMix)(value, key)
    : BLOCK_MIX.size.read(value, key);

const RATE = {
  iops: {
    read: positive,
    flag: '--rate-iops <n>',
    syntax: 'number',
    help: 'cap the IOPS, over all jobs',
    fio: 'rate_iops',
  },
  bandwidth: {
    read: bandwidth,
    flag: '--rate-bandwidth <rate>',
    help: 'cap the bandwidth: 100MB/s, 100MiB/s',
    fio: 'rate',
  },
  arrival: {
    read: oneOf(['even', 'poisson']),
    default: 'even',
    flag: '--rate-arrival <arrival>',
    help: 'even or poisson',
    fio: 'rate_process',
  },
} as const satisfies OptionTable;

const readRate: Reader<NonNullable<Settings['rate']>> = (value, key) => {
  const rate = readFields(RATE)(value, key);
  if (rate.iops === null && rate.bandwidth === null)
    throw invalid(key, value, anyOf(action`give ${option('rate.iops')}, ${option('rate.bandwidth')} or both`));
  return rate;
};

const THINK_TIME = {
  duration: { read: duration(1), required: true },
  every: { read: integer(1), default: 1, fio: 'thinktime_blocks' },
} as const satisfies OptionTable;

const readThinkTime: Reader<NonNullable<Settings['thinkTime']>> = (value, key) => {
  if (!isRecord(value)) return { durationNs: THINK_TIME.duration.read(value, key), every: THINK_TIME.every.default };
  const fields = readFields(THINK_TIME)(value, key);
  return { durationNs: fields.duration, every: fields.every };
};

const SYNC_CALL = {
  call: { read: oneOf(['fsync', 'fdatasync']), required: true },
  every: { read: wordOr('end', integer(1)), required: true },
} as const satisfies OptionTable;

const readSync: Reader<SyncMode> = (value, key) =>
  isRecord(value) ? readFields(SYNC_CALL)(value, key) : oneOf(['O_SYNC', 'O_DSYNC'])(value, key);

const SKEW = {
  zipf: { read: numberWhere((theta) => theta > 0 && theta <= 100, 'above 0 and up to 100, such as 1.2') },
  pareto: { read: numberWhere((h) => h > 0 && h < 1, 'between 0 and 1, such as 0.2') },
} as const satisfies OptionTable;

const readDistribution: Reader<Distribution> = (value, key) => {
  if (!isRecord(value)) return oneOf(['permutation', 'uniform'])(value, key);
  const { zipf, pareto } = readFields(SKEW)(value, key);
  if (zipf !== null && pareto === null) return { zipf };
  if (pareto !== null && zipf === null) return { pareto };
  throw invalid(key, value, 'Give either zipf or pareto');
};

const DATA_SHAPE = {
  compressPercent: {
    read: percentage,
    default: 0,
    flag: '--compress-percent <n>',
    syntax: 'number',
    help: 'how much of the data compresses away',
    fio: 'buffer_compress_percentage',
  },
  dedupePercent: {
    read: percentage,
    default: 0,
    flag: '--dedupe-percent <n>',
    syntax: 'number',
    help: 'how many blocks repeat another',
    fio: 'dedupe_percentage',
  },
} as const satisfies OptionTable;

const readData: Reader<NonNullable<Settings['data']>> = (value, key) =>
  isRecord(value) ? readFields(DATA_SHAPE)(value, key) : oneOf(['random', 'zeros'])(value, key);

const TUNING = {
  submitBatch: {
    read: wordOr('auto', integer(1, LIMITS.queueDepth)),
    default: 'auto',
    flag: '--submit-batch <n>',
    syntax: 'number',
    help: 'the most I/Os in one call',
    fio: 'iodepth_batch',
  },
  fixedBuffers: {
    read: wordOr('auto', flag),
    default: 'auto',
    flag: '--fixed-buffers',
    help: 'io_uring: require registered buffers; --no-fixed-buffers turns them off',
    fio: 'fixedbufs',
    needsRing: true,
    parameter: 'never',
  },
  sqPoll: {
    read: flag,
    default: false,
    flag: '--sq-poll',
    help: 'io_uring: a kernel thread polls for submissions',
    fio: 'sqthread_poll',
    needsRing: true,
  },
  ioPoll: {
    read: flag,
    default: false,
    flag: '--io-poll',
    help: 'io_uring: poll the device for completions',
    fio: 'hipri',
    needsRing: true,
  },
  forceAsync: {
    read: integer(0),
    default: 0,
    flag: '--force-async <n>',
    syntax: 'number',
    help: 'io_uring: hand every nth I/O to a kernel worker',
    fio: 'force_async',
    needsRing: true,
  },
} as const satisfies Record<keyof Tuning, OptionRow>;

/** In the order of `Settings`' keys, of a test's parameters and of --help. */
export const WORKLOAD_OPTIONS = {
  pattern: {
    read: oneOf(PATTERNS),
    required: true,
    flag: '--pattern <pattern>',
    help: PATTERNS.join(', '),
    fio: 'rw',
    hasFioAlias: true,
    phrase: ({ pattern, readPercent }) => (readPercent === null ? pattern : `${pattern} (${readPercent}% reads)`),
  },
  blockSize: {
    read: readBlockSize,
    fields: BLOCK_MIX,
    flag: '--block-size <size>',
    syntax: 'blockSizes',
    help: `${DEFAULT_BLOCK_BYTES.random / 2 ** 10}k for random, ${DEFAULT_BLOCK_BYTES.sequential / 2 ** 20}m for sequential; or a mix: 4k/70:64k/30`,
    fio: 'bs',
    hasFioAlias: true,
    toParameter: blockSizeParameter,
    phrase: (settings) => {
      const sizes = listBlockSizes(settings).map((block) => formatSize(block.size));
      return `${sizes.join(' / ')} blocks`;
    },
  },
  queueDepth: {
    read: integer(1, LIMITS.queueDepth),
    default: 1,
    flag: '--queue-depth <n>',
    syntax: 'number',
    help: 'I/Os in flight per job',
    fio: 'iodepth',
    hasFioAlias: true,
    parameter: 'always',
    phrase: ({ queueDepth }) => `depth ${count(queueDepth)}`,
  },
  jobs: {
    read: integer(1, LIMITS.jobs),
    default: 1,
    flag: '--jobs <n>',
    syntax: 'number',
    help: 'threads issuing I/O',
    fio: 'numjobs',
    hasFioAlias: true,
    parameter: 'always',
    phrase: ({ jobs }) => plural(jobs, 'job'),
  },
  engine: {
    read: oneOf(['auto', ...ENGINES]),
    default: 'auto',
    flag: '--engine <engine>',
    help: `auto, ${ENGINES.join(', ')}`,
    fio: 'ioengine',
    hasFioAlias: true,
    parameter: 'always',
    phrase: ({ engine, metadataCall }) =>
      metadataCall ? `${metadataCall} calls` : doesIo(engine) ? engine : `${engine} engine`,
  },
  direct: {
    read: flag,
    default: true,
    flag: '--direct',
    help: 'bypass the page cache (the default); --no-direct goes through it',
    fio: 'direct',
    parameter: 'always',
    phrase: ({ engine, direct }) => doesIo(engine) && (direct ? 'O_DIRECT' : 'buffered'),
  },
  size: {
    read: amount(1),
    flag: '--size <size>',
    help: `the region (${DEFAULT_SCRATCH_BYTES / 2 ** 30}g of scratch, or all of a file or device)`,
    fio: 'size',
  },
  offset: { read: amount(0), default: 0, flag: '--offset <size>', help: 'where the region starts', fio: 'offset' },
  duration: {
    read: duration(1),
    flag: '--duration <time>',
    syntax: 'seconds',
    help: `stop after this long (${DEFAULT_DURATION_NS / 1e9}s, with no other limit)`,
    fio: 'runtime',
    hasFioAlias: true,
    setting: 'durationNs',
    toParameter: ({ durationNs }) => inSeconds(durationNs),
  },
  bytes: { read: amount(1), flag: '--bytes <size>', help: 'stop after this much; 200% is two passes', fio: 'io_size' },
  ios: { read: integer(1), flag: '--ios <n>', syntax: 'number', help: 'stop after this many I/Os', fio: 'number_ios' },
  background: {
    read: flag,
    default: false,
    flag: '--background',
    help: 'run until the other workloads end',
    phrase: ({ background }) => background && 'in the background',
  },
  warmup: {
    read: duration(0),
    default: '0s',
    flag: '--warmup <time>',
    syntax: 'seconds',
    help: 'run this long first, uncounted',
    fio: 'ramp_time',
    setting: 'warmupNs',
    toParameter: ({ warmupNs }) => inSeconds(warmupNs),
  },
  layout: {
    read: oneOf(['written', 'allocated', 'none']),
    default: 'written',
    flag: '--layout <layout>',
    help: 'how new scratch is made: written, allocated, none',
  },
  sharing: {
    read: oneOf(['split', 'overlap']),
    default: 'split',
    flag: '--sharing <sharing>',
    help: 'split the region among the jobs, or overlap',
  },
  readPercent: {
    read: percentage,
    default: 50,
    appliesTo: 'mixed',
    flag: '--read-percent <n>',
    syntax: 'number',
    help: 'reads in a mixed pattern',
    fio: 'rwmixread',
    parameter: 'always',
  },
  rate: {
    read: readRate,
    fields: RATE,
    flag: '--rate <rate>',
    syntax: 'rate',
    help: 'a cap such as 100MB/s, or the rate keys as JSON',
    fio: 'rate',
    absentAs: 'none',
    phrase({ rate }) {
      const caps = [
        rate?.iops && `${formatNumber(rate.iops)} IOPS`,
        rate?.bandwidth && `${formatNumber(rate.bandwidth / 1e6)} MB/s`,
      ].filter(Boolean);
      return rate && `at most ${caps.join(' and ')}${rate.arrival === 'poisson' ? ' (Poisson)' : ''}`;
    },
  },
  thinkTime: {
    read: readThinkTime,
    fields: THINK_TIME,
    flag: '--think-time <time>',
    syntax: 'seconds',
    help: 'pause after each I/O; or the thinkTime keys as JSON',
    fio: 'thinktime',
    needsAddon: 'pause for a think time',
    omitIfAbsent: true,
    toParameter: ({ thinkTime }) => thinkTime && { duration: inSeconds(thinkTime.durationNs), every: thinkTime.every },
    absentAs: 'none',
    phrase: ({ thinkTime }) =>
      thinkTime && `a pause of ${time(thinkTime.durationNs)} every ${plural(thinkTime.every, 'I/O')}`,
  },
  sync: {
    read: readSync,
    appliesTo: 'writing',
    fields: SYNC_CALL,
    flag: '--sync <flag>',
    help: 'open with O_SYNC or O_DSYNC',
    shorthands: [
      { flag: '--fsync <n>', syntax: 'fsync', help: "fsync after every n writes, or at the 'end'" },
      { flag: '--fdatasync <n>', syntax: 'fdatasync', help: 'the same, with fdatasync' },
    ],
    fio: 'sync',
    absentAs: 'none',
    phrase({ sync }) {
      if (sync === null || typeof sync === 'string') return sync;
      return sync.every === 'end' ? `${sync.call} at the end` : `${sync.call} every ${plural(sync.every, 'write')}`;
    },
  },
  distribution: {
    read: readDistribution,
    default: 'permutation',
    appliesTo: 'random',
    fields: SKEW,
    flag: '--distribution <kind>',
    syntax: 'distribution',
    help: 'permutation, uniform, zipf:1.2, pareto:0.2',
    fio: 'random_distribution',
    phrase: ({ distribution }) =>
      isRecord(distribution)
        ? Object.entries(distribution).flat().join(' ')
        : distribution === 'uniform' && distribution,
  },
  data: {
    read: readData,
    default: 'random',
    appliesTo: 'writing',
    fields: DATA_SHAPE,
    flag: '--data <data>',
    help: 'random or zeros',
    phrase: ({ data }) =>
      isRecord(data)
        ? `${data.compressPercent}% compressible, ${data.dedupePercent}% duplicate`
        : data === 'zeros' && data,
  },
  verify: {
    read: flag,
    default: false,
    flag: '--verify',
    help: 'write self-describing blocks, and read them back',
    fio: 'verify',
    needsAddon: 'verify',
  },
  seed: {
    read: integer(0),
    flag: '--seed <n>',
    syntax: 'number',
    help: "repeat a run's offsets and data",
    fio: 'randseed',
    parameter: 'never',
  },
  cpus: {
    read: listOf(integer(0, 65_535), LIMITS.jobs),
    flag: '--cpus <list>',
    syntax: 'cpuList',
    help: 'pin the jobs, round-robin: 0,2-3',
    fio: 'cpus_allowed',
    needsAddon: 'pin jobs to cpus',
    absentAs: 'any',
  },
  tuning: {
    read: readFields(TUNING),
    default: {},
    fields: TUNING,
    flag: '--tuning <json>',
    help: 'the next five, as JSON',
  },
  name: { read: text, flag: '--name <name>', help: 'a name for the report', fio: 'name', setting: null },
  // On the command line the target is an argument.
  target: { read: readTarget, setting: null },
} as const satisfies Record<keyof Workload, OptionRow>;
