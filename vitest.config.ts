import { defineConfig } from 'vitest/config';

/** These hold on a busy machine, so they run side by side. The others count the kernel's I/O and time known delays. */
const UNTIMED = ['test/fio-compat/*.test.ts', 'test/integration/{import,install,project,reports}/*.test.ts'];

const project = (name: string, groupOrder: number, options: object) => ({
  test: { name, sequence: { groupOrder }, fileParallelism: false, ...options },
});

export default defineConfig({
  test: {
    reporters: ['default', './test/support/skip-reporter.ts'],
    projects: [
      project('main', 1, {
        include: ['test/**/*.test.ts'],
        exclude: ['test/full/**', ...UNTIMED],
        testTimeout: 60_000,
      }),
      project('untimed', 2, { include: UNTIMED, fileParallelism: true, maxWorkers: 3, testTimeout: 180_000 }),
      project('full', 3, { include: ['test/full/**/*.test.ts'], testTimeout: 900_000 }),
    ],
  },
});
