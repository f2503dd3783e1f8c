import { expect, it } from 'vitest';
import { estimateProgress, ProgressMeter } from '../../../src/exec/progress.ts';

const job = (limits) => ({ limits, directions: {}, regions: [] });
const group = (workloads) => ({ phase: 'measure', stage: 0, workloads });
const estimate = (allLimits, elapsedNs, ios = []) =>
  estimateProgress([group(allLimits.map((limits) => ({ jobs: [job(limits)] })))], () => ({
    elapsedNs,
    ios,
    bytes: [],
  }));

const sample = (elapsedNs, ios, warmupIos) => ({
  elapsedNs,
  intervals: [],
  ios,
  bytes: ios.map((count) => count * 512),
  warmupIos,
  warmupBytes: warmupIos.map((count) => count * 512),
  outstandingNs: 0,
});

it('the time left counts a delayed start', () => {
  const late = { startAfterNs: 6e9, warmupNs: 1e9, durationNs: 3e9 };
  expect(estimate([{ durationNs: 5e9 }, late], 2e9)).toEqual({ fraction: 0.2, remainingNs: 8e9 });
  // A quarter of its I/Os took the 1 s since it started.
  expect(estimate([{ startAfterNs: 6e9, ios: 400 }], 7e9, [100])).toEqual({ fraction: 0.25, remainingNs: 3e9 });
});

it('a run with no end has no time left', () => {
  expect(estimate([{ durationNs: 1e9 }, {}], 5e9, [10, 10])).toEqual({ fraction: 0, remainingNs: null });
});

it("a workload's speed is that of its own jobs, in a warm-up too", () => {
  const warm = job({ warmupNs: 1.5e9, durationNs: 9e9 });
  const workloads = [
    { name: 'a', jobs: [warm, warm] },
    { name: 'b', jobs: [warm] },
  ];
  const meter = new ProgressMeter([group(workloads)] as never);
  expect(meter.next(0, sample(1e9, [0, 0, 0], [10, 20, 400]), 'running')).toMatchObject({
    phase: 'warmup',
    iops: 430,
    workloads: [
      { name: 'a', iops: 30, bytesPerSecond: 30 * 512 },
      { name: 'b', iops: 400 },
    ],
  });
  expect(meter.next(0, sample(3e9, [5, 5, 100], [15, 25, 500]), 'running')).toMatchObject({
    phase: 'measure',
    workloads: [{ iops: 10 }, { iops: 100 }],
  });
});

it('a warm-up that starts late ends late', () => {
  const meter = new ProgressMeter([
    group([{ name: 'a', jobs: [job({ startAfterNs: 2e9, warmupNs: 1e9, durationNs: 1e9 })] }]),
  ] as never);
  const phases = [2.5e9, 3.5e9].map((ns) => meter.next(0, sample(ns, [0], [0]), 'running').phase);
  expect(phases).toEqual(['warmup', 'measure']);
});
