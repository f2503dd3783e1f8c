import type { Progress } from './result.js';

/** Bytes, or text with a unit: `'4k'`, `'4KB'` and `'4KiB'` are all 4,096. Some keys take a percentage: `'50%'`. */
export type Size = number | string;
/** A time with its unit: `'500ms'`, `'5s'`, `'2m'`. */
export type Duration = string;
/** Bytes a second, or text with a unit: `'100MB/s'` is 10^8, `'100MiB/s'` is 100 x 2^20. */
export type Rate = number | string;

/** Where the I/O goes. Text is a folder, a file or a block device, by what it is. */
export type Target =
  | string
  | {
      /** A folder. Each workload gets a nameless scratch file in it, which goes when the run ends. */
      dir: string;
      /** Gives the scratch file this name, so that later runs reuse it instead of laying it out again. */
      keep?: string;
    }
  | {
      /** A regular file. If absent, it is made and kept. */
      file: string;
      /** Allows writing over a file that exists. */
      destroyData?: boolean;
    }
  | {
      /** A block device. */
      device: string;
      /** Allows writing. A device that is in use is refused even so. */
      destroyData?: boolean;
    };

export type ReadPattern = 'read' | 'randread';
export type WritePattern = 'write' | 'randwrite';
export type TrimPattern = 'trim' | 'randtrim';
export type Pattern = ReadPattern | WritePattern | TrimPattern | 'readwrite' | 'randrw';

/**
 * `sync` is pread and pwrite. `node-fs` is the same through `node:fs` in worker threads, and needs no addon. `null`
 * moves nothing, and shows the cost of iodyno itself.
 */
export type EngineName = 'io_uring' | 'libaio' | 'sync' | 'posixaio' | 'node-fs' | 'null';

export type SyncMode = 'O_SYNC' | 'O_DSYNC' | { call: 'fsync' | 'fdatasync'; every: number | 'end' };
export type Distribution = 'permutation' | 'uniform' | { zipf: number } | { pareto: number };
export type Layout = 'written' | 'allocated' | 'none';

export interface WeightedSize<S = Size> {
  size: S;
  /** Its share of the I/Os, relative to the other weights. */
  weight: number;
}

export interface Tuning {
  /** The most I/Os that go to the kernel in one call. Default: `'auto'`, which adapts to the target. */
  submitBatch?: number | 'auto';
  /** io_uring: register the buffers. Default: `'auto'`, which does without if the kernel refuses. */
  fixedBuffers?: boolean | 'auto';
  /** io_uring: a kernel thread polls for submissions. */
  sqPoll?: boolean;
  /** io_uring: poll the device for completions. It needs poll queues. */
  ioPoll?: boolean;
  /** io_uring: hand every Nth I/O to a kernel worker. */
  forceAsync?: number;
}

export interface Workload {
  name?: string;
  /** Its own target, in place of the run's. */
  target?: Target;
  pattern: Pattern;
  /** One size or a mix. Default: 4 KiB for random patterns, 1 MiB for sequential ones. */
  blockSize?: Size | readonly WeightedSize[];
  /** I/Os in flight per job. Default: 1. */
  queueDepth?: number;
  /** Threads issuing I/O. Default: 1. */
  jobs?: number;
  /** Default: `'auto'`, the first of io_uring, libaio, sync and node-fs that can be had. A named engine is never swapped. */
  engine?: EngineName | 'auto';
  /** Bypass the page cache with O_DIRECT. Default: true. */
  direct?: boolean;
  /** The region's length, shared by the jobs. Default: 1 GiB of scratch, or all of a file or device. */
  size?: Size;
  /** Where the region starts. Default: 0. */
  offset?: Size;
  /** Stop after this long. The first of `duration`, `bytes` and `ios` to be reached ends it; with none, 5 s. */
  duration?: Duration;
  /** Stop after this many bytes over all jobs. A percentage is of the region. */
  bytes?: Size;
  /** Stop after this many I/Os over all jobs. */
  ios?: number;
  /** Run until the other workloads end. */
  background?: boolean;
  /** Run this long first, uncounted. */
  warmup?: Duration;
  /** How new scratch is made. Default: `'written'`, in full. */
  layout?: Layout;
  /** Each job gets its own part of the region (the default), or all of it. */
  sharing?: 'split' | 'overlap';
  /** The share of reads in `readwrite` and `randrw`. Default: 50. */
  readPercent?: number;
  /** A cap, in total over the jobs. It also turns on `responseTime`. */
  rate?: { iops?: number; bandwidth?: Rate; arrival?: 'even' | 'poisson' };
  /** Each job lets its queue drain and then pauses, after each I/O or each so many, as an application would. */
  thinkTime?: Duration | { duration: Duration; every?: number };
  /** An open flag, or a call after every so many writes of a job, timed under `sync`. */
  sync?: SyncMode;
  /** How random offsets are drawn. Default: `'permutation'`, each block once a pass. */
  distribution?: Distribution;
  /** What is written. Default: `'random'`, which neither compresses nor dedupes. */
  data?: 'random' | 'zeros' | { compressPercent?: number; dedupePercent?: number };
  /** Write blocks that describe themselves, then read them back past the cache. */
  verify?: boolean;
  /** Repeats a run's offsets and data. Default: fresh each run, and recorded in the result's settings. */
  seed?: number;
  /** Pins the jobs to these CPUs, in turn. */
  cpus?: readonly number[];
  tuning?: Tuning;
}

/** What everything long takes. */
export interface Supervision<P = Progress> {
  /** Aborting rejects with an `AbortError`. */
  signal?: AbortSignal;
  /** The length of an interval, in results and between progress events. Default: `'250ms'`. */
  interval?: Duration;
  /** Fails the run when one I/O takes longer than this. */
  ioTimeout?: Duration;
  /** If it throws or rejects, the run ends with its error. */
  onProgress?: (progress: P) => unknown;
}

/** How the hosts of a cluster are reached. */
export interface Via {
  launcher: 'ssh' | 'slurm';
  /** Names, or ranges such as `'node[01-16]'`. For Slurm, the nodes to ask for. */
  hosts?: string | readonly string[];
  /** A file with a host on each line. */
  hostfile?: string;
  /** Slurm: how many nodes. Default: those in `hosts`, or else all of the current allocation. */
  nodes?: number;
  /** ssh: a config file in place of the user's own. */
  sshConfig?: string;
  /** Slurm: more arguments for srun, such as `'--partition=io'`. */
  srunOptions?: readonly string[];
  /**
   * How iodyno is started on a host: text for its shell, or a program and its arguments. Default: this very Node and
   * iodyno if the host has them at the same paths, or else `iodyno`.
   */
  remoteCommand?: string | readonly string[];
  /** A host that is silent for this long is given up on, and a host that hears nothing for as long stops. Default: `'8s'`. */
  hostTimeout?: Duration;
  /** The most launches that are under way at once. Default: 10. */
  parallel?: number;
  /** Hears at once of a wait in Slurm's queue, and of a host that is lost. */
  onNotice?: (message: string) => unknown;
}

export interface RunOptions<
  W extends Workload | readonly Workload[] = Workload | readonly Workload[],
> extends Supervision {
  /** May be left out where every workload has its own, or uses the null engine. */
  target?: Target;
  /** Several start together, after all layouts. */
  workload: W;
  /** Run first, in order and uncounted, on the same files. */
  prepare?: Workload | readonly Workload[];
  /** Runs on many hosts together, in place of this one. Sizes, counts and rates are then each host's. */
  via?: Via | 'slurm';
}

export interface VerifyOptions extends Supervision {
  /** A file or a block device. It is only read. */
  target: Target;
  /** With `size`, the part in which to look for verified writes. Default: all of the target. */
  offset?: Size;
  size?: Size;
}
