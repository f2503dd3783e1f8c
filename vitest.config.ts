import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    // Tests count the kernel's I/O and time known delays, so they must not disturb each other.
    fileParallelism: false,
    reporters: ['default', './test/support/skip-reporter.ts'],
    projects: [
      { test: { name: 'main', include: ['test/**/*.test.ts'], exclude: ['test/full/**'], testTimeout: 60_000 } },
      { test: { name: 'full', include: ['test/full/**/*.test.ts'], testTimeout: 900_000 } },
    ],
  },
});
