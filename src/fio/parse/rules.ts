// The rules between the options of one job, one function a rule, in the order in which they apply.
import { gcd } from '../../util/numbers.js';
import { exactSize, list, plural } from '../../util/format.js';
import { isRandom, writes } from './modes.js';
import type { RawOptions } from './options.js';
import { jobError, type JobIdentity, type Warnings } from './messages.js';
import type { ByDirection, FioJob, FioOptions, OptionName, Range } from './types.js';

interface RuleContext {
  /** The rules fill in what `FioOptions` promises, each before a later rule reads it. */
  options: FioOptions;
  /** The same object, for the rule that does the filling. */
  raw: RawOptions;
  given: FioJob['given'];
  /** Each speaks from the line that set `name`. */
  refuse: (name: OptionName, problem: string, remedy: string) => never;
  warn: (name: OptionName, message: string) => void;
}

const VERIFY_HEADER_BYTES = 48;

const perDirection = <T>(make: (direction: 0 | 1 | 2) => T): ByDirection<T> => [make(0), make(1), make(2)];
const variesInSize = ({ min, max }: Range): boolean => min !== max;

function namedFiles({ options }: RuleContext): void {
  if (!options.filename) return;
  options.directory = null;
  if (options.nrfiles > 0) options.filename = options.filename.slice(0, options.nrfiles);
  options.nrfiles = options.filename.length;
}

function zeroMeansDefault({ options }: RuleContext): void {
  options.loops ||= 1;
  options.openfiles ||= null;
  options.replay_scale ||= 1;
  if (options.size && 'bytes' in options.size && options.size.bytes === 0) options.size = null;
  if (options.io_size && 'bytes' in options.io_size && options.io_size.bytes === 0) options.io_size = null;
}

function blockSizes({ options, raw: set }: RuleContext): void {
  options.bsrange = perDirection((direction) => {
    const sizes = set.bssplit?.[direction]?.map(({ bytes }) => bytes);
    if (sizes) return { min: Math.min(...sizes), max: Math.max(...sizes) };
    return set.bsrange?.[direction] ?? { min: set.bs[direction], max: set.bs[direction] };
  });
}

function sizeHoldsABlock({ options, refuse }: RuleContext): void {
  const smallest = Math.min(...options.bsrange.map(({ min }) => min));
  if (!options.size || !('bytes' in options.size) || options.size.bytes >= smallest) return;
  const problem = `size comes to ${plural(options.size.bytes, 'byte')}, less than a block of ${exactSize(smallest)}`;
  refuse('size', problem, 'Raise size (a whole number and its unit, such as 1536m), or lower bs');
}

function alignment({ options, raw: set, warn }: RuleContext): void {
  options.ba = perDirection((direction) => set.ba?.[direction] ?? options.bsrange[direction].min);
  const differs = options.ba.some((bytes, direction) => bytes !== options.bsrange[direction]!.min);
  if (!differs || !isRandom(options) || options.norandommap) return;
  options.norandommap = true;
  warn('ba', 'ba differs from the block size, so random I/O may repeat blocks, as under norandommap');
}

function skewRepeatsBlocks({ options }: RuleContext): void {
  if (options.random_distribution.type !== 'random') options.norandommap = true;
}

function batches({ options, raw: set }: RuleContext): void {
  const { iodepth } = options;
  options.iodepth_low = Math.min(set.iodepth_low || iodepth, iodepth);
  options.iodepth_batch = Math.min(options.iodepth_batch || iodepth, iodepth);
  options.iodepth_batch_complete_min = Math.min(options.iodepth_batch_complete_min, iodepth);
  const most = Math.max(set.iodepth_batch_complete_max ?? 0, options.iodepth_batch_complete_min, 1);
  options.iodepth_batch_complete_max = Math.min(most, iodepth);
}

function timeBasedNeedsRuntime({ options, warn }: RuleContext): void {
  if (!options.time_based || options.runtime > 0) return;
  options.time_based = false;
  warn('time_based', 'time_based needs a runtime, so the job makes one pass');
}

function rates({ options, refuse }: RuleContext): void {
  for (const [bytes, ios] of [
    ['rate', 'rate_iops'],
    ['rate_min', 'rate_iops_min'],
  ] as const) {
    if (options[bytes].some(Boolean) && options[ios].some(Boolean)) {
      refuse(ios, `${bytes} and ${ios} are both set`, 'Keep one of them');
    }
  }
  for (const [floor, cap] of [
    ['rate_min', 'rate'],
    ['rate_iops_min', 'rate_iops'],
  ] as const) {
    if (options[cap].some((most, direction) => most > 0 && most < options[floor][direction]!)) {
      refuse(floor, `${floor} is above ${cap}`, `Lower it, or raise ${cap}`);
    }
  }
}

function zones({ options, refuse }: RuleContext): void {
  if (options.zonemode === 'none') {
    if (options.zonesize > 0) refuse('zonesize', 'zonesize is set without zones', 'Add zonemode=strided');
    return;
  }
  if (options.zonesize === 0) refuse('zonemode', 'zonemode=strided has no zonesize', 'Give one');
  options.zonerange ||= options.zonesize;
}

function preReadKeepsTheCache({ options }: RuleContext): void {
  if (options.pre_read) options.invalidate = false;
}

function patternAsksForVerify({ options, given, refuse }: RuleContext): void {
  if (options.verify_pattern && !given.verify) options.verify = 'pattern';
  if (options.verify.startsWith('pattern') && !options.verify_pattern) {
    refuse('verify', `verify=${options.verify} has no pattern`, 'Give verify_pattern');
  }
}

/** Every block must hold a whole number of intervals. */
function verifyInterval({ options, raw: set, refuse }: RuleContext): void {
  const { min, max } = options.bsrange[1];
  const asked = Math.min(set.verify_interval ?? min, min);
  options.verify_interval = min % asked === 0 && max % asked === 0 ? asked : gcd(min, max);
  options.verify_backlog_batch = set.verify_backlog_batch || options.verify_backlog;
  if (options.verify === 'none' || options.verify === 'pattern') return;
  if ((options.verify_offset ?? 0) + VERIFY_HEADER_BYTES <= options.verify_interval) return;
  const problem = `the verify header does not fit in an interval of ${exactSize(options.verify_interval)}`;
  if (options.verify_offset) refuse('verify_offset', problem, 'Lower verify_offset');
  refuse('verify', problem, 'Use larger blocks, or sizes that are multiples of the smallest');
}

/** Where a block's seed or its place in the order of writes cannot be known, they are checked only on request. */
function verifyChecks({ options, given }: RuleContext): void {
  if (options.verify === 'none') return;
  const { verify_only, norandommap, rw } = options;
  const hasModifier = rw.skipBytes !== 0 || rw.runLength > 1;
  const onlyChecks = verify_only || !writes(options);
  if (!given.verify_header_seed && (onlyChecks || norandommap || hasModifier)) options.verify_header_seed = false;
  if (!given.verify_write_sequence && (onlyChecks || (norandommap && options.iodepth > 1))) {
    options.verify_write_sequence = false;
  }
}

function verifyHazards({ options, warn }: RuleContext): void {
  if (options.verify === 'none' || !writes(options)) return;
  const isApart = Object.values(options.offset_increment)[0]! > 0;
  if (options.do_verify && options.numjobs > 1 && options.filename && !isApart) {
    warn('numjobs', "the clones share a file and overwrite each other's blocks, so verify may fail on a sound disk");
  }
  const onlyWrites = !options.rw.mode.endsWith('rw');
  if (options.do_verify && options.time_based && onlyWrites && options.verify_backlog === 0) {
    warn('time_based', 'writing takes the whole runtime, so nothing is read back without verify_backlog');
  }
  if (options.norandommap && isRandom(options) && options.bsrange.some(variesInSize)) {
    warn('verify', 'blocks of several sizes may overlap under norandommap, and only those left whole are checked');
  }
}

function dataNeedsRefills({ options, given }: RuleContext): void {
  const compresses = options.buffer_compress_percentage;
  const varies = options.verify !== 'none' || options.dedupe_percentage > 0 || (compresses && compresses < 100);
  if (varies && !given.refill_buffers) options.refill_buffers = true;
}

function workingSet({ options, refuse }: RuleContext): void {
  if (options.dedupe_mode !== 'working_set' || options.dedupe_percentage === 0) return;
  if (options.nrfiles > 1) refuse('dedupe_mode', 'dedupe_mode=working_set has several files', 'Use one file a job');
  if (!options.size) refuse('dedupe_mode', 'dedupe_mode=working_set has no size to take a share of', 'Give size');
}

function atomicWrites({ options, refuse }: RuleContext): void {
  const able = ['io_uring', 'libaio', 'pvsync2'];
  if (!options.atomic || !writes(options) || able.includes(options.ioengine)) return;
  refuse('atomic', `the ${options.ioengine} engine has no atomic writes`, `Use ${list(able, 'or')}`);
}

function percentilesNeedTheirLatency({ options }: RuleContext): void {
  if (options.disable_lat) options.lat_percentiles = false;
  if (options.disable_clat) options.clat_percentiles = false;
  if (options.disable_slat) options.slat_percentiles = false;
}

function issueTimes({ options, refuse }: RuleContext): void {
  if (!options.log_issue_time || (options.log_offset && options.write_lat_log !== null)) return;
  refuse('log_issue_time', 'log_issue_time has no log to go in', 'Add write_lat_log and log_offset=1');
}

function replayIsNotRecorded({ options, warn }: RuleContext): void {
  if (!options.read_iolog || options.write_iolog === null) return;
  options.write_iolog = null;
  warn('write_iolog', 'write_iolog is dropped, since the job replays read_iolog');
}

function steadyStateWindow({ options, refuse }: RuleContext): void {
  const { steadystate_duration: window, steadystate_check_interval: interval } = options;
  if (window === 0) return;
  options.steadystate ??= { metric: 'iops', slope: true, limit: 0.01, isPercent: true };
  if (interval < 1e9) refuse('steadystate_check_interval', 'steadystate_check_interval is under 1 s', 'Raise it');
  if (window % interval !== 0) {
    refuse(
      'steadystate_duration',
      'steadystate_duration is not a multiple of steadystate_check_interval',
      'Make it one',
    );
  }
}

const RULES = [
  namedFiles,
  zeroMeansDefault,
  blockSizes,
  sizeHoldsABlock,
  alignment,
  skewRepeatsBlocks,
  batches,
  timeBasedNeedsRuntime,
  rates,
  zones,
  preReadKeepsTheCache,
  patternAsksForVerify,
  verifyInterval,
  verifyChecks,
  verifyHazards,
  dataNeedsRefills,
  workingSet,
  atomicWrites,
  percentilesNeedTheirLatency,
  issueTimes,
  replayIsNotRecorded,
  steadyStateWindow,
];

/** Applies the rules to `raw` in place, and returns it with the derived options filled in. */
export function applyRules(raw: RawOptions, job: JobIdentity, warnings: Warnings): FioOptions {
  const context: RuleContext = {
    options: raw as FioOptions,
    raw,
    given: job.given,
    refuse(name, problem, remedy) {
      throw jobError(job, name, problem, remedy);
    },
    warn: (name, problem) => warnings.addFioWarning(job, name, problem),
  };
  for (const rule of RULES) rule(context);
  return context.options;
}
