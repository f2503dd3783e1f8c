// Resuming a scorecard: what must be unchanged, which tests still have to run, and what is kept.
import { IodynoError } from '../model/errors.js';
import type { Scorecard } from '../model/scorecard.js';
import type { SystemInfo } from '../model/system.js';
import { showValue } from '../input/readers.js';
import type { Experiment } from '../experiment/experiment.js';
import type { ExpandedTest } from './expand.js';

function refuse(problem: string): never {
  throw new IodynoError(
    'INVALID_OPTION',
    `The scorecard to resume ${problem}`,
    'Resume it with its original settings, or start again and save to another file',
  );
}

function requireSame(properties: Readonly<Record<string, readonly [saved: unknown, current: unknown]>>): void {
  for (const [name, [saved, current]] of Object.entries(properties))
    if (saved !== current) refuse(`is from another ${name}: ${showValue(saved)}, not ${showValue(current)}`);
}

export function requireSameSuite({ suite: saved }: Scorecard, current: NonNullable<Scorecard['suite']>): void {
  if (!saved) refuse('is not from a suite');
  requireSame({
    suite: [saved.name, current.name],
    'version of the suite': [saved.version, current.version],
    scale: [saved.scale, current.scale],
    target: [saved.target, current.target],
  });
  if (saved.digest !== current.digest)
    refuse('was started with other tests or hosts, or another engine, direct, size, duration or runs');
}

/** The same path can lead to another disk. */
export function requireSameStorage({ system: saved }: Scorecard, current: SystemInfo): void {
  if (!saved) return;
  requireSame({ machine: [saved.hostname, current.hostname] });
  // A run on the null engine records no storage.
  if (!saved.filesystem && !saved.device) return;
  requireSame({
    filesystem: [saved.filesystem?.type, current.filesystem?.type],
    'disk model': [saved.device?.model, current.device?.model],
  });
}

/** Steady-state rounds must follow their preconditioning without a pause, so such tests are rerun all or none. */
export function findUnfinished(tests: readonly ExpandedTest[], scorecard: Scorecard): ExpandedTest[] {
  const statuses = new Map(scorecard.tests.map(({ id, status }) => [id, status]));
  const isFinished = ({ definition, testCase }: ExpandedTest): boolean => {
    if (definition.kind === 'app' || !definition.setup.steadyState) return statuses.get(testCase.id) === 'complete';
    const inSameRounds = tests
      .filter((other) => other.kind === 'block' && other.definition.setup === definition.setup)
      .map((other) => statuses.get(other.testCase.id));
    return inSameRounds.includes('complete') && inSameRounds.every((one) => one === 'complete' || one === 'skipped');
  };
  return tests.filter((test) => !isFinished(test));
}

/** Steady-state findings list rounds that the rows do not hold, so they are kept for the tests that are not rerun. */
export function buildResume(
  scorecard: Scorecard,
  all: readonly ExpandedTest[],
  unfinished: readonly ExpandedTest[],
): Experiment['resume'] {
  const findings = scorecard.findings.filter(
    ({ code, tests }) => code.endsWith('STEADY') && !unfinished.some(({ testCase }) => tests.includes(testCase.id)),
  );
  return { scorecard, testIds: all.map(({ testCase }) => testCase.id), findings };
}
