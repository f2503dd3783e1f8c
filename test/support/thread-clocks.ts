import { expect } from 'vitest';

const DURATION_MS = 300;
const IOPS = 200;

/** A paced node-fs run: its count, its length and its rate are all known beforehand. */
export const PACED_RUN = {
  interval: '100ms',
  ioTimeout: '2s',
  workload: {
    pattern: 'randread',
    engine: 'node-fs',
    size: '1m',
    jobs: 2,
    warmup: '50ms',
    duration: `${DURATION_MS}ms`,
    rate: { iops: IOPS },
  },
};

/** The bounds leave room for a busy machine. A clock with another origin is wrong by seconds. */
export function expectPacedRun({ status, durationNs, read }) {
  expect(status).toBe('complete');
  expect(durationNs / 1e6).toBeGreaterThan(0.8 * DURATION_MS);
  expect(durationNs / 1e6).toBeLessThan(2 * DURATION_MS);
  expect(read.iops).toBeGreaterThan(IOPS / 2);
  expect(read.iops).toBeLessThan(IOPS * 1.2);
  expect(read.responseTime.maxNs).toBeLessThan(0.5e9);
  expect(read.intervals.length).toBeGreaterThanOrEqual(3);
}
