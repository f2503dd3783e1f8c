import { expect, test } from 'vitest';
import { onFaultfs } from '../../support/children.ts';
import { FAULTFS, needs } from '../../support/needs.ts';
import { findFinding, findMetric } from '../../support/synthetic.ts';

needs(FAULTFS);

const sweepOnRig = ({ iodyno, env, input }) => iodyno.sweep({ target: env.RIG_DIR, ...input });

test('the knee is where more depth stops helping, and a latency bound picks a test', async () => {
  // At 20 ms a read, one in flight gives 50 IOPS; the rate stops four or more at 100.
  const workload = { size: '1MiB', duration: '1s', rate: { iops: 100 } };
  const input = { workload, vary: { queueDepth: [1, 8, 32] }, repeat: 1, maxP99: '300ms' };
  const { value } = await onFaultfs({ DELAY_US: 20_000 }, sweepOnRig, input);
  expect(findFinding(value.findings, 'KNEE').tests[0]).not.toBe('randread-4096-q1-j1');
  expect(findFinding(value.findings, 'BEST_WITHIN_P99').tests[0]).not.toBe('randread-4096-q1-j1');
  expect(findMetric(value.tests[0], 'read.response.p99').value).toBeGreaterThan(300e6);
});
