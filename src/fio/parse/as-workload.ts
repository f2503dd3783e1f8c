// A fio job as one of iodyno's own workloads, where one can say the same.
import { isDeepStrictEqual } from 'node:util';
import type { Target, Workload } from '../../model/options.js';
import { LIMITS } from '../../model/limits.js';
import { isMixed, isRandom, writes } from './modes.js';
import { OPTIONS_BY_CATEGORY, OPTIONS } from './options.js';
import { defaultScope } from './scope.js';
import type { ByDirection, FioJob, FioOptions, OptionName, SizeOrPercent } from './types.js';

/** Thrown for the first option that a workload cannot express. */
export class Inexpressible extends Error {
  readonly option: OptionName;

  constructor(option: OptionName, reason: string) {
    super(reason);
    this.option = option;
  }
}

function only(holds: boolean, option: OptionName, reason: string): asserts holds {
  if (!holds) throw new Inexpressible(option, reason);
}

type Part = (options: FioOptions, given: FioJob['given']) => Partial<Workload>;

const bytesOf = (amount: SizeOrPercent | null): number | null => (amount && 'bytes' in amount ? amount.bytes : null);
const asDuration = (ns: number): string => (ns % 1e9 === 0 ? `${ns / 1e9}s` : `${ns / 1e6}ms`);
const times = (amount: SizeOrPercent, factor: number): number | string =>
  'bytes' in amount ? amount.bytes * factor : `${amount.percent * factor}%`;

/** Of the directions that the job uses. */
function used<T>(options: FioOptions, values: ByDirection<T>): T[] {
  if (isMixed(options)) return values.slice(0, 2);
  return [values[writes(options) ? 1 : options.rw.mode.endsWith('trim') ? 2 : 0]];
}

const pattern = ({ rw }: FioOptions): Workload['pattern'] => {
  only(rw.mode !== 'trimwrite' && rw.mode !== 'randtrimwrite', 'rw', 'no pattern both trims and writes');
  only(rw.skipBytes === 0 && rw.runLength === 1, 'rw', 'a pattern takes no number after it');
  return rw.mode === 'rw' ? 'readwrite' : rw.mode;
};

const blockSize: Part = (options, given) => {
  const splits = used(options, options.bssplit ?? [null, null, null]);
  const ranges = used(options, options.bsrange);
  const option = options.bssplit ? 'bssplit' : given.bsrange ? 'bsrange' : 'bs';
  const isAlike = [splits, ranges].every((values) => isDeepStrictEqual(values[0], values.at(-1)));
  only(isAlike, option, 'reads and writes have the same block sizes');
  const { min, max } = ranges[0]!;
  only(
    !isRandom(options) || used(options, options.ba).every((bytes) => bytes === min),
    'ba',
    'offsets follow the block size',
  );
  if (min === max) return { blockSize: min };
  const shares = splits[0]?.filter(({ percent }) => percent > 0);
  if (shares) return { blockSize: shares.map(({ bytes, percent }) => ({ size: bytes, weight: percent })) };
  const length = Math.floor(max / min);
  only(length <= LIMITS.blockSizesInMix, option, `a mix has at most ${LIMITS.blockSizesInMix} block sizes`);
  return { blockSize: Array.from({ length }, (_, i) => ({ size: (i + 1) * min, weight: 1 })) };
};

const engine: Part = ({ ioengine, iodepth, direct, numjobs }) => {
  const common = { jobs: numjobs, direct };
  if (/^p?v?sync2?$/.test(ioengine)) return { engine: 'sync', queueDepth: 1, ...common };
  only(
    ioengine === 'io_uring' || ioengine === 'libaio' || ioengine === 'posixaio' || ioengine === 'null',
    'ioengine',
    `there is no ${ioengine} engine`,
  );
  return { engine: ioengine, queueDepth: iodepth, ...common };
};

function targetOf({ filename, directory, nrfiles, unlink }: FioOptions): Target | undefined {
  only(nrfiles === 1, filename ? 'filename' : 'nrfiles', 'a workload has one file');
  only((directory?.length ?? 1) === 1, 'directory', 'a workload has one folder');
  if (!filename) return directory ? { dir: directory[0]! } : undefined;
  const path = filename[0]!;
  only(path !== '-', 'filename', 'a target is a file or a device');
  only(!unlink, 'unlink', 'a named file is kept');
  return /^\/dev\/(?!shm\/)/.test(path) ? path : { file: path };
}

const target: Part = (options) => (options.ioengine === 'null' ? {} : { target: targetOf(options) });

/** fio's sizes and counts are for each clone, and a workload's for all its jobs. */
const extent: Part = (options) => {
  const { numjobs, loops, filesize, filename, offset_increment, runtime, time_based, number_ios } = options;
  only(!filesize || filesize.min === filesize.max, 'filesize', 'a region has one size');
  const each = filesize ? { bytes: filesize.min } : options.size;
  const step = Object.values(offset_increment)[0]!;
  const isSideBySide = filename !== null && isDeepStrictEqual(offset_increment, each);
  only(numjobs === 1 || step === 0 || isSideBySide, 'offset_increment', 'the parts of the jobs lie side by side');
  const overlaps = numjobs > 1 && filename !== null && !isSideBySide;
  const parts = overlaps ? 1 : numjobs;
  const region = {
    size: each ? times(each, parts) : undefined,
    offset: times(options.offset, 1) || undefined,
    sharing: overlaps ? ('overlap' as const) : undefined,
    duration: runtime > 0 ? asDuration(runtime) : undefined,
    warmup: options.ramp_time > 0 ? asDuration(options.ramp_time) : undefined,
  };
  if (time_based) return region;
  const amount = options.io_size ?? (filesize ? options.size : null) ?? { percent: 100 };
  const bytes = times(amount, (loops * numjobs) / (bytesOf(amount) === null ? parts : 1));
  return { ...region, bytes, ios: number_ios * loops * numjobs || undefined };
};

/** Only a job that reads, or asks for it, finds its file written beforehand. */
const layout: Part = (options) => {
  if (!writes(options) || isMixed(options) || options.overwrite || options.ioengine === 'null') return {};
  return { layout: options.fallocate === 'none' || options.fallocate === 'truncate' ? 'none' : 'allocated' };
};

const mixAndRate: Part = (options) => {
  const option = options.rate.some(Boolean) ? 'rate' : 'rate_iops';
  const caps = used(options, options[option]);
  if (!caps.some(Boolean)) return isMixed(options) ? { readPercent: options.rwmixread } : {};
  only(caps.every(Boolean), option, 'a rate covers both reads and writes');
  const total = caps.reduce((sum, cap) => sum + cap);
  const arrival = options.rate_process === 'poisson' ? 'poisson' : 'even';
  return {
    rate: { [option === 'rate' ? 'bandwidth' : 'iops']: total * options.numjobs, arrival },
    // Each direction runs at its own cap, whatever rwmixread says.
    readPercent: isMixed(options) ? (100 * caps[0]!) / total : undefined,
  };
};

const think: Part = ({ thinktime, thinktime_blocks: every }) =>
  thinktime > 0 && every > 0 ? { thinkTime: { duration: asDuration(thinktime), every } } : {};

const sync: Part = (options) => {
  if (!writes(options)) return {};
  const asked = [
    options.sync !== 'none' && (['sync', options.sync === 'sync' ? 'O_SYNC' : 'O_DSYNC'] as const),
    options.fsync > 0 && (['fsync', { call: 'fsync', every: options.fsync }] as const),
    options.fdatasync > 0 && (['fdatasync', { call: 'fdatasync', every: options.fdatasync }] as const),
    (options.end_fsync || options.fsync_on_close) &&
      ([options.end_fsync ? 'end_fsync' : 'fsync_on_close', { call: 'fsync', every: 'end' }] as const),
  ].filter((way) => way !== false);
  if (asked[1]) throw new Inexpressible(asked[1][0], `a workload syncs in one way, and ${asked[0]![0]} is set too`);
  return { sync: asked[0]?.[1] };
};

const distribution: Part = (options) => {
  if (!isRandom(options)) return {};
  const skew = options.random_distribution;
  if (skew.type === 'random')
    return options.norandommap && options.random_generator !== 'lfsr' ? { distribution: 'uniform' } : {};
  const isPlain = (skew.type === 'zipf' || skew.type === 'pareto') && skew.center === null;
  only(isPlain, 'random_distribution', 'the skews are zipf and pareto, with one number');
  return { distribution: skew.type === 'zipf' ? { zipf: skew.parameter } : { pareto: skew.parameter } };
};

const data: Part = (options) => {
  const { zero_buffers, buffer_compress_percentage, dedupe_percentage: dedupePercent, verify, do_verify } = options;
  if (verify !== 'none')
    only(writes(options) && do_verify, 'verify', 'a workload verifies by reading back its own writes');
  if (!writes(options)) return {};
  const compressPercent = buffer_compress_percentage ?? 0;
  const shape = compressPercent + dedupePercent > 0 ? { compressPercent, dedupePercent } : undefined;
  return { data: zero_buffers ? 'zeros' : shape, verify: verify !== 'none' || undefined };
};

const seed: Part = ({ randseed, randrepeat }, given) => {
  if (randseed !== null) return { seed: Number(BigInt.asUintN(53, BigInt(randseed))) };
  return given.randrepeat && randrepeat ? { seed: 0 } : {};
};

const cpus: Part = ({ cpus_allowed, cpus_allowed_policy }, given) => {
  if (!cpus_allowed) return {};
  const option = given.cpus_allowed ? 'cpus_allowed' : 'cpumask';
  only(
    cpus_allowed.length === 1 || cpus_allowed_policy === 'split',
    option,
    'each job gets one CPU, as under cpus_allowed_policy=split',
  );
  return { cpus: cpus_allowed };
};

const tuning: Part = (options, given) => {
  only(!options.hipri || options.ioengine === 'io_uring', 'hipri', 'only io_uring polls');
  const chosen = withoutBlanks({
    submitBatch: given.iodepth_batch && options.iodepth_batch,
    fixedBuffers: options.fixedbufs || undefined,
    sqPoll: options.sqthread_poll || undefined,
    ioPoll: options.hipri || undefined,
    forceAsync: options.force_async || undefined,
  });
  return Object.keys(chosen).length > 0 ? { tuning: chosen } : {};
};

const PARTS = [
  target,
  blockSize,
  engine,
  extent,
  layout,
  mixAndRate,
  think,
  sync,
  distribution,
  data,
  seed,
  cpus,
  tuning,
];

/** Those that the parts above, or the order of the jobs, account for. */
const TRANSLATED =
  'name numjobs stonewall loops runtime time_based ramp_time kb_base filename directory nrfiles size io_size filesize ' +
  'offset offset_increment fallocate overwrite unlink rw rwmixread rwmixwrite bs ba bsrange bssplit number_ios ' +
  'randrepeat randseed norandommap random_generator random_distribution ioengine direct buffered sync iodepth ' +
  'iodepth_batch fsync fdatasync end_fsync fsync_on_close zero_buffers buffer_compress_percentage dedupe_percentage ' +
  'rate rate_iops rate_process verify do_verify cpus_allowed cpumask cpus_allowed_policy hipri fixedbufs ' +
  'sqthread_poll force_async thinktime thinktime_blocks';
/** They shape fio's report, or ask for what a run always does. */
const IMMATERIAL = `${Object.keys(OPTIONS_BY_CATEGORY.Reports).join(' ')} description new_group exitall_on_error refill_buffers registerfiles filename_format`;
/** A run settles these for itself. */
const OVERRIDDEN =
  'iodepth_batch_complete_min iodepth_batch_complete_max scramble_buffers buffer_compress_chunk verify_fatal';

const among = (names: string, name: string): boolean => names.split(' ').includes(name);

function withoutBlanks<T extends object>(values: T): T {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined)) as T;
}

/** Throws `Inexpressible`. `overridden` are the options that were set and that a run settles for itself. */
export function asWorkload({ name, options, given }: FioJob): { workload: Workload; overridden: OptionName[] } {
  const presets = defaultScope().options;
  const others = (Object.keys(given) as OptionName[]).filter(
    (option) =>
      !OPTIONS[option].noEffect &&
      !among(`${TRANSLATED} ${IMMATERIAL}`, option) &&
      !isDeepStrictEqual(options[option], presets[option]),
  );
  const foreign = others.find((option) => !among(OVERRIDDEN, option));
  if (foreign) throw new Inexpressible(foreign, 'no key of a workload does that');
  const parts = PARTS.map((part) => part(options, given));
  const workload: Workload = Object.assign({ name: name || undefined, pattern: pattern(options) }, ...parts);
  return { workload: withoutBlanks(workload), overridden: others };
}
