// What a job can do beyond one pattern on open files. The twin of native/script/spec.h and native/job/file_rules.h.
import type { Direction } from '../model/result.js';

/** When a job's files are opened and closed, and what happens then. What is left out is off. */
export interface FileRules {
  /** Other than `open` and `nothing`, this call is the job's I/O, and is what is timed. */
  action?: 'open' | 'nothing' | 'create' | 'stat' | 'lstat' | 'statx' | 'unlink' | 'mkdir' | 'rmdir';
  /** How a file that ends before its region does is grown when it is opened. */
  allocation?: 'none' | 'if-possible' | 'posix' | 'keep-size' | 'truncate';
  advice?: 'none' | 'random' | 'sequential' | 'no-reuse';
  /** Against other jobs of this process that use the same name, for each I/O. */
  locking?: 'none' | 'exclusive' | 'readwrite';
  /** True unless said; else each is opened when it is first needed. */
  opensAtSetUp?: boolean;
  creates?: boolean;
  maps?: boolean;
  mapsHugePages?: boolean;
  /** At each opening, and when a pass wraps around. */
  dropsCache?: boolean;
  dropsCacheOnClose?: boolean;
  syncsOnClose?: boolean;
  unlinksEachPass?: boolean;
  /** One of the kernel's RWH_WRITE_LIFE values. */
  writeHint?: number;
  mostOpen?: number;
}

/** Bytes that repeat through a block. At each of the slots, eight of them give way to the block's offset. */
export interface BytePattern {
  bytes: number[];
  offsetSlots: number[];
}

/** How often each block, or each file, is drawn. */
export interface Popularity {
  kind: 'uniform' | 'zipf' | 'pareto' | 'normal' | 'zoned';
  /** Of a normal distribution: its deviation, as a share of all. */
  skew?: number;
  /** Where the most popular lie, from 0 to 1; without it, they are scattered. */
  centre?: number | null;
  /** In order from the start. Each takes `share` of the region, or `bytes` if that is not 0. Weights add up to 1. */
  zones?: { weight: number; share: number; bytes: number }[];
}

export interface Lane {
  /** Not 0: lengths are any multiple of it between the direction's two block sizes. */
  sizeStep: number;
  alignment: number;
  randomShare: number;
  /** 0 for no limit. */
  bytesPerSecond: number;
  popularity: Popularity;
}

/** I/Os that go over the files, pass after pass. A pass ends when every file has been gone over. */
export interface Passes {
  lanes: Record<Direction, Lane>;
  /** Null goes on until the time is up. */
  loops: number | null;
  /** Each of these two, times `loops`, ends the job. */
  bytes: number | null;
  ios: number | null;
  /** Makes more passes than `loops`, until `bytes` are done. */
  repeatsToAmount: boolean;
  /** A file starts over at its end, within the pass. */
  wraps: boolean;
  sameEachPass: boolean;
  /** Random I/O takes each block once a pass. */
  visitsOnce: boolean;
  /** Each write follows a trim of its range. */
  trimsFirst: boolean;
  /** The read sizes are for sequential I/Os and the write sizes for random ones. */
  sizesByOrder: boolean;
  /** The last I/O of a file is cut to fit, whatever the block sizes. */
  shrinksLast: boolean;
  /** Bytes between sequential I/Os; may be negative. */
  skip: number;
  /** I/Os from each random offset: in sequence or, with `runStays`, at that same offset. */
  run: number;
  runStays: boolean;
  /** `zoneSize` bytes are moved within each `zoneRange`, and `zoneSkip` lies between ranges. 0 for no zones. */
  zoneSize: number;
  zoneRange: number;
  zoneSkip: number;
  /** Else at random, by `filePopularity`. */
  filesInTurn: boolean;
  filePopularity: Popularity;
  /** I/Os on a file before the next has its turn. */
  fileRun: number;
  /** In writes; 0 for never. */
  fsyncEvery: number;
  fdatasyncEvery: number;
  syncRangeEvery: number;
}

/** Blocks that can be checked, in the layout that fio uses. */
export interface BlockCheck {
  /** `earlier-writes` works out what the job would have written, and reads only that. `none` only writes. */
  mode: 'none' | 'own-writes' | 'every-read' | 'earlier-writes';
  /** A name from native/verify/digest.cc; null for the pattern alone, with no header. */
  digest: string | null;
  /** Reads back, and takes every block for good. */
  pretends: boolean;
  /** Bytes to a header; 0 for one a block. */
  interval: number;
  headerOffset: number;
  pattern: BytePattern | null;
  patternInterval: number;
  checksSequence: boolean;
  checksSeed: boolean;
  /** A write may land on an earlier one of the same pass. */
  mayOverlap: boolean;
  /** Once this many writes are unchecked, `batch` are read back. 0 waits for the end of the pass. */
  backlog: number;
  batch: number;
  jobNumber: number;
  /** Bad blocks are saved there. */
  dumpFolder: string | null;
}

/** Files with a line for each I/O. */
export interface SampleLogs {
  paths: Partial<Record<'whole' | 'submission' | 'completion' | 'bandwidth' | 'count', string>>;
  withOffset: boolean;
  withIssueTime: boolean;
  /** As it is to be printed. */
  priority: string;
  /** Times are on the clock with this id, and not from the job's start. */
  epochClock: number | null;
}

export interface Script {
  passes?: Passes;
  /** In place of passes: a file of native/script/replay.h's records. */
  replay?: string;
  check?: BlockCheck | null;
  /** Seeks the greatest depth at which `percent` of a window's I/Os take at most `ns`. */
  latencyTarget?: { ns: number; windowNs: number; percent: number; keepsSeeking: boolean } | null;
  logs?: SampleLogs | null;
  /** A full queue drains to this before it is refilled. */
  lowDepth?: number | null;
  serializesOverlap?: boolean;
  /** A full disk is the end of the job, and no failure. */
  fillsDevice?: boolean;
  syncRangeFlags?: number;
  /** A slower I/O fails the job. */
  longestNs?: Record<Direction, number | null>;
  /** The errnos that the job goes on from. */
  forgiven?: Record<'read' | 'write' | 'check', number[]>;
}
