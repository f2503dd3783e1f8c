// What the dialect hands on. All of it is plain JSON.
import type { ByDirection, Range } from './value-types.js';
import type { OptionName, RawOptions } from './options.js';

export type * from './compound-types.js';
export type { FioEngine } from './engines.js';
export type { ByDirection, Range, SizeOrPercent } from './value-types.js';
export type { OptionName } from './options.js';

/** What the rules between options always fill in. */
interface DerivedOptions {
  /** The smallest and largest block, whichever of bs, bsrange and bssplit gave them. */
  bsrange: ByDirection<Range>;
  ba: ByDirection<number>;
  iodepth_low: number;
  iodepth_batch_complete_max: number;
  verify_backlog_batch: number;
  verify_interval: number;
}

/**
 * Every option under fio's canonical name, after defaults and the rules between options. Sizes are bytes. Times are
 * nanoseconds, bar the two whose names end in `_msec`. Null is an option that is not set and has no default.
 * The paths in `filename` already begin with their folder, and `directory` is then null.
 */
export type FioOptions = Omit<RawOptions, keyof DerivedOptions> & DerivedOptions;

export interface Origin {
  /** Null for the command line. */
  file: string | null;
  line: number | null;
}

/** A canonical name and its value as typed, `''` for a bare switch. In order, with repeats. */
export type TypedOptions = [name: string, value: string][];

/** One section, or one `--name`. Its clones are not spelled out. */
export interface FioJob {
  /** For reports, logs and wait_for: the section's own `name=`, or else its heading. */
  name: string;
  /** What `$jobname` stands for in the names of files. */
  heading: string;
  /** What `directory` named, with or without `filename`. */
  directories: string[];
  options: FioOptions;
  /** The options that the user set, here or globally, and where. */
  given: Partial<Record<OptionName, Origin>>;
  /** The section's own lines, for JSON's "job options". */
  typed: TypedOptions;
  /** The most digits after a point in `percentile_list` as it was typed: normal output labels with as many. */
  percentileDecimals: number;
  /** Where the job begins. */
  origin: Origin;
  /** The reporting group, from 0. The first job of each further job file has `stonewall` set. */
  group: number;
}

export type OutputFormat = 'normal' | 'terse' | 'json' | 'json+';

export interface FioFlags {
  output: string | null;
  /** Each once; never both json and json+. */
  formats: OutputFormat[];
  terseVersion: 3 | 4 | 5;
  eta: 'auto' | 'always' | 'never';
  etaIntervalNs: number;
  etaNewlineNs: number | null;
  statusIntervalNs: number | null;
  readonly: boolean;
  parseOnly: boolean;
  warningsFatal: boolean;
  maxJobs: number | null;
  auxPath: string | null;
  bandwidthLog: boolean;
  idleProf: 'calibrate' | 'system' | 'percpu' | null;
  sections: string[];
}

export interface FioInvocation {
  flags: FioFlags;
  /** For --help, --version, --cmdhelp, --enghelp and --showcmd: print this and run nothing. */
  text: string | null;
  jobs: FioJob[];
  /** For JSON's "global options". */
  globalTyped: TypedOptions;
  /** Sentences, each with its file and line. Under --warnings-fatal, those that fio gives too are thrown instead. */
  warnings: string[];
}
