// Stalls that begin in the warm-up, and pauses. test/full/missing-time.test.ts has the other engines and faces.
import { expect, test } from 'vitest';
import { scratchDir } from '../../support/files.ts';
import { FAULTFS, need } from '../../support/needs.ts';
import { diagnosticCodes, expectDiagnostic } from '../../support/results.ts';
import { callOnFaultfs, EARLY_STALL, interrupt, stopFor, WARMED_READS } from '../../support/stalls.ts';

test('a stall from the warm-up fails a limit on the maximum, and lets no other pass', async (context) => {
  need(context, FAULTFS);
  const limits = ['read.max', 'read.p50'].map((metric) => ({ metric, max: '200ms' }));
  const answer = await callOnFaultfs(EARLY_STALL, 'check', { workload: WARMED_READS, limits });
  expect(answer.limits.map(({ verdict }) => verdict)).toEqual(['fail', 'inconclusive']);
  expect(answer.limits[0].value).toBeGreaterThan(600e6);
  expect(answer.limits[0].value).toBeLessThan(900e6);
  expect(answer.limits[1].reason).toContain('TIME_MISSING');
  expectDiagnostic(answer.result, 'TIME_MISSING', 'warning', /A read that began in the warm-up/);
});

const READS = { pattern: 'randread', size: '1MiB', duration: '400ms' };

test.each(['sync', 'node-fs'])(
  'SIGSTOP makes a check on %s inconclusive, whichever way its figures point',
  async (engine) => {
    const limits = [
      { metric: 'read.iops', min: 1e9 },
      { metric: 'read.iops', min: 1 },
    ];
    const options = { target: scratchDir(), workload: { ...READS, engine }, limits, budget: '3s' };
    const answer = await interrupt(stopFor(0.2), 'check', options);
    expect(answer.limits.map(({ verdict }) => verdict)).toEqual(['inconclusive', 'inconclusive']);
    const [, pausedMs] = /\(PROCESS_PAUSED\). This process was paused for (\d+) ms/.exec(answer.reason);
    expect(Number(pausedMs)).toBeGreaterThan(150);
    expect(Number(pausedMs)).toBeLessThan(300);
  },
);

test('a blocked event loop is no pause', async () => {
  const result = await interrupt('sleep 0.2', 'run', { target: scratchDir(), workload: READS });
  expect(diagnosticCodes(result)).not.toContain('PROCESS_PAUSED');
});
