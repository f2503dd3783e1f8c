// An experiment is immutable data: it can be estimated and run any number of times.
import { expect, test } from 'vitest';
import { buildEngineComparison, readEngineComparisonOptions } from '../../../src/experiment/engines.ts';
import { estimateExperiment } from '../../../src/experiment/estimate.ts';
import { runExperiment } from '../../../src/experiment/run.ts';
import { buildSweep, readSweepOptions } from '../../../src/experiment/sweep.ts';
import { buildSuite } from '../../../src/suites/build.ts';
import { scratchDir } from '../../support/files.ts';
import { DISK, needs } from '../../support/needs.ts';

needs(DISK);

const READS = { pattern: 'randread', size: '1MiB', ios: 10 };

function deepFreeze(value) {
  if (typeof value !== 'object' || value === null) return value;
  for (const inner of Object.values(value)) deepFreeze(inner);
  return Object.freeze(value);
}

const suiteBuilder = (definition) => async (target) =>
  (await buildSuite({ name: 'mine', ...definition }, { target })).experiment;

test.for([
  [
    'a sweep',
    (target) => buildSweep(readSweepOptions({ target, workload: READS, vary: { jobs: [1, 2] }, repeat: 2 }, '')),
    ['complete x2', 'complete x2'],
  ],
  [
    'an engine comparison',
    (target) => {
      const options = { target, workload: READS, engines: ['sync', 'null'], queueDepths: [2], repeat: 2 };
      return buildEngineComparison(readEngineComparisonOptions(options, ''));
    },
    ['complete x2', 'complete x2'],
  ],
  [
    'a suite with a skipped test and an application',
    suiteBuilder({
      runs: 2,
      unscoredRuns: 1,
      tests: [
        { workload: READS },
        { workload: { ...READS, blockSize: '2MiB' } },
        { app: 'fs-mark', parameters: { files: 2 } },
      ],
    }),
    ['complete x2', 'skipped x0', 'complete x2'],
  ],
  [
    'a steady-state suite',
    suiteBuilder({
      prepare: { pattern: 'write', bytes: '100%' },
      steadyState: { window: 2, mostRounds: 3 },
      tests: [{ workload: READS }],
    }),
    ['complete x2'],
  ],
])('%s, deep-frozen, is estimated and run twice', async ([, build, expected]) => {
  const experiment = deepFreeze(await build(scratchDir()));
  const estimate = async () => {
    const { tests, durationNs, bytesToWrite, layoutBytes, files } = await estimateExperiment(experiment);
    return { tests, durationNs, bytesToWrite, layoutBytes, files };
  };
  const run = async () =>
    (await runExperiment(experiment)).tests.map(
      ({ status, metrics }) => `${status} x${metrics[0]?.samples.length ?? 0}`,
    );

  const first = await estimate();
  expect([await run(), await run()]).toEqual([expected, expected]);
  expect(await estimate()).toEqual(first);
});
