// Durations, rates and intervals, compared with the clock.
import { describe, expect, it } from 'vitest';
import { run, start } from '../../../src/index.ts';
import { MiB, scratchDir, scratchFile } from '../../support/files.ts';
import { DISK, need } from '../../support/needs.ts';
import { diagnosticCodes, expectWithin, total } from '../../support/results.ts';
import { runOnNull } from '../../support/runs.ts';

it('a run stops after its duration', async () => {
  const { durationNs, read } = await runOnNull({ duration: '300ms' });
  expectWithin(durationNs, 300e6, 0.2);
  expect(read.iops).toBeCloseTo(read.ios / (durationNs / 1e9));
  expect(read.megabytesPerSecond).toBeCloseTo((read.iops * 4096) / 1e6);
});

it('a background workload runs for as long as the others', async (context) => {
  need(context, DISK);
  const workload = [
    { pattern: 'randread', size: '4m', ios: 30, rate: { iops: 100 } },
    { pattern: 'write', size: '4m', background: true },
  ];
  const { status, workloads } = await run({ target: scratchDir(), workload });
  expect(status).toBe('complete');
  expect(workloads[1].settings.durationNs).toBeNull();
  expect(workloads[1].durationNs).toBeGreaterThan(200e6);
  expect(workloads[1].durationNs).toBeLessThan(3e9);
});

describe('a rate', () => {
  it.for([
    [{ iops: 2000 }, 2000],
    [{ bandwidth: '4.096MB/s' }, 1000],
    [{ bandwidth: '4MiB/s', iops: 5000 }, 1024],
    [{ iops: 20_000, arrival: 'poisson' }, 20_000],
  ])('of %j is a total over jobs and directions', { retry: 2 }, async ([rate, iops]) => {
    const result = await runOnNull({ pattern: 'randrw', readPercent: 75, jobs: 3, rate, duration: '500ms', seed: 1 });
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

  it('that is low does not delay the end of the run', async () => {
    const { durationNs, read } = await runOnNull({ rate: { iops: 0.01 }, duration: '100ms' });
    expect(read.ios).toBe(1);
    expect(durationNs).toBeLessThan(5e9);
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

  it('are merged in pairs past 4,096', { retry: 2 }, async () => {
    const { read } = await runOnNull({ rate: { iops: 2000 }, duration: '4.5s' }, { interval: '1ms' });
    expect(read.intervals).toHaveLength(2250);
    expect(total(read.intervals, 'ios')).toBe(read.ios);
  });
});
