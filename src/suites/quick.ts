import type { Workload } from '../contract/options.js';
import type { Series } from '../experiment/series.js';
import type { TargetRequest } from '../workload/target.js';
import { readWorkload } from '../workload/workload.js';

/** What bare `iodyno` runs. A change to the tests needs a new version, since scorecards are compared by it. */
export const QUICK: { name: string; version: number; tests: { title: string; workload: Workload }[] } = {
  name: 'quick',
  version: 1,
  tests: [
    {
      title: 'sequential read, 1 MiB, depth 8',
      workload: { pattern: 'read', blockSize: '1MiB', queueDepth: 8, duration: '3s' },
    },
    {
      title: 'random read, 4 KiB, depth 32',
      workload: { pattern: 'randread', blockSize: '4KiB', queueDepth: 32, duration: '3s' },
    },
    {
      title: 'random read, 4 KiB, depth 1',
      workload: { pattern: 'randread', blockSize: '4KiB', queueDepth: 1, duration: '3s' },
    },
    {
      title: 'sequential write, 1 MiB, depth 8',
      workload: { pattern: 'write', blockSize: '1MiB', queueDepth: 8, duration: '3s' },
    },
    {
      title: 'random write, 4 KiB, depth 32',
      workload: { pattern: 'randwrite', blockSize: '4KiB', queueDepth: 32, duration: '3s' },
    },
    {
      title: 'random write, 4 KiB, depth 1',
      workload: { pattern: 'randwrite', blockSize: '4KiB', queueDepth: 1, duration: '3s' },
    },
  ],
};

/** The tests in order, once each, with `overrides` laid over each workload. What may not be written is still read. */
export function quickSeries(
  target: TargetRequest,
  overrides: Partial<Workload>,
  supervision: Series['supervision'],
): Series {
  const { name, version, tests } = QUICK;
  return {
    target,
    label: null,
    suite: { name, version, scale: 1 },
    points: tests.map(({ title, workload }) => ({ title, request: readWorkload({ ...workload, ...overrides }, '') })),
    prepare: [],
    repeat: 1,
    shuffleSeed: null,
    forgives: 'writes',
    supervision,
  };
}
