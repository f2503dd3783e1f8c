import type { EngineName, WeightedSize } from '../contract/options.js';
import type { Direction } from '../contract/result.js';

export interface Range {
  offset: number;
  size: number;
}

export interface Region extends Range {
  /** An index into the plan's files; null for the null engine. */
  file: number | null;
}

export interface DirectionSpec {
  /** Its share of the job's I/Os. */
  weight: number;
  blockSizes: WeightedSize<number>[];
  iops: number | null;
  bytesPerSecond: number | null;
}

/** One workload's verified writes, as every block describes them. */
export interface Writing {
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
export interface Trail {
  writing: Writing;
  job: number;
  /** Its first this many writes had completed. */
  settled: number;
  /** And it made no more. */
  sealed: boolean;
  /** In a seal: every job of the writing had settled at least this many. It speaks for a job whose own seal is lost. */
  leastSettled: number;
}

/** One thread's orders. Every face compiles to a list of these. */
export interface JobSpec {
  /** Jobs of one group are reported together. */
  group: number;
  /** Indexes of earlier jobs that must end before this one begins. */
  waitsFor: number[];
  /** Ends when the last job that is not in the background does. */
  background: boolean;
  cpu: number | null;
  engine: EngineName;
  queueDepth: number;
  direct: boolean;
  /** Null is automatic. */
  tuning: {
    submitBatch: number | null;
    fixedBuffers: boolean | null;
    sqPoll: boolean;
    ioPoll: boolean;
    forceAsync: number;
  };
  /** Served in turn. Each holds at least the largest block. */
  regions: Region[];
  directions: Record<Direction, DirectionSpec | null>;
  /** Jobs with the same `hotSeed` agree on the popular blocks of a skewed order. */
  order: { kind: 'sequential' | 'permutation' | 'uniform' | 'zipf' | 'pareto'; skew: number; hotSeed: number };
  seed: number;
  /** Shares from 0 to 1. */
  data: { zeros: boolean; compressible: number; duplicate: number };
  /** `phase` delays the first I/O by this share of a gap. */
  arrival: { poisson: boolean; phase: number };
  /** All count from the end of the warm-up. */
  limits: { warmupNs: number; durationNs: number | null; ios: number | null; bytes: number | null };
  sync: { flag: 'none' | 'O_SYNC' | 'O_DSYNC'; call: 'fsync' | 'fdatasync'; every: number | null; atEnd: boolean };
  verify: { mode: 'stamp' | 'seal' | 'check'; trail: Trail } | { mode: 'survey' } | null;
}

/** Exact in a double, as every seed must be. */
export function freshSeed(): number {
  return Math.floor(Math.random() * 2 ** 48);
}

/** A job that makes one sequential pass over a region, with everything else off. */
export function onePass(region: Region, direction: Direction, blockSize: number): JobSpec {
  const only = { weight: 1, blockSizes: [{ size: blockSize, weight: 1 }], iops: null, bytesPerSecond: null };
  return {
    group: 0,
    waitsFor: [],
    background: false,
    cpu: null,
    engine: 'sync',
    queueDepth: 1,
    direct: false,
    tuning: { submitBatch: null, fixedBuffers: null, sqPoll: false, ioPoll: false, forceAsync: 0 },
    regions: [region],
    directions: { read: null, write: null, trim: null, [direction]: only },
    order: { kind: 'sequential', skew: 0, hotSeed: 0 },
    seed: freshSeed(),
    data: { zeros: false, compressible: 0, duplicate: 0 },
    arrival: { poisson: false, phase: 0 },
    limits: { warmupNs: 0, durationNs: null, ios: Math.floor(region.size / blockSize), bytes: null },
    sync: { flag: 'none', call: 'fdatasync', every: null, atEnd: false },
    verify: null,
  };
}
