// What a run measured, raw: every format is a pure function of this. All of it counts from the end of ramp_time.
import type { Moments, LatencySummary } from '../../backend/operations.js';
import type { IdlenessFigures } from '../../os/linux/cpu-idle.js';
import type { DiskFigures } from '../../os/linux/disk-util.js';
import type { FioJob } from '../parse/types.js';

export type { DiskFigures, IdlenessFigures };

export interface DirectionFigures {
  /** Moved by the I/Os that completed. */
  bytes: number;
  /** I/Os issued, failed ones too. */
  ios: number;
  /** Those that moved fewer bytes than they asked for. */
  shortIos: number;
  /** The time that the rates are over: the clone's, or only its verify passes' for a writer's reads. */
  runtimeNs: number;
  /** Fine (128-step) tallies. Null where the options or the engine leave one unmeasured; `bytes` in them is not read. */
  slat: LatencySummary | null;
  clat: LatencySummary | null;
  lat: LatencySummary | null;
  /** KiB/s, one sample a window (bwavgtime, or log_avg_msec under a log); null if no window closed. */
  bandwidth: Moments | null;
  /** I/Os a second, likewise. */
  iops: Moments | null;
}

export interface FioFailure {
  /** Positive; 84 for a block that fails verify. */
  errno: number;
  /** The system call or step that failed, in a word or two: `read`, `open`, `verify`. */
  call: string;
  file: string | null;
  offset: number | null;
}

/** What `SteadyState.figures()` gives. */
export interface SteadyStateFigures {
  attained: boolean;
  /** What was last compared with the limit: in percent of the mean if the limit is, else in IOPS or bytes a second. */
  criterion: number;
  /** Of the last full window; 0 for the one that the criterion does not use. */
  maxDeviation: number;
  slope: number;
  /** The window's samples, oldest first. */
  iops: number[];
  bytesPerSecond: number[];
}

/** One thread: a job, or one of its `numjobs` clones. */
export interface CloneFigures {
  job: FioJob;
  /** Within the job, from 0. */
  clone: number;
  /** The kernel's id of its thread, shown as `pid`; 0 if it never started. */
  threadId: number;
  /** When it began its I/O, on the clock that job_start_clock_id names (epoch ms by default); 0 if it has not. */
  startMs: number;
  /** How long it has been at its I/O; the CPU's percentages are of this. */
  runtimeNs: number;
  /** What ended it or, under continue_on_error, the first error that it went on from. */
  failure: FioFailure | null;
  /** Errors that it went on from. */
  ignoredErrors: number;
  /** Null for a direction that it issued nothing in. */
  read: DirectionFigures | null;
  write: DirectionFigures | null;
  trim: DirectionFigures | null;
  /** Times of the periodic fsync, fdatasync and sync_file_range calls; end_fsync and fsync_on_close give none. */
  sync: LatencySummary | null;
  /** How many of those were fsync. */
  fsyncs: number;
  userNs: number;
  systemNs: number;
  /** Voluntary and involuntary. */
  contextSwitches: number;
  majorFaults: number;
  minorFaults: number;
  /** I/Os by the depth at their issue, themselves included: 1, 2-3, 4-7, 8-15, 16-31, 32-63, 64 and more. */
  depths: ArrayLike<number>;
  /** Calls by the number of I/Os that they submitted: 0, 1-4, 5-8, 9-16, 17-32, 33-64, more. */
  submits: ArrayLike<number>;
  /** Calls by the number that they reaped, in the same bins. */
  completions: ArrayLike<number>;
  /** The depth that latency_target settled on; null without one, and the depth asked for is shown. */
  latencyDepth: number | null;
  /** Null without the steadystate option. Clones that are reported as one share theirs. */
  steadyState: SteadyStateFigures | null;
}

export interface FioDiagnostic {
  code: string;
  severity: 'info' | 'warning';
  message: string;
  /** The job's name, or empty if it is about the whole run. */
  workload: string;
}

/** The final figures, or those so far for --status-interval. */
export interface RunFigures {
  /** Epoch ms of this report. */
  nowMs: number;
  /** Since the first job was started, ramp time and all. */
  elapsedNs: number;
  /** What is thought to be left; 0 in the final report. */
  remainingNs: number;
  /** In the jobs' order, each job's clones together. Those with stats=0 too. */
  clones: CloneFigures[];
  diagnostics: FioDiagnostic[];
  /** Empty if no job has disk_util, or no disk lies under its files. */
  disks: DiskFigures[];
  idleness: IdlenessFigures | null;
}
