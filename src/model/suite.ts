import type { Duration, EngineName, Size, Supervision, Target, Via, Workload } from './options.js';
import type { Scorecard, SeriesProgress } from './scorecard.js';

/** How a test is repeated and scored. A suite's own keys are the defaults of its tests. */
export interface SuiteMethod {
  /**
   * How many runs are scored. `'phoronix'` is the Phoronix Test Suite's rule: three, and more while they disagree.
   * `'phoronix-2017'` is that rule as it was then. Default: 1.
   */
  runs?: number | 'phoronix' | 'phoronix-2017';
  /** Runs that come first and are not scored. Default: 0. */
  unscoredRuns?: number;
  /** Whether a figure is the mean of the runs, or the best of them. Default: `'mean'`. */
  aggregate?: 'mean' | 'best';
  /** A rest between the test before and this one. */
  idleBeforeTest?: Duration;
  /** A rest before each run. */
  idleBeforeRun?: Duration;
}

/** A test of block I/O. Neighbouring ones share one file, which is laid out once. */
export interface BlockTest extends SuiteMethod {
  /** Default: made from its settings. */
  title?: string;
  /** Several start together, and the figures are their total. A workload here has no `target` of its own. */
  workload: Workload | readonly Workload[];
  /**
   * Each run covers the region a whole number of times: the fewest that fill `duration` at the speed of the run before.
   * The first run ends by the clock, so leave it unscored.
   */
  wholeSweeps?: boolean;
  /** In a suite with `steadyState`: this test has to be steady before the rounds end. */
  tracked?: boolean;
}

/** A test that runs an application's workload in the target folder. */
export interface AppTest extends SuiteMethod {
  title?: string;
  /** Such as `'fs-mark'` or `'pgbench'`. */
  app: string;
  /** Each application has its own. */
  parameters?: Readonly<Record<string, string | number | boolean>>;
}

/** The tests of a built-in suite, with that suite's method. */
export interface IncludedSuite {
  include: string;
  /** Only the tests that these select, as `--only` does. */
  only?: readonly string[];
}

export type SuiteTest = BlockTest | AppTest | IncludedSuite;

/** SNIA's rule: all tests run in rounds, until each tracked one is steady over the last few. */
export interface SteadyState {
  /** How many rounds have to agree. Their mean is the figure. Default: 5. */
  window?: number;
  /** Default: 25. */
  mostRounds?: number;
}

/** A benchmark as data. A suite file is this, as JSON. */
export interface SuiteDefinition extends SuiteMethod {
  /** For editors; iodyno ignores it. */
  $schema?: string;
  name: string;
  /** Raise it when the tests change, since scorecards are compared and resumed by it. Default: 1. */
  version?: number;
  /** One line on what it measures. */
  summary?: string;
  /** What a reader of its results should know. They become findings. */
  notes?: readonly string[];
  /** Run first, in order and uncounted, on the block tests' file. */
  prepare?: Workload | readonly Workload[];
  /** Each run of a block test gets new scratch, laid out anew. It does not go with `prepare` or `steadyState`. */
  freshFile?: boolean;
  /** Takes the place of `runs`. It is for block tests only. */
  steadyState?: SteadyState;
  tests: readonly SuiteTest[];
}

/** An abort rejects with an `AbortError` that has the `scorecard` so far. */
export interface SuiteOptions extends Supervision<SeriesProgress> {
  /** Applications' tests need a folder. */
  target: Target;
  /** The scorecard's name in reports. Default: the target's path. */
  label?: string;
  /** Multiplies sizes and times. The scorecard says so, and so does each test's id. Default: 1. */
  scale?: number;
  /** Runs only the tests with one of these as their id, title or application, or else in their id or title. */
  only?: string | readonly string[];
  /** In place of the suite's own number of scored runs. */
  runs?: number;
  /** These four take the place of the block tests' own, and are not scaled. */
  engine?: EngineName | 'auto';
  direct?: boolean;
  size?: Size;
  duration?: Duration;
  /** A scorecard of this suite on this target, to continue: its complete tests are kept, and the others run. */
  resume?: Scorecard;
  /** Gets the scorecard so far after each test, and is waited for. If it throws, the run ends with its error. */
  onTest?: (scorecard: Scorecard) => unknown;
  /** Runs a suite of block tests on many hosts together, in place of this one. */
  via?: Via | 'slurm';
  /** Applications have options of their own, such as `loadfile`. `listSuites` names them. */
  [applicationOption: string]: unknown;
}

/** A built-in suite. */
export interface SuiteListing {
  name: string;
  version: number;
  summary: string;
  /** Those of its applications. */
  options: { key: string; help: string }[];
  /** It can be changed and run, or saved as a suite file. */
  definition: SuiteDefinition;
}
