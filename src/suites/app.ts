// What an application's workload (FS-Mark, pgbench ...) implements in order to run under the suites' harness.
import type { Latency } from '../model/result.js';
import type { ScorecardTest } from '../model/scorecard.js';
import type { SystemInfo } from '../model/system.js';

/** Something that the user may set for a run: `suite(name, { [key]: ... })`, or the key in kebab case as a flag. */
export interface AppOption {
  /** Such as `loadfile` or `pgbenchClients`. Applications that declare the same key share it. */
  key: string;
  /** A `path` reaches the driver made absolute, and a saved report may not replace it. */
  kind: 'number' | 'text' | 'path';
  help: string;
}

/** The light part of an application, which is read to list suites and flags. */
export interface App {
  name: string;
  options: readonly AppOption[];
  load: () => Promise<AppDriver<unknown>>;
}

export interface AppRequest {
  /** As the suite gives them, unchecked. */
  parameters: Readonly<Record<string, unknown>>;
  /** Where they are in the suite, for messages: `tests[2].parameters`. */
  key: string;
  /** Those of the application's options that the user gave. Only their kind has been checked. */
  options: Readonly<Record<string, string | number>>;
  /** Sizes and times are to be multiplied by this. It is 1 for the published test. */
  scale: number;
  /** The machine, with the target's filesystem and device. */
  system: SystemInfo;
}

/** Of one run. Null where it depends on the target's speed. */
export interface AppEstimate {
  durationNs: number | null;
  bytesToWrite: number | null;
  /** The most that it holds on the target at once. */
  spaceBytes: number;
}

export interface AppProgress {
  phase: 'prepare' | 'warmup' | 'measure';
  /** Of this run, from 0 to 1. */
  fraction: number;
  /** Of this run. If left out, it is worked out from the fraction. */
  remainingNs?: number | null;
  bytesPerSecond?: number;
  /** Operations of any kind, a second. */
  iops?: number;
}

export interface AppContext {
  /** The target folder, as an absolute path. The driver makes and removes its own scratch in it. */
  directory: string;
  /** When it fires, settle soon, in any way: what the run then gives or throws is dropped. */
  signal: AbortSignal;
  /** How often progress is wanted. */
  intervalNs: number;
  ioTimeoutNs: number | null;
  /** It never throws. */
  report: (progress: AppProgress) => void;
  /** Runs when the test ends, however it ends (a throw from `open` too), last first. An IodynoError fails the test. */
  defer: (tearDown: () => unknown) => void;
}

/** What one run measured. */
export interface AppRun {
  /** The first is the score, by which the Phoronix rule judges whether runs agree. */
  metrics: { name: string; unit: string; higherIsBetter: boolean; value: number }[];
  /** By kind of operation. The harness adds them up over the scored runs. */
  operations?: Record<string, Latency>;
  /** Versions and durability settings. */
  facts?: ScorecardTest['facts'];
  /** Sentences for the reader of a report, such as that this is a re-implementation. */
  notes?: string[];
}

/** `Settings` is the driver's own: a test's parameters once checked and scaled. */
export interface AppDriver<Settings> {
  /** Writes nothing. An IodynoError refuses the whole suite before anything runs, so throw for bad input only. */
  read(request: AppRequest): Settings | Promise<Settings>;
  /** The suite's title wins over this one. In a scaled run the harness adds the scale to the id and the parameters. */
  identify(settings: Settings): Pick<ScorecardTest, 'id' | 'title' | 'parameters'>;
  estimate(settings: Settings): AppEstimate;
  /**
   * Looks for programs, space, memory and descriptors, and writes nothing. It is called in a dry run, and just before
   * `open`. An IodynoError makes a skipped row with its message.
   */
  check(settings: Settings, folder: string): Promise<void>;
  /**
   * Called once a test. It gives the function that does one run, which is called once a repeat and may keep state.
   * An IodynoError from either makes a row: skipped if it is a refusal, else failed.
   */
  open(settings: Settings, context: AppContext): Promise<() => Promise<AppRun>>;
}
