import type { Latency, Progress, Result, Status } from './result.js';
import type { SystemInfo } from './system.js';

export interface Metric {
  /** Such as `read.iops`, `write.bandwidth`, `sync.p99` or `cpu.perIo`. */
  name: string;
  unit: string;
  higherIsBetter: boolean;
  value: number;
  aggregate: 'mean' | 'best';
  /** One for each repeat. */
  samples: number[];
  /** How many runs it rests on, where a source gives that and not the samples. */
  runs?: number;
  /** Null with fewer than two samples. */
  standardError: number | null;
}

export interface ScorecardTest {
  /** The same for the same test from any source. */
  id: string;
  title: string;
  /** `'skipped'` could not run here; `error` says why. */
  status: Status | 'skipped';
  error: string | null;
  /** Under `Workload`'s key names, such as `queueDepth` or `rate.iops`. Sizes are in bytes. */
  parameters: Record<string, string | number | boolean>;
  metrics: Metric[];
  results: Result[];
  /** What a reader should know of this test, such as that it is a re-implementation. */
  notes?: string[];
  /** Of an application's test: each kind of operation, over all the scored runs. */
  operations?: Record<string, Latency>;
  /** What was so when it ran and is no parameter, such as a program's version and its durability settings. */
  facts?: Record<string, string | number | boolean>;
}

/** What the figures mean, in plain words. */
export interface Finding {
  /** Such as `LATENCY_BOUND`, `LINK_CEILING`, `KNEE` or `ENGINE_WINNER`. */
  code: string;
  message: string;
  /** True for a likely cause that the figures suggest and do not prove. The message says so too. */
  inferred: boolean;
  /** The ids of the tests that it rests on. The one that it names as the answer comes first. */
  tests: string[];
}

/** Where an imported scorecard came from. */
export interface ScorecardSource {
  /** The program that measured it, such as `fio` or `CrystalDiskMark`. */
  tool: string;
  version?: string;
  /** Of a published result: its title, and where it is. */
  title?: string;
  url?: string;
  author?: string;
}

/** Several tests on one system. */
export interface Scorecard {
  kind: 'scorecard';
  schemaVersion: 1;
  label: string;
  status: Status;
  /** ISO 8601; of an imported one, without a zone or empty, as its source has it. */
  startedAt: string;
  system: SystemInfo | null;
  /** Of an imported one: its system as the source describes it, such as `{ Processor: '...', Disk: '...' }`. */
  systemTable?: Record<string, string>;
  /** Absent where iodyno measured it. */
  source?: ScorecardSource;
  /** With a `scale` other than 1, sizes and times were multiplied by it, and the tests are not the published ones. */
  suite: {
    name: string;
    version: number;
    scale: number;
    /** The target's path. */
    target?: string;
    /** Stands for the suite's tests as they were defined, so that a run is not resumed with others. */
    digest?: string;
  } | null;
  findings: Finding[];
  tests: ScorecardTest[];
}

/** Progress through several runs. `remainingNs` is for all of them, and so is `fraction` once they have begun. */
export interface SeriesProgress extends Progress {
  /** Null during layout and preparation. */
  test: string | null;
  /** Nothing is running: the method calls for a rest. */
  resting: boolean;
  runsDone: number;
  /** It grows when a suite's rule calls for more runs. */
  runsInAll: number;
}
