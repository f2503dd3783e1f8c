// What an application (FS-Mark, pgbench ...) implements so that an experiment can run it.
import type { Latency } from '../model/result.js';
import type { ScorecardTest } from '../model/scorecard.js';
import type { SystemInfo } from '../model/system.js';

export interface AppRequest {
  /** As the suite gives them, not validated. */
  parameters: Readonly<Record<string, unknown>>;
  /** The path of `parameters` in the suite, for messages: `tests[2].parameters`. */
  key: string;
  /** The application's options that the user gave. Only their types have been validated. */
  options: Readonly<Record<string, string | number>>;
  /** The factor for sizes and times. 1 is the published test. */
  scale: number;
  /** The machine, with the target's filesystem and device. */
  system: SystemInfo;
}

/** The cost of one run. Null where it depends on the target's speed. */
export interface AppEstimate {
  durationNs: number | null;
  bytesToWrite: number | null;
  /** Peak space used on the target. */
  spaceBytes: number;
}

/** The progress of one run. */
export interface AppProgress {
  phase: 'prepare' | 'warmup' | 'measure';
  /** From 0 to 1. */
  fraction: number;
  /** Default: extrapolated from `fraction`. */
  remainingNs?: number | null;
  bytesPerSecond?: number;
  /** Operations of any kind per second. */
  iops?: number;
}

export interface AppContext {
  /** The target directory's absolute path. The driver creates and removes its own scratch files there. */
  directory: string;
  /** After an abort the driver should settle soon. What it then returns or throws is ignored. */
  signal: AbortSignal;
  /** How often to report progress. */
  intervalNs: number;
  ioTimeoutNs: number | null;
  /** Never throws. */
  report: (progress: AppProgress) => void;
  /**
   * Registers a teardown step. Steps run in reverse order however the test ends, even if `open` throws.
   * An IodynoError from a step fails the test.
   */
  defer: (tearDown: () => unknown) => void;
}

/** What one run measured. */
export interface AppRun {
  /** The first metric is the score, by which the Phoronix rule decides whether runs agree. */
  metrics: { name: string; unit: string; higherIsBetter: boolean; value: number }[];
  /** Latencies by kind of operation. The test's row merges those of all scored runs. */
  operations?: Record<string, Latency>;
  /** Versions and durability settings. */
  facts?: ScorecardTest['facts'];
  /** Sentences for the report, such as that the test is a re-implementation. */
  notes?: string[];
}

/** `Settings` is the driver's own type for a test's validated, scaled parameters. A driver must not modify them. */
export interface AppDriver<Settings> {
  /** Writes nothing. An IodynoError refuses the whole suite before anything runs, so throw only for bad input. */
  read(request: AppRequest): Settings | Promise<Settings>;
  /** A title in the suite overrides this one. A scaled suite adds its scale to the id and the parameters. */
  identify(settings: Settings): Pick<ScorecardTest, 'id' | 'title' | 'parameters'>;
  estimate(settings: Settings): AppEstimate;
  /**
   * Checks for programs, space, memory and file descriptors, and writes nothing. Called in a dry run, and just before
   * `open`. An IodynoError skips the test.
   */
  check(settings: Settings, directory: string): Promise<void>;
  /**
   * Called once per test. Returns the function that does one run, which may keep state between runs.
   * An IodynoError from either skips the test if it is a refusal, and otherwise fails it.
   */
  open(settings: Settings, context: AppContext): Promise<() => Promise<AppRun>>;
}
