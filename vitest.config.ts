import { defineConfig } from 'vitest/config';

/** Integration tests that pass on a busy machine. The rest read the kernel's counters or need a disk to themselves. */
const PARALLEL_INTEGRATION = ['test/integration/{import,install,project,released,reports}/**/*.test.ts'];

const PARALLEL = { fileParallelism: true, maxWorkers: 3 };
const SERIAL = { fileParallelism: false };

/** Each project starts when the one before it has ended. */
const PROJECTS = [
  { name: 'unit', include: ['test/unit/**/*.test.ts'], fileParallelism: true, testTimeout: 30_000 },
  { name: 'timing', include: ['test/timing/**/*.test.ts'], ...SERIAL, testTimeout: 60_000 },
  {
    name: 'serial',
    include: ['test/integration/**/*.test.ts'],
    exclude: PARALLEL_INTEGRATION,
    ...SERIAL,
    testTimeout: 60_000,
  },
  {
    name: 'parallel',
    include: ['test/fio-compat/**/*.test.ts', ...PARALLEL_INTEGRATION],
    ...PARALLEL,
    testTimeout: 180_000,
  },
  { name: 'full', include: ['test/full/**/*.test.ts'], ...SERIAL, testTimeout: 900_000 },
];

export default defineConfig({
  test: {
    reporters: ['default', './test/support/skip-reporter.ts'],
    projects: PROJECTS.map((project, index) => ({ test: { ...project, sequence: { groupOrder: index + 1 } } })),
  },
});
