// Counts and latencies against what the kernel, or a filesystem with known delays, saw.
import { describe, expect, it } from 'vitest';
import { percentile, run } from '../../../src/index.ts';
import { inChild, onFaultfs } from '../../support/children.ts';
import { MiB, scratchFile } from '../../support/files.ts';
import { DISK, FAULTFS, needs, URING } from '../../support/needs.ts';
import { diagnosticCodes, expectWithin, REAL_ENGINES, total } from '../../support/results.ts';

/** Runs a workload on a file that was made behind faultfs's back, so that its truth holds the workload alone. */
const runOnFaultfs = (faults, workload) =>
  onFaultfs(
    faults,
    ({ iodyno, fs, env, input }) => {
      fs.writeFileSync(`${env.RIG_BACKING}/file`, Buffer.alloc(8 << 20, 1));
      return iodyno.run({ target: { file: `${env.RIG_DIR}/file`, destroyData: true }, workload: input });
    },
    workload,
  );

needs(URING);

describe.for(REAL_ENGINES)('%s', (engine) => {
  const queueDepth = engine === 'sync' ? 1 : 8;

  describe('on a disk', () => {
    needs(DISK);

    it("moves the bytes that the kernel's account shows", async () => {
      const { result, moved } = await inChild(
        async ({ iodyno, fs, input }) => {
          const account = () =>
            Object.fromEntries(
              fs
                .readFileSync('/proc/self/io', 'utf8')
                .split('\n')
                .map((line) => line.split(': ')),
            );
          await iodyno.run(input);
          const before = account();
          const measured = await iodyno.run(input);
          const after = account();
          return {
            result: measured,
            moved: [after.read_bytes - before.read_bytes, after.write_bytes - before.write_bytes],
          };
        },
        {
          input: {
            target: { file: scratchFile(8 * MiB), destroyData: true },
            workload: { pattern: 'randrw', engine, queueDepth, jobs: 3, ios: 4001 },
          },
        },
      );
      expect(result.read.ios + result.write.ios).toBe(4001);
      expect(moved[0]).toBe(result.read.bytes);
      // The kernel adds the metadata pages that a write dirties.
      expect(moved[1] - result.write.bytes).toBeGreaterThanOrEqual(0);
      expect(moved[1] - result.write.bytes).toBeLessThanOrEqual(16 * 4096);
    });
  });

  describe('on faultfs', () => {
    needs(FAULTFS);

    it('counts every read, write, byte and sync of a timed mix', async () => {
      const blockSize = [
        { size: '4k', weight: 3 },
        { size: '64k', weight: 1 },
      ];
      const sync = { call: 'fdatasync', every: 16 };
      const { value, truth } = await runOnFaultfs(
        {},
        { pattern: 'randrw', engine, queueDepth, jobs: 2, blockSize, sync, duration: '300ms' },
      );
      const { read, write } = value;
      expect([read.ios, read.bytes, write.ios, write.bytes, value.sync.ios]).toEqual([
        truth.reads,
        truth.read_bytes,
        truth.writes,
        truth.write_bytes,
        truth.fsyncs,
      ]);
      expect(total(read.intervals, 'ios')).toBe(read.ios);
      expect(total(write.intervals, 'bytes')).toBe(write.bytes);
    });

    it('gives p50 and p99 within 5% of a known delay, at the depth that was asked for', { retry: 2 }, async () => {
      const faults = { DELAY_US: 10_000, SLOW_EVERY: 25, SLOW_US: 40_000 };
      const { value, truth } = await runOnFaultfs(faults, {
        pattern: 'randread',
        engine,
        queueDepth,
        ios: 150 * queueDepth,
      });
      const { latency, iops } = value.read;
      expectWithin(latency.p50Ns, truth.lat_ns.p50, 0.05);
      expectWithin(latency.p99Ns, truth.lat_ns.p99, 0.05);
      expectWithin(latency.meanNs, truth.lat_ns.mean, 0.05);
      expect(truth.max_in_flight).toBe(queueDepth);
      expectWithin((iops * latency.meanNs) / 1e9, queueDepth, 0.05);
      expectWithin(value.workloads[0].meanQueueDepth, queueDepth, 0.05);
    });

    it('times syncs apart from writes', { retry: 2 }, async () => {
      const workload = { pattern: 'write', blockSize: '4k', engine, ios: 20, sync: { call: 'fsync', every: 2 } };
      const { value } = await runOnFaultfs({ FSYNC_US: 30_000 }, workload);
      expect(value.sync).toMatchObject({ ios: 10, bytes: 0 });
      expectWithin(value.sync.latency.p50Ns, 30e6, 0.05);
      expect(value.write.latency.p50Ns).toBeLessThan(10e6);
    });

    it('shows a stall under a rate in the response time, and not in the latency', async () => {
      const workload = { pattern: 'randread', engine, rate: { iops: 1000 }, duration: '2s' };
      const { value } = await runOnFaultfs({ STALL_AT: 500, STALL_US: 500_000 }, workload);
      expect(value.read.latency.p99Ns).toBeLessThan(50e6);
      expect(value.read.latency.maxNs).toBeGreaterThan(500e6);
      expect(value.read.responseTime.p99Ns).toBeGreaterThan(400e6);
      expectWithin(value.read.ios, 2000, 0.05);
    });
  });
});

describe('with known delays', () => {
  needs(FAULTFS);

  it('does not hide a stall that lasts to the end of the run', async () => {
    const workload = { pattern: 'randread', rate: { iops: 1000 }, duration: '1s' };
    const { value } = await runOnFaultfs({ STALL_AT: 600, STALL_US: 700_000 }, workload);
    expect(value.read.ios).toBe(600);
    expect(value.read.responseTime.p90Ns).toBeGreaterThan(500e6);
    expect(diagnosticCodes(value)).toContain('RATE_NOT_REACHED');
  });

  it('shows a 20 s I/O as 20 s', async () => {
    const { value } = await runOnFaultfs({ STALL_AT: 5, STALL_US: 20e6 }, { pattern: 'randread', ios: 10 });
    expectWithin(value.read.latency.p99Ns, 20e9, 0.01);
    expectWithin(value.read.latency.maxNs, 20e9, 0.01);
    expect(diagnosticCodes(value)).toContain('TOO_FEW_SAMPLES');
    expect(value.read.intervals.filter(({ ios }) => ios === 0).length).toBeGreaterThan(70);
  });

  it('runs the warm-up, and leaves it out of every figure', async () => {
    const faults = { DELAY_US: 1000, STALL_AT: 3, STALL_US: 200_000 };
    const { value, truth } = await runOnFaultfs(faults, {
      pattern: 'randread',
      warmup: '500ms',
      ios: 50,
      queueDepth: 4,
    });
    expect(value.read.ios).toBe(50);
    expect(truth.reads).toBeGreaterThan(100);
    expect(value.read.latency.maxNs).toBeLessThan(150e6);
    expect(value.durationNs).toBeLessThan(400e6);
  });

  it('counts a sync at the end in the time', async () => {
    const workload = { pattern: 'write', direct: false, bytes: '2m', sync: { call: 'fsync', every: 'end' } };
    const { value, truth } = await runOnFaultfs({ FSYNC_US: 300_000 }, workload);
    expect([truth.fsyncs, value.sync.ios]).toEqual([1, 1]);
    expect(value.write.megabytesPerSecond).toBeLessThan(2.1 / 0.3);
  });

  it('takes percentiles over workloads from the merged histogram, not from an average', async () => {
    const fast = { pattern: 'randread', engine: 'null', jobs: 3, ios: 970 };
    const { value } = await runOnFaultfs({ DELAY_US: 5000 }, [fast, { pattern: 'randread', ios: 30 }]);
    expect(value.read.ios).toBe(1000);
    expect(value.read.latency.p95Ns).toBeLessThan(1e6);
    expect(value.read.latency.p99Ns).toBeGreaterThan(5e6);
  });
});

it("a workload's histogram is the sum of its jobs'", async () => {
  const { read, workloads } = await run({ workload: { pattern: 'randread', engine: 'null', jobs: 4, ios: 100_000 } });
  const sum = new Map();
  for (const job of workloads[0].jobs) {
    const { buckets, counts } = job.read.latency.histogram;
    buckets.forEach((bucket, i) => sum.set(bucket, (sum.get(bucket) ?? 0) + counts[i]));
  }
  const { buckets, counts } = read.latency.histogram;
  expect(new Map(buckets.map((bucket, i) => [bucket, counts[i]]))).toEqual(sum);
  expect(percentile(read.latency, 99.9)).toBe(read.latency.p999Ns);
});
