// The node-fs engine's latencies, compared with the delays that faultfs added.
import { expect, test } from 'vitest';
import { FAULTFS, needs } from '../../support/needs.ts';
import { diagnosticCodes } from '../../support/results.ts';
import { runOnFaultfs } from '../../support/runs.ts';

needs(FAULTFS);

const onFaults = (faults, workload) => runOnFaultfs(faults, { engine: 'node-fs', pattern: 'randread', ...workload });

test('latency is what the filesystem took', async () => {
  const { value } = await onFaults({ DELAY_US: '2000', SLOW_EVERY: '20', SLOW_US: '30000' }, { ios: 200 });
  expect(value.read.latency.minNs).toBeGreaterThan(2e6);
  expect(value.read.latency.p50Ns).toBeLessThan(15e6);
  expect(value.read.latency.p99Ns).toBeGreaterThan(32e6);
});

test('a stall shows in the response times of the I/Os that it held up, even if they were never issued', async () => {
  const { value } = await onFaults({ STALL_AT: '20', STALL_US: '700000' }, { rate: { iops: 200 }, duration: '600ms' });
  expect(value.read.latency.p50Ns).toBeLessThan(100e6);
  expect(value.read.responseTime.p50Ns).toBeGreaterThan(200e6);
  expect(diagnosticCodes(value)).toContain('RATE_NOT_REACHED');
});
