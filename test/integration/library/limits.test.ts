import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { run, start } from '../../../src/index.ts';
import { MiB, scratchFile } from '../../support/files.ts';
import { DISK, need, URING } from '../../support/needs.ts';
import { diagnosticCodes, expectWithin, NATIVE_ENGINES, total } from '../../support/results.ts';

const onNull = (workload, options = {}) =>
  run({ workload: { pattern: 'randread', engine: 'null', ...workload }, ...options });

describe('a run stops', () => {
  it('after its time', async () => {
    const { durationNs, read } = await onNull({ duration: '300ms' });
    expectWithin(durationNs, 300e6, 0.2);
    expect(read.iops).toBeCloseTo(read.ios / (durationNs / 1e9));
    expect(read.megabytesPerSecond).toBeCloseTo((read.iops * 4096) / 1e6);
  });

  it('not before its first I/O, however short its time', async () => {
    expect((await onNull({ duration: '1ns', jobs: 8 })).read.ios).toBe(8);
  });

  it('after one pass for 100%, though the region is not a whole number of blocks', async () => {
    expect((await onNull({ size: '42k', bytes: '100%' })).read.ios).toBe(10);
  });

  it('at the first limit that it reaches', async () => {
    expect((await onNull({ ios: 10, bytes: '1g', duration: '1h' })).read.ios).toBe(10);
    expect((await onNull({ ios: 1e12, bytes: '1m', duration: '1h' })).read.bytes).toBe(MiB);
    expect((await onNull({ ios: 1e12, bytes: '1p', duration: '50ms' })).status).toBe('complete');
  });

  it('within a block a job of a byte limit, with mixed sizes', async () => {
    const blockSize = [
      { size: '4k', weight: 1 },
      { size: '64k', weight: 1 },
    ];
    const { read } = await onNull({ blockSize, bytes: '10m', jobs: 2 });
    expect(read.bytes).toBeGreaterThanOrEqual(10 * MiB);
    expect(read.bytes).toBeLessThan(10 * MiB + 2 * 65_536);
  });

  it('after exactly its I/Os, whatever the workload', async (context) => {
    need(context, DISK, URING);
    const target = { file: scratchFile(4 * MiB), destroyData: true };
    const workloads = fc.record({
      pattern: fc.constantFrom('read', 'write', 'randread', 'randwrite', 'readwrite', 'randrw'),
      engine: fc.constantFrom(...NATIVE_ENGINES, 'null'),
      blockSize: fc.constantFrom(4096, 12_288, 65_536),
      queueDepth: fc.integer({ min: 1, max: 70 }),
      jobs: fc.integer({ min: 1, max: 5 }),
      ios: fc.integer({ min: 1, max: 300 }),
      direct: fc.boolean(),
      sharing: fc.constantFrom('split', 'overlap'),
      warmup: fc.constantFrom('0s', '3ms'),
      sync: fc.constantFrom(undefined, { call: 'fdatasync', every: 50 }),
      rate: fc.constantFrom(undefined, { iops: 50_000, arrival: 'poisson' }),
      tuning: fc.record({ submitBatch: fc.constantFrom('auto', 1, 5, 100) }),
    });
    const property = fc.asyncProperty(workloads, async (workload) => {
      const result = await run({ target, workload, interval: '1ms' });
      const stats = [result.read, result.write].filter(Boolean);
      expect([total(stats, 'ios'), total(stats, 'bytes')]).toEqual([workload.ios, workload.ios * workload.blockSize]);
      for (const { latency, intervals, ios } of stats) {
        const ladder = ['minNs', 'p50Ns', 'p90Ns', 'p99Ns', 'p9999Ns', 'maxNs'].map((key) => latency[key]);
        expect(ladder).toEqual(ladder.toSorted((a, b) => a - b));
        expect(total(intervals, 'ios')).toBe(ios);
        expect(intervals.every(({ endNs }, i) => endNs > (intervals[i - 1]?.endNs ?? 0))).toBe(true);
      }
      expect(JSON.parse(JSON.stringify(result))).toEqual(result);
    });
    await fc.assert(property, { seed: 1, numRuns: 80 });
  });
});

describe('a rate', () => {
  it.for([
    [{ iops: 2000 }, 2000],
    [{ bandwidth: '4.096MB/s' }, 1000],
    [{ bandwidth: '4MiB/s', iops: 5000 }, 1024],
    [{ iops: 20_000, arrival: 'poisson' }, 20_000],
  ])('of %j is a total over jobs and directions', { retry: 2 }, async ([rate, iops]) => {
    const result = await onNull({ pattern: 'randrw', readPercent: 75, jobs: 3, rate, duration: '500ms', seed: 1 });
    expectWithin(result.read.iops + result.write.iops, iops, 0.05);
    expectWithin(result.read.ios / result.write.ios, 3, 0.25);
    expect(result.read.responseTime.meanNs).toBeGreaterThan(result.read.latency.meanNs);
    expect(diagnosticCodes(result)).not.toContain('RATE_NOT_REACHED');
  });

  it.for(['null', 'node-fs'])('is never exceeded on %s, however few the I/Os', async (engine) => {
    const workload = { pattern: 'randread', engine, direct: false, jobs: 2, ios: 4, rate: { iops: 10 } };
    const { read } = await run({ target: scratchFile(MiB), workload });
    expect(read.iops).toBeLessThanOrEqual(10.001);
    expect(read.iops).toBeGreaterThan(8);
  });

  it('that is slow does not hold up the end', async () => {
    const { durationNs, read } = await onNull({ rate: { iops: 0.01 }, duration: '100ms' });
    expect(read.ios).toBe(1);
    expect(durationNs).toBeLessThan(5e9);
  });

  it('is what gives a response time', async () => {
    expect((await onNull({ ios: 1 })).read.responseTime).toBeNull();
  });
});

describe('intervals', () => {
  it('and progress events each hold their own counts, which add up', { retry: 2 }, async () => {
    const running = start({
      workload: { pattern: 'randread', engine: 'null', rate: { iops: 1000 }, warmup: '300ms', duration: '1s' },
      interval: '200ms',
    });
    const events = [];
    for await (const event of running) events.push(event);
    const { read } = await running.result;
    expect(read.intervals.map(({ endNs }) => Math.round(endNs / 1e8))).toEqual([2, 4, 6, 8, 10]);
    for (const { ios, p50Ns, maxNs } of read.intervals) {
      expectWithin(ios, 200, 0.2);
      expect(p50Ns).toBeLessThanOrEqual(maxNs);
    }
    expect(
      total(
        events.map((event) => event.read),
        'ios',
      ),
    ).toBe(read.ios);
    expect([...new Set(events.map(({ phase }) => phase))]).toEqual(['warmup', 'measure']);
    expect(events.map(({ fraction }) => fraction)).toEqual(
      events.map(({ fraction }) => fraction).toSorted((a, b) => a - b),
    );
    expectWithin(events[2].remainingNs + events[2].elapsedNs, 1.3e9, 0.01);
    expectWithin(events[2].iops, 1000, 0.2);
    expect(events.at(-1)).toMatchObject({ fraction: 1, remainingNs: 0 });
  });

  it('are merged in pairs past 4,096', async () => {
    const { read } = await onNull({ rate: { iops: 2000 }, duration: '4.5s' }, { interval: '1ms' });
    expect(read.intervals).toHaveLength(2250);
    expect(total(read.intervals, 'ios')).toBe(read.ios);
  });
});

describe('thinkTime', () => {
  it.for([
    { thinkTime: '20ms', queueDepth: 1, pauses: 11 },
    { thinkTime: { duration: '50ms', every: 4 }, queueDepth: 8, pauses: 2 },
  ])('pauses between I/Os, and is no latency: %j', async ({ pauses, ...workload }) => {
    const { read, durationNs, workloads } = await onNull({ ...workload, ios: 12 });
    const pauseNs = workloads[0].settings.thinkTime.durationNs;
    expect(read.ios).toBe(12);
    expect(durationNs).toBeGreaterThanOrEqual(pauses * pauseNs);
    expect(read.latency.p50Ns).toBeLessThan(pauseNs / 10);
  });

  it('does not hold up the end of the run', async () => {
    const { read, status } = await onNull({ thinkTime: '1h', duration: '50ms' });
    expect([status, read.ios]).toEqual(['complete', 1]);
  });
});
