// The node-fs engine's commit latencies, compared with the delays that faultfs added.
import { expect, test } from 'vitest';
import { FAULTFS, needs } from '../../support/needs.ts';
import { total } from '../../support/results.ts';
import { attemptOnFaultfs, runOnFaultfs } from '../../support/runs.ts';

needs(FAULTFS);

const WRITES = { engine: 'node-fs', pattern: 'write', blockSize: '4k' };
const onFaults = (faults, workload) => runOnFaultfs(faults, { ...WRITES, ...workload });
const every = (writes) => ({ call: 'fdatasync', every: writes });

test('a write waits for the rest of its group, and for the sync', async () => {
  const { value, truth } = await onFaults({ DELAY_US: '10000', FSYNC_US: '20000' }, { ios: 14, sync: every(4) });
  const { ios, bytes, latency, intervals } = value.commit;
  // The last two writes are never synced.
  expect([truth.fsyncs, ios, bytes, total(intervals, 'ios')]).toEqual([3, 12, 12 * 4096, 12]);
  expect(latency.minNs).toBeGreaterThan(30e6);
  expect(latency.minNs).toBeLessThan(40e6);
  expect(latency.maxNs).toBeGreaterThan(60e6);
  expect(latency.meanNs).toBeLessThan(60e6);
});

test('with a rate, a commit starts when its write was due', async () => {
  // Each write and its sync take 20 ms, so the tenth is issued 9 x 15 ms late.
  const { value } = await onFaults({ FSYNC_US: '20000' }, { ios: 10, rate: { iops: 200 }, sync: every(1) });
  expect(value.commit.ios).toBe(10);
  expect(value.commit.latency.minNs).toBeLessThan(35e6);
  expect(value.commit.latency.maxNs).toBeGreaterThan(155e6);
});

test("a sync at the end covers every measured write, and none of the warm-up's", async () => {
  const workload = { warmup: '200ms', ios: 10, sync: every('end') };
  const { value } = await onFaults({ DELAY_US: '5000', FSYNC_US: '30000' }, workload);
  expect(value.commit.ios).toBe(10);
  expect(value.commit.latency.minNs).toBeGreaterThan(35e6);
  expect(value.commit.latency.maxNs).toBeGreaterThan(80e6);
  expect(value.commit.latency.maxNs).toBeLessThan(200e6);
});

test('with O_DSYNC, a commit is its write, and a write that fails has none', async () => {
  const workload = { ...WRITES, ios: 10, sync: 'O_DSYNC' };
  const { value } = await attemptOnFaultfs({ DELAY_US: '2000', EIO_AT: '6' }, { workload });
  const { write, commit } = value.result;
  expect(commit.ios).toBe(5);
  expect(commit.latency).toEqual(write.latency);
});
