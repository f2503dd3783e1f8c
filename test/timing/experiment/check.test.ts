// Checks that must return in time, or that rest on a known delay.
import { expect, test } from 'vitest';
import { onFaultfs } from '../../support/children.ts';
import { MiB } from '../../support/files.ts';
import { FAULTFS, needs } from '../../support/needs.ts';
import { diagnosticCodes } from '../../support/results.ts';

needs(FAULTFS);

const READS = { pattern: 'randread', size: '8MiB' };
const EASY = [{ metric: 'read.iops', min: 5 }];

async function checkOnRig({ iodyno, env, input }) {
  const { budgetMs = 30_000, ...options } = input;
  // Timers fire in order however late the process runs, so this one precedes the answer only if check overran.
  let isOverBudget = false;
  const timer = setTimeout(() => (isOverBudget = true), budgetMs);
  const answer = await iodyno.check({ target: env.RIG_DIR, budget: `${budgetMs}ms`, ...options });
  clearTimeout(timer);
  // Ends any hang, so that this process can exit.
  if (env.HANG_AT) process.kill(Number(env.RIG_PID));
  return { ...answer, isOverBudget };
}

test('etcd fails slow syncs early, having synced every 2,300-byte write', async () => {
  const { value, truth } = await onFaultfs({ FSYNC_US: 15_000 }, checkOnRig, { preset: 'etcd', budgetMs: 50_000 });
  expect(value).toMatchObject({
    verdict: 'fail',
    preset: { name: 'etcd', version: 1, source: expect.stringContaining('10 ms') },
  });
  expect(value.limits).toMatchObject([{ metric: 'sync.p99', max: 10e6, unit: 'ns' }]);
  expect(value.limits[0].low).toBeGreaterThan(14.9e6);
  const { write, sync, workloads } = value.result;
  // The budget would allow over 3,000 syncs.
  expect(sync.ios).toBeLessThan(1000);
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
  const { value } = await onFaultfs({ HANG_AT: 500 }, checkOnRig, {
    workload: READS,
    limits: [limit],
    budgetMs: 2500,
  });
  expect(value.verdict).toBe(verdict);
  expect(value.reason).toContain('outstanding');
  expect(value.isOverBudget).toBe(false);
});

test('the layout counts against the budget', async () => {
  const input = { workload: { ...READS, size: '256MiB' }, limits: EASY, budgetMs: 1000 };
  const { value } = await onFaultfs({ DELAY_US: 300_000 }, checkOnRig, input);
  expect(value).toMatchObject({ verdict: 'inconclusive', result: null, limits: [{ value: null }] });
  expect(value.reason).toContain('before the measurement began');
  expect(value.isOverBudget).toBe(false);
});

test('a stall that p99 hides fails a limit on the response time', async () => {
  const workload = { ...READS, rate: { iops: 500 }, duration: '2s' };
  const limits = ['read.p50', 'read.response.p99'].map((metric) => ({ metric, max: '100ms' }));
  const { value } = await onFaultfs({ STALL_AT: 200, STALL_US: 700_000 }, checkOnRig, { workload, limits });
  expect(value.limits[0].value).toBeLessThan(100e6);
  expect(value.limits[1].value).toBeGreaterThan(600e6);
  expect(value.limits[1].verdict).not.toBe('pass');
});
