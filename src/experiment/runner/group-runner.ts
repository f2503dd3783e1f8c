// What block and application test groups implement, for `estimateExperiment` and `runExperiment`.
import type { IodynoError } from '../../model/errors.js';
import type { Plan } from '../../model/plan.js';
import type { Finding } from '../../model/scorecard.js';
import type { SystemInfo } from '../../model/system.js';
import type { TestGroup } from '../experiment.js';
import type { TestState } from './test-state.js';

/** A test whose fixture is set up. */
export interface ReadyTest {
  state: TestState;
  runOnce: () => Promise<void>;
}

export interface GroupRunner {
  readonly group: TestGroup;
  readonly tests: readonly TestState[];
  /** Null until the target has been inspected. */
  readonly system: SystemInfo | null;
  /** The error that kept all of the group's block tests from starting. */
  readonly startError: IodynoError | null;
  /** Skips the tests that cannot run, and writes nothing. Returns the plan of the group's block tests, if any can run. */
  dryRun(): Promise<Plan | null>;
  /** Sets up the fixture, calls `work` unless that fails, and tears the fixture down. */
  withFixture(work: (tests: readonly ReadyTest[]) => Promise<void>): Promise<void>;
  /** Called after each round. May add runs to the tests. */
  afterRound?(): void;
  findings(): Finding[];
}
