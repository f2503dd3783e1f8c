import type { WeightedSize } from '../model/options.js';
import type { Direction } from '../model/result.js';
import type { JobEngine } from './engines.js';
import type { BytePattern, FileRules, Script } from './script.js';

export interface Range {
  offset: number;
  size: number;
}

export interface Region extends Range {
  /** An index into the plan's files; null for the null engine, and for a file that the job opens by its name. */
  file: number | null;
  name?: string;
  /** From the offset to the end of the file, if that is further than `size`. */
  reach?: number;
}

export interface DirectionSpec {
  /** Its share of the job's I/Os. */
  weight: number;
  blockSizes: WeightedSize<number>[];
  iops: number | null;
  bytesPerSecond: number | null;
}

/** One workload's verified writes, as every block describes them. */
export interface VerifyRun {
  /** Microseconds since 1970. */
  stamp: number;
  seed: number;
  offset: number;
  blocks: number;
  blockSize: number;
  jobs: number;
  permuted: boolean;
}

/** How far one job of a writing got. */
export interface VerifyCheckpoint {
  writing: VerifyRun;
  job: number;
  /** Its first this many writes had completed. */
  settled: number;
  /** And it made no more. */
  sealed: boolean;
  /** In a seal: every job of the writing had settled at least this many. It speaks for a job whose own seal is lost. */
  leastSettled: number;
}

/** Null is automatic, and what is left out is off. */
export interface EngineTuning {
  submitBatch: number | null;
  /** How many completions one call waits for and takes. */
  reaping?: { atLeast: number; atMost: number } | null;
  fixedBuffers: boolean | null;
  /** True unless said. */
  fixedFiles?: boolean;
  sqPoll: boolean;
  sqPollCpu?: number | null;
  ioPoll: boolean;
  forceAsync: number;
  vectored?: boolean;
  /** RWF_NOWAIT, RWF_ATOMIC and RWF_DONTCACHE. */
  noWait?: boolean;
  atomic?: boolean;
  uncached?: boolean;
  /** What the `calls` engine does for an I/O. */
  call?: 'seek' | 'vector' | 'vector-with-flags' | 'copy' | 'allocate' | 'truncate';
  /** Of the calls with flags, those that poll. */
  polledShare?: number;
  /** A copy to or from a mapping leaves nothing in the page cache. */
  copiesUncached?: boolean;
}

/** A pause of `ns`, of which `spinNs` is spent busy, after each `blocks` I/Os or `workNs` of work. Without a script, only `blocks` counts, and `countsIssues` has to be set. */
export interface ThinkTime {
  ns: number;
  spinNs?: number;
  blocks: number | null;
  workNs?: number | null;
  /** Idle instructions after each I/O. */
  cycles?: number;
  countsIssues: boolean;
  /** Rates do not make up for the pause. */
  movesSchedule?: boolean;
}

/** One thread's orders. Every face compiles to a list of these. The portable engine reads no optional key. */
export interface JobSpec {
  /** Jobs of one group are reported together. */
  group: number;
  /** Indexes of earlier jobs that must end before this one begins. */
  waitsFor: number[];
  /** Ends when the last job that is not in the background does. */
  background: boolean;
  /** Its end ends the jobs in the background. */
  endsOthers?: boolean;
  /** Its failure does not stop the run. */
  failsAlone?: boolean;
  /** Those that it may run on; empty for any. */
  cpus: number[];
  nice?: number | null;
  ioPriority?: number | null;
  engine: JobEngine;
  queueDepth: number;
  direct: boolean;
  tuning: EngineTuning;
  /** Served in turn. Each holds at least the largest block. */
  regions: Region[];
  files?: FileRules;
  /** Of the buffers: the size of reserved huge pages, a folder for a file behind them, and bytes past a page's start. */
  memory?: { shared: boolean; hugePage: number; folder: string | null; misalignment: number };
  directions: Record<Direction, DirectionSpec | null>;
  /** Jobs with the same `hotSeed` agree on the popular blocks of a skewed order. */
  order: { kind: 'sequential' | 'permutation' | 'uniform' | 'zipf' | 'pareto'; skew: number; hotSeed: number };
  seed: number;
  /** Shares from 0 to 1. */
  data: {
    zeros: boolean;
    compressible: number;
    duplicate: number;
    /** Each so many bytes have their compressible share; 0 for the whole block. */
    chunk?: number;
    /** That share, in place of zeros. */
    filler?: BytePattern | null;
    /** How many blocks the duplicates are drawn from; without it, each repeats the last original. */
    workingSet?: number;
    workingSetSeed?: number;
  };
  /** `phase` delays the first I/O by this share of a gap. */
  arrival: { poisson: boolean; phase: number };
  think?: ThinkTime | null;
  /** All count from the end of the warm-up. */
  limits: {
    warmupNs: number;
    durationNs: number | null;
    ios: number | null;
    bytes: number | null;
    /** In place of `ios`: after each so many, the queue drains and the region leaves the page cache. */
    lapIos?: number;
  };
  sync: { flag: 'none' | 'O_SYNC' | 'O_DSYNC'; call: 'fsync' | 'fdatasync'; every: number | null; atEnd: boolean };
  verify: { mode: 'stamp' | 'seal' | 'check'; trail: VerifyCheckpoint } | { mode: 'survey' } | null;
  /** Takes the place of `order`, the directions' rates, `limits.ios`, `limits.bytes`, `sync.every` and `verify`. */
  script?: Script;
  /** An I/O log of all that it does goes there. */
  tracePath?: string | null;
  /** Also times each submission by itself, and counts depths and batches. */
  inDetail?: boolean;
  fineIntervals?: boolean;
}

/** A trim needs no buffer. */
export function bufferBytes({ directions: { read, write }, queueDepth }: JobSpec): number {
  return queueDepth * Math.max(0, ...[read, write].flatMap((one) => one?.blockSizes.map(({ size }) => size) ?? []));
}

/** Exact in a double, as every seed must be. */
export function randomSeed(): number {
  return Math.floor(Math.random() * 2 ** 48);
}

/** A job that makes one sequential pass over a region, with everything else off. */
export function sequentialJob(region: Region, direction: Direction, blockSize: number): JobSpec {
  const only = { weight: 1, blockSizes: [{ size: blockSize, weight: 1 }], iops: null, bytesPerSecond: null };
  return {
    group: 0,
    waitsFor: [],
    background: false,
    cpus: [],
    engine: 'sync',
    queueDepth: 1,
    direct: false,
    tuning: { submitBatch: null, fixedBuffers: null, sqPoll: false, ioPoll: false, forceAsync: 0 },
    regions: [region],
    directions: { read: null, write: null, trim: null, [direction]: only },
    order: { kind: 'sequential', skew: 0, hotSeed: 0 },
    seed: randomSeed(),
    data: { zeros: false, compressible: 0, duplicate: 0 },
    arrival: { poisson: false, phase: 0 },
    limits: { warmupNs: 0, durationNs: null, ios: Math.floor(region.size / blockSize), bytes: null },
    sync: { flag: 'none', call: 'fdatasync', every: null, atEnd: false },
    verify: null,
  };
}
