// One clone's options as a thread's orders.
import { constants } from 'node:os';
import { dirname } from 'node:path';
import type { EngineTuning, JobSpec, Region, ThinkTime } from '../../plan/job-spec.js';
import type { FileRules, Script } from '../../plan/script.js';
import { isRandom } from '../parse/modes.js';
import type { FioJob, FioOptions, OptionName } from '../parse/types.js';
import { allocationOf } from './growth.js';
import { type LogPaths, priorityOf, sampleLogsOf } from './logs.js';
import { actsOnNames, byName, depthOf, movesData, traitsOf } from './traits.js';

export interface Orders {
  /** Within its job, from 0. */
  clone: number;
  seed: number;
  regions: Region[];
  directions: JobSpec['directions'];
  data: JobSpec['data'];
  /** Its source of I/Os, and its checks. */
  script: Pick<Script, 'passes' | 'replay' | 'check'>;
  logs: LogPaths;
}

function tuningOf({ options, given }: FioJob, files: FileRules): EngineTuning {
  const ifGiven = <Name extends OptionName>(name: Name): FioOptions[Name] | null =>
    given[name] ? options[name] : null;
  const setsReaping = given.iodepth_batch_complete_min ?? given.iodepth_batch_complete_max;
  const isUring = options.ioengine === 'io_uring';
  // The ring would go on using the description that it was given first.
  const keepsFilesOpen = options.loops <= 1 && !options.unlink_each_loop && Boolean(files.opensAtSetUp);
  // Without a batch of its own, vsync has nothing to join.
  const batch = options.ioengine === 'vsync' ? options.iodepth_batch : ifGiven('iodepth_batch');
  return {
    submitBatch: batch === null ? null : Math.min(batch || Infinity, depthOf(options)),
    reaping: setsReaping
      ? { atLeast: options.iodepth_batch_complete_min, atMost: Math.max(options.iodepth_batch_complete_max, 1) }
      : null,
    fixedBuffers: ifGiven('fixedbufs'),
    fixedFiles: ifGiven('registerfiles') ?? keepsFilesOpen,
    sqPoll: options.sqthread_poll,
    sqPollCpu: options.sqthread_poll_cpu,
    ioPoll: isUring && options.hipri,
    forceAsync: options.force_async,
    vectored: isUring ? options.nonvectored === 0 && !options.fixedbufs : options.libaio_vectored,
    noWait: options.nowait,
    atomic: options.atomic,
    uncached: options.uncached && !options.direct,
    call: traitsOf(options).call ?? 'seek',
    polledShare: options.hipri ? options.hipri_percentage / 100 : 0,
    copiesUncached: options.direct,
  };
}

function adviceOf(options: FioOptions): NonNullable<FileRules['advice']> {
  const { fadvise_hint: hint } = options;
  if (hint === 'auto') return isRandom(options) ? 'random' : 'sequential';
  return hint === 'noreuse' ? 'no-reuse' : hint;
}

const WRITE_LIVES = ['none', 'short', 'medium', 'long', 'extreme'];

function fileRulesOf(options: FioOptions, { regions, directions, script }: Orders): FileRules {
  const { action = 'open' } = traitsOf(options);
  const mostOpen = Math.min(options.openfiles || Infinity, regions.length);
  // A trim must not punch holes in a file, which it would in one that the engine knows for a file from the start.
  const trimsFiles = directions.trim !== null && regions.some(({ file }) => file === null);
  const opensAll = (regions.length === 1 && !script.replay) || (options.registerfiles && mostOpen === regions.length);
  const writes = Boolean(directions.write?.weight) && !options.verify_only;
  return {
    action: action === 'stat' ? options.stat_type : action,
    allocation: options.unlink_each_loop && writes ? allocationOf(options) : 'none',
    advice: adviceOf(options),
    locking: options.lockfile,
    opensAtSetUp: opensAll && !trimsFiles && !actsOnNames(options),
    creates: options.allow_file_create && (writes || options.create_on_open),
    maps: options.ioengine === 'mmap',
    mapsHugePages: options.thp,
    dropsCache: options.invalidate && !options.pre_read,
    syncsOnClose: options.fsync_on_close,
    unlinksEachPass: options.unlink_each_loop,
    writeHint: WRITE_LIVES.indexOf(options.write_hint ?? '') + 1,
    mostOpen,
  };
}

function thinkingOf({ options, given }: FioJob): ThinkTime | null {
  if (options.thinktime === 0 && options.thinkcycles === 0) return null;
  const goesByTime = options.thinktime_iotime > 0 && !given.thinktime_blocks;
  return {
    ns: options.thinktime,
    spinNs: options.thinktime_spin,
    blocks: goesByTime ? null : options.thinktime_blocks || null,
    workNs: options.thinktime_iotime || null,
    cycles: options.thinkcycles,
    countsIssues: options.thinktime_blocks_type === 'issue',
    movesSchedule: options.rate_ignore_thinktime,
  };
}

function forgivenOf({ continue_on_error: where, ignore_error: listed, verify_fatal }: FioOptions): Script['forgiven'] {
  const { EIO, EILSEQ } = constants.errno;
  const of = (kind: 'read' | 'write' | 'verify'): number[] => {
    if (listed?.[kind].length) return listed[kind];
    return where === 'all' || where === kind || (where === 'io' && kind !== 'verify') ? [EIO, EILSEQ] : [];
  };
  const forgiven = { read: of('read'), write: of('write'), check: verify_fatal ? [] : of('verify') };
  return Object.values(forgiven).some((errnos) => errnos.length > 0) ? forgiven : undefined;
}

const SYNC_RANGE_FLAGS = { wait_before: 1, write: 2, wait_after: 4 };

/** What is off is left out, so that it is plain to see whether the job needs a script at all. */
function extrasOf(job: FioJob, logs: LogPaths): Script {
  const { options } = job;
  const { latency_target: ns, latency_window: windowNs } = options;
  const extras = {
    latencyTarget: ns > 0 && { ns, windowNs, percent: options.latency_percentile, keepsSeeking: options.latency_run },
    logs: sampleLogsOf(options, logs),
    lowDepth: options.iodepth_low < depthOf(options) && options.iodepth_low,
    serializesOverlap: options.serialize_overlap,
    fillsDevice: options.fill_device,
    syncRangeFlags: options.sync_file_range?.flags.reduce((all, flag) => all | SYNC_RANGE_FLAGS[flag], 0),
    longestNs: options.max_latency.some(Boolean) && byName(options.max_latency, (longest) => longest || null),
    forgiven: forgivenOf(options),
  };
  return Object.fromEntries(Object.entries(extras).filter(([, value]) => Boolean(value) || value === 0));
}

function memoryOf(options: FioOptions): NonNullable<JobSpec['memory']> {
  const { type, path } = options.mem;
  return {
    shared: type.startsWith('shm') || type === 'mmapshared',
    hugePage: type.endsWith('huge') ? options['hugepage-size'] : 0,
    folder: path && dirname(path),
    misalignment: options.iomem_align,
  };
}

function cpusOf({ cpus_allowed, cpus_allowed_policy }: FioOptions, clone: number): number[] {
  const cpus = cpus_allowed ?? [];
  return cpus_allowed_policy === 'split' && cpus.length > 0 ? [cpus[clone % cpus.length]!] : cpus;
}

const OPEN_FLAGS = { none: 'none', sync: 'O_SYNC', dsync: 'O_DSYNC' } as const;

export function translate(job: FioJob, orders: Orders): JobSpec {
  const { options } = job;
  const { clone, seed, regions, directions, data } = orders;
  const files = fileRulesOf(options, orders);
  return {
    group: clone,
    waitsFor: [],
    // Any job may be told to end early: by exitall, or by a steady state.
    background: true,
    endsOthers: options.exitall,
    failsAlone: !options.exitall_on_error,
    cpus: cpusOf(options, clone),
    nice: options.nice || null,
    ioPriority: priorityOf(options),
    engine: traitsOf(options).engine,
    queueDepth: depthOf(options),
    direct: options.direct && movesData(options) && options.ioengine !== 'mmap',
    tuning: tuningOf(job, files),
    regions,
    files,
    memory: memoryOf(options),
    directions,
    order: { kind: 'sequential', skew: 0, hotSeed: seed },
    seed,
    data,
    arrival: { poisson: options.rate_process === 'poisson', phase: 0 },
    think: thinkingOf(job),
    limits: { warmupNs: options.ramp_time, durationNs: options.runtime || null, ios: null, bytes: null },
    sync: {
      flag: OPEN_FLAGS[options.sync],
      call: 'fsync',
      every: null,
      atEnd: options.end_fsync && !!directions.write,
    },
    verify: null,
    script: { ...orders.script, ...extrasOf(job, orders.logs) },
    tracePath: options.write_iolog,
    inDetail: true,
    fineIntervals: orders.logs.histogram !== undefined,
  };
}
