// What every face compiles to, and the executor runs. All of it is plain data.
import type { ErrorCode } from '../model/errors.js';
import type { Layout } from '../model/options.js';
import type { Explanation, Remedy } from '../model/remedy.js';
import type { Diagnostic, Settings } from '../model/result.js';
import type { TargetInfo } from '../model/system.js';
import type { TargetFacts } from './facts.js';
import type { FileOptions, JobSpec } from './job-spec.js';

/** Which existing files and devices a face lets a run change. */
export interface WritePolicy {
  /**
   * - `nothing`: only what the run creates, and kept scratch.
   * - `unused`: any file or device that is not in use. A device is held exclusively.
   * - `blank`: any regular file, and a device that is not in use and has no known signature. The device stays shared.
   * - `anything`: no check at all.
   */
  allows: 'nothing' | 'unused' | 'blank' | 'anything';
  /** How the user of this face allows more. */
  remedy: Remedy;
}

/** How a file gets its size and contents. */
export interface LayoutSpec {
  contents: Layout;
  data: JobSpec['data'];
  /** For a file that is opened by name: how its blocks are reserved. */
  allocation?: FileOptions['allocation'];
  /** Ends with an fsync. */
  syncs: boolean;
  /** Adjacent files with the same batch number are laid out, and undone, together. */
  batch?: number;
  /** The batch need not wait for earlier batches, unless they have a file in common. */
  concurrent?: boolean;
}

/** A file or device that jobs do I/O on. */
export interface PlannedFile {
  target: TargetFacts;
  /** The only job group that fails if this file is refused or cannot be laid out. Null if the whole run fails. */
  group: number | null;
  action: 'create' | 'replace' | 'extend' | 'use';
  /** `create` makes a directory. */
  isDirectory?: boolean;
  size: number;
  /** The run changes or deletes it. */
  writable: boolean;
  policy: WritePolicy;
  /** Some job needs O_DIRECT on it. */
  direct: boolean;
  /** Some job syncs it. Only set for a file that is held by a descriptor. */
  isSynced?: boolean;
  /** It is created empty, and jobs extend it up to `size`. */
  isAppended?: boolean;
  layout: LayoutSpec;
  /** Layout covers the bytes from here to `size`. */
  layoutFrom: number;
  /** Some job writes data that is not random. Kept scratch records this. */
  isShaped: boolean;
  /** How much of the filesystem's free space it may take. */
  newBytes: number;
}

/** A file that the run reads or writes besides its planned files: a job file, a trace, a log, a report. */
export interface SidePath {
  path: string;
  /** A `target` is a data file with no PlannedFile, since its job was refused or is planned later. */
  use: 'input' | 'output' | 'target';
  /** For messages, such as 'the job file'. */
  what: string;
  /** Side files with the same value may be one file, as the logs that jobs append to are. */
  sharedAs?: string;
  /** The only job group that fails if this output may not be written. */
  group?: number;
  /** Every output has one. */
  policy?: WritePolicy;
  /** Whether the output can be written does not show before the run, or does not matter. */
  skipsAccessCheck?: boolean;
  /** Replace those of the guard's refusals. */
  code?: ErrorCode;
  remedy?: Remedy;
}

export interface SideFile extends Omit<SidePath, 'path'> {
  target: TargetFacts;
}

/** A diagnostic whose remedy has yet to be put in a face's words. */
export type Observation = Pick<Diagnostic, 'code' | 'severity'> & Explanation;

/** Jobs that are reported and diagnosed together. */
export interface PlannedWorkload {
  name: string;
  /** For the result. Diagnostics read from it only what was asked for, and take the rest from `jobs`. */
  settings: Settings;
  /** The engine as the user named it. */
  engineName: string;
  jobs: JobSpec[];
  /** One for each filesystem or device that the jobs use. The first file's comes first. */
  targets: TargetInfo[];
  /** What the face noticed while compiling. */
  observations: Observation[];
}

/** Workloads whose jobs start together, and share a clock and a deadline. */
export interface JobGroup {
  phase: 'prepare' | 'measure';
  /** If there are several, each job's `series` is the index of its workload. */
  workloads: PlannedWorkload[];
  /** Of results and progress. */
  intervalNs: number;
  /** Of the samples that observers get, if they need shorter ones. It divides `intervalNs`. */
  samplingNs?: number;
  /** A stage starts when all groups of the stages before have ended. The numbers never fall. */
  stage: number;
  /** An earlier group of the same stage, which must end first. */
  after?: number;
  /** From the start of the first stage. */
  delayNs?: number;
  /** The groups that finish early when this one ends or fails: by their indexes, all, or all that have begun. */
  endsOthers?: { on: 'end' | 'failure'; groups: number[] | 'all' | 'begun' };
  /** Its files are laid out, and its jobs do not run. */
  layoutOnly?: boolean;
  /** Reads the regions into the page cache first. */
  preReads?: boolean;
  /** What is deleted at its end, of the paths that its jobs open by name. A device never is. */
  removes?: 'files' | 'files-and-directories';
}

export interface RunPlan {
  /** A region's `file` is an index into this list. */
  files: PlannedFile[];
  sideFiles: SideFile[];
  groups: JobGroup[];
}

export const listJobs = ({ workloads }: JobGroup): JobSpec[] => workloads.flatMap(({ jobs }) => jobs);

export const layoutBytes = ({ layout, size, layoutFrom }: PlannedFile): number =>
  layout.contents === 'written' ? size - layoutFrom : 0;

/** When a rate counts as steady. */
export interface SteadyStateGoal {
  metric: 'iops' | 'bw';
  /** Judge the least-squares slope, instead of the largest deviation from the mean. */
  slope: boolean;
  /** IOPS or bytes a second, unless `isPercent`. */
  limit: number;
  /** The limit is a percentage of the mean. */
  isPercent: boolean;
}
