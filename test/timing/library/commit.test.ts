// Commit latency, on a filesystem whose writes and syncs take known times.
import { describe, expect, it } from 'vitest';
import { FAULTFS, needs } from '../../support/needs.ts';
import { expectWithin } from '../../support/results.ts';
import { runOnFaultfs } from '../../support/runs.ts';

needs(FAULTFS);

const LOG = { pattern: 'write', blockSize: '4k', engine: 'sync' };

describe('group commit', { retry: 2 }, () => {
  it.for([
    ['sync', 1],
    ['libaio', 4],
  ])('on %s syncs once a period, and a write waits for half of it and for the sync', async ([engine, queueDepth]) => {
    const sync = { call: 'fdatasync', every: '40ms' };
    const workload = { ...LOG, engine, queueDepth, sync, rate: { iops: 500 }, duration: '600ms' };
    const { value, truth } = await runOnFaultfs({ FSYNC_US: 10_000 }, workload);
    expectWithin(truth.fsyncs, 15, 0.07);
    expect([value.sync.ios, value.commit.ios, value.commit.bytes]).toEqual([
      truth.fsyncs,
      truth.writes,
      truth.write_bytes,
    ]);
    expectWithin(value.commit.latency.meanNs, 21e6 + 10e6, 0.1);
    expect(value.commit.latency.minNs).toBeGreaterThan(10e6);
  });

  it('keeps its rate when a sync takes longer than the period', async () => {
    const workload = { ...LOG, sync: { call: 'fsync', every: '20ms' }, rate: { iops: 200 }, duration: '800ms' };
    const { value, truth } = await runOnFaultfs({ FSYNC_US: 50_000 }, workload);
    expect(truth.writes).toBeGreaterThan(145);
    expectWithin(truth.fsyncs, 15, 0.15);
    // Half of the sync in progress, and all of the next.
    expectWithin(value.commit.latency.p50Ns, 78e6, 0.15);
  });

  it('syncs no more than once a period when the writes run late', async () => {
    const rate = { iops: 400, arrival: 'poisson' };
    const workload = { ...LOG, sync: { call: 'fsync', every: '20ms' }, rate, duration: '500ms', seed: 1 };
    const { truth } = await runOnFaultfs({ DELAY_US: 1500 }, workload);
    expect(truth.fsyncs).toBeLessThanOrEqual(26);
    expect(truth.fsyncs).toBeGreaterThan(20);
  });

  it('makes no sync while there is no write to cover', async () => {
    const workload = { ...LOG, sync: { call: 'fsync', every: '5ms' }, rate: { iops: 20 }, duration: '240ms' };
    const { truth } = await runOnFaultfs({}, workload);
    expect([truth.writes, truth.fsyncs]).toEqual([5, 5]);
  });

  it('keeps its period with no rate', async () => {
    const { truth } = await runOnFaultfs(
      { FSYNC_US: 5000 },
      { ...LOG, sync: { call: 'fsync', every: '30ms' }, duration: '300ms' },
    );
    expectWithin(truth.fsyncs, 10, 0.1);
  });
});

// With no rate, the writes that a sync covers wait for 1 to n writes of 5 ms, and for the sync.
it.for([
  [{ call: 'fsync', every: 1 }, 5e6 + 20e6],
  [{ call: 'fsync', every: 4 }, 2.5 * 5e6 + 20e6],
  [{ call: 'fsync', every: 'end' }, 4.5 * 5e6 + 20e6],
  // The write is its own sync.
  ['O_DSYNC', 5e6],
])('under %j, a commit lasts from its write to the end of the sync', { retry: 2 }, async ([sync, meanNs]) => {
  const { value } = await runOnFaultfs({ DELAY_US: 5000, FSYNC_US: 20_000 }, { ...LOG, sync, ios: 8 });
  expect(value.commit.ios).toBe(8);
  expectWithin(value.commit.latency.meanNs, meanNs, 0.15);
});
