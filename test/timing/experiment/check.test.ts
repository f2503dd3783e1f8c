// Checks that must return in time, or that rest on a known delay.
import { expect, test } from 'vitest';
import { onFaultfs } from '../../support/children.ts';
import { MiB } from '../../support/files.ts';
import { FAULTFS, needs } from '../../support/needs.ts';
import { diagnosticCodes } from '../../support/results.ts';

needs(FAULTFS);

const READS = { pattern: 'randread', size: '8MiB' };
const EASY = [{ metric: 'read.iops', min: 5 }];

async function timedCheck({ iodyno, env, input }) {
  const from = performance.now();
  const answer = await iodyno.check({ target: env.RIG_DIR, ...input });
  const tookMs = performance.now() - from;
  // Ends any hang, so that this process can exit.
  if (env.HANG_AT) process.kill(Number(env.RIG_PID));
  return { ...answer, tookMs };
}

test('etcd fails slow syncs early, having synced every 2,300-byte write', async () => {
  const { value, truth } = await onFaultfs({ FSYNC_US: 15_000 }, timedCheck, { preset: 'etcd', budget: '50s' });
  expect(value).toMatchObject({
    verdict: 'fail',
    preset: { name: 'etcd', version: 1, source: expect.stringContaining('10 ms') },
  });
  expect(value.limits).toMatchObject([{ metric: 'sync.p99', max: 10e6, unit: 'ns' }]);
  expect(value.limits[0].low).toBeGreaterThan(14.9e6);
  expect(value.tookMs).toBeLessThan(15_000);
  const { write, sync, workloads } = value.result;
  expect(write.bytes).toBe(write.ios * 2300);
  expect(write.ios - sync.ios).toBeLessThanOrEqual(1);
  // Nothing was written beforehand: every write lands on space that was only allocated.
  expect([truth.write_bytes, truth.fsyncs]).toEqual([write.bytes, sync.ios]);
  expect(workloads[0].settings).toMatchObject({ layout: 'allocated', direct: false, ios: 10_029, size: 22 * MiB });
  expect(diagnosticCodes(value.result)).toContain('FIRST_WRITE_ALLOCATION');
});

// Waiting for the run's cleanup would add more than a second.
test.each([
  [{ metric: 'read.p99', max: '100ms' }, 'fail'],
  [{ metric: 'read.iops', min: 1000 }, 'fail'],
  [{ metric: 'read.p99', max: '1m' }, 'inconclusive'],
])('with an I/O that hangs, %j is %s, within the budget', async (limit, verdict) => {
  const { value } = await onFaultfs({ HANG_AT: 500 }, timedCheck, {
    workload: READS,
    limits: [limit],
    budget: '2500ms',
  });
  expect(value.verdict).toBe(verdict);
  expect(value.reason).toContain('outstanding');
  expect(value.tookMs).toBeLessThan(3200);
});

test('the layout counts against the budget', async () => {
  const input = { workload: { ...READS, size: '256MiB' }, limits: EASY, budget: '1s' };
  const { value } = await onFaultfs({ DELAY_US: 300_000 }, timedCheck, input);
  expect(value).toMatchObject({ verdict: 'inconclusive', result: null, limits: [{ value: null }] });
  expect(value.reason).toContain('before the measurement began');
  expect(value.tookMs).toBeLessThan(1700);
});

test('a stall that p99 hides fails a limit on the response time', async () => {
  const workload = { ...READS, rate: { iops: 500 }, duration: '2s' };
  const limits = ['read.p50', 'read.response.p99'].map((metric) => ({ metric, max: '100ms' }));
  const { value } = await onFaultfs({ STALL_AT: 200, STALL_US: 700_000 }, timedCheck, { workload, limits });
  expect(value.limits[0].value).toBeLessThan(100e6);
  expect(value.limits[1].value).toBeGreaterThan(600e6);
  expect(value.limits[1].verdict).not.toBe('pass');
});
