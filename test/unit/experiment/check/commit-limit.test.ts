// Limits on commit latency, on simulated runs.
import { expect, test } from 'vitest';
import { LimitEvaluator } from '../../../../src/experiment/check/limit-evaluator.ts';
import { readCheckOptions } from '../../../../src/experiment/check/options.ts';
import { summarizeLatencies } from '../../../support/latencies.ts';

const SYNC = { call: 'fdatasync', every: 1 };

const readOptions = (limit, workload) => readCheckOptions({ target: '.', workload, limits: [limit] });

/** 4,000 writes of 1 ms, in 20 intervals. Each commits in 5 ms. */
function evaluate(limit, syncsPerInterval) {
  const { limits, requests } = readOptions(limit, { pattern: 'write', engine: 'sync', sync: SYNC });
  const evaluator = new LimitEvaluator(limits[0], { requests, intervalNs: 1e9, evaluatorCount: 1, hostCount: 1 });
  for (let index = 0; index < 20; index++) {
    const add = (op, part, count, ns) =>
      evaluator.add({ index, series: 0, op, part, summary: summarizeLatencies(Array(count).fill(ns), 16) });
    add('write', 'total', 200, 1e6);
    add('write', 'commit', 200, 5e6);
    add('sync', 'total', syncsPerInterval, 2e6);
  }
  return evaluator.evaluate(0);
}

test.for([
  [{ metric: 'commit.p99', max: '6ms' }, 'pass'],
  [{ metric: 'commit.p50', max: '4ms' }, 'fail'],
  [{ metric: 'write.p99', max: '2ms' }, 'pass'],
  [{ metric: 'write.iops', min: 300 }, 'fail'],
])('commits and writes are counted apart: %j', ([limit, verdict]) => {
  expect(evaluate(limit, 200)).toBe(verdict);
});

test('the commits of one sync are one sample, so 100 syncs cannot pass a p99', () => {
  expect(evaluate({ metric: 'commit.p99', max: '6ms' }, 5)).toBe('inconclusive');
});

test.for([{ pattern: 'write' }, { pattern: 'randread' }])('a limit on the commits of %j is refused', (workload) => {
  expect(() => readOptions({ metric: 'commit.p99', max: '1ms' }, workload)).toThrow(/would not be measured.*sync/);
});

test('an open flag has commits, and a commit has no rate', () => {
  const workload = { pattern: 'write', sync: 'O_DSYNC' };
  expect(readOptions({ metric: 'commit.p99.9', max: '1ms' }, workload).limits[0].metric.name).toBe('commit.p999');
  expect(() => readOptions({ metric: 'commit.iops', min: 1 }, workload)).toThrow('Use write.iops');
});
