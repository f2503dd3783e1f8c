import type { Progress, Result, Status } from './result.js';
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
  /** Under `Workload`'s key names. */
  parameters: Record<string, string | number | boolean>;
  metrics: Metric[];
  results: Result[];
}

/** Several tests on one system. */
export interface Scorecard {
  kind: 'scorecard';
  schemaVersion: 1;
  label: string;
  status: Status;
  startedAt: string;
  system: SystemInfo | null;
  suite: { name: string; version: number; scale: number } | null;
  findings: { code: string; message: string }[];
  tests: ScorecardTest[];
}

/** Progress through several runs. `remainingNs` is for all of them. */
export interface SeriesProgress extends Progress {
  /** Null during layout and preparation. */
  test: string | null;
  runsDone: number;
  runsInAll: number;
}
