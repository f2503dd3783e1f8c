// A vitest test that asserts on a disk. Set the limits to what your application needs.
// Usage: DATA_DIR=DIRECTORY npx vitest run disk.test.js
import { run } from 'iodyno';
import { expect, test } from 'vitest';

test('the data disk is fast enough', { timeout: 30_000 }, async ({ signal }) => {
  const { read, diagnostics } = await run({
    target: process.env.DATA_DIR ?? '.',
    workload: { pattern: 'randread', queueDepth: 8, size: '32MiB', duration: '500ms' },
    signal,
  });

  // Figures from a cache would pass any limit.
  expect(diagnostics.map(({ code }) => code)).not.toContain('READS_NOT_FROM_DEVICE');
  expect(read.iops).toBeGreaterThan(Number(process.env.MIN_IOPS ?? 50));
  expect(read.latency.p50Ns).toBeLessThan(100e6);
});
