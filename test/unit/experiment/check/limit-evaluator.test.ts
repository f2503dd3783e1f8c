// The verdicts of a check, on simulated runs whose true figures are known.
import { expect, test } from 'vitest';
import { LimitEvaluator } from '../../../../src/experiment/check/limit-evaluator.ts';
import { readCheckOptions } from '../../../../src/experiment/check/options.ts';
import { toLatency } from '../../../../src/analysis/histogram.ts';
import { NO_TARGET } from '../../../../src/plan/facts.ts';
import { noise, frequency } from '../../../support/synthetic.ts';

const INTERVAL_NS = 50e6;

function summarize(latencies, steps) {
  const inBucket = new Map();
  for (const ns of latencies) {
    const shift = Math.max(Math.floor(Math.log2(ns / steps)), 0);
    const bucket = shift * steps + Math.floor(ns / 2 ** shift);
    inBucket.set(bucket, (inBucket.get(bucket) ?? 0) + 1);
  }
  const buckets = [...inBucket.keys()].toSorted((a, b) => a - b);
  return {
    count: latencies.length,
    bytes: latencies.length * 4096,
    minNs: latencies.reduce((a, b) => Math.min(a, b)),
    maxNs: latencies.reduce((a, b) => Math.max(a, b)),
    sumNs: latencies.reduce((a, b) => a + b),
    sumOfSquares: latencies.reduce((a, b) => a + b * b, 0),
    buckets,
    counts: buckets.map((bucket) => inBucket.get(bucket)),
  };
}

/** Reads one after another for `seconds`, each taking `nextNs(now)`, with an evaluation each second. */
function simulate(limit, seconds, nextNs, diagnostics = []) {
  const { limits, requests } = readCheckOptions({ target: '.', workload: { pattern: 'randread' }, limits: [limit] });
  const evaluator = new LimitEvaluator(limits[0], {
    requests,
    intervalNs: INTERVAL_NS,
    evaluatorCount: 1,
    hostCount: 1,
  });
  const all = [];
  let [now, early] = [0, 'inconclusive'];
  for (let index = 0; index < (seconds * 1e9) / INTERVAL_NS && early === 'inconclusive'; index++) {
    const from = all.length;
    while (now < (index + 1) * INTERVAL_NS) now += all[all.push(Math.round(nextNs(now))) - 1];
    if (all.length > from) evaluator.add({ index, series: 0, op: 'read', summary: summarize(all.slice(from), 16) });
    if (index % 20 === 19) early = evaluator.evaluate(0);
  }
  const read = { ios: all.length, iops: (all.length / now) * 1e9, latency: toLatency(summarize(all, 128)) };
  return {
    ...evaluator.conclude(
      { read, workloads: [{ name: 'randread', target: NO_TARGET, jobs: [], read }], diagnostics },
      0,
    ),
    seconds: now / 1e9,
    evaluator,
  };
}

/** About 0.5 ms, but `share` of them take 4 ms, in bursts of 10 on average. */
function bursty(seed, share) {
  const { uniform } = noise(seed);
  let isSlow = uniform() < share;
  return () => {
    isSlow = uniform() < (isSlow ? 0.9 : (0.1 * share) / (1 - share));
    return (isSlow ? 4e6 : 0.5e6) * (0.9 + 0.2 * uniform());
  };
}

/** 1,000 IOPS in the long run, but wandering, with a memory of a quarter of a second. */
function wandering(seed) {
  const { normal } = noise(seed);
  let [level, until] = [normal(), 0];
  return (now) => {
    for (; until <= now; until += INTERVAL_NS) level = 0.8 * level + 0.6 * normal();
    return 1e6 / (1 + 0.1 * level);
  };
}

const P99 = { metric: 'read.p99', max: '2ms' };

test('slow I/Os that come in bursts seldom give the wrong verdict on a percentile', () => {
  expect(frequency(200, (seed) => simulate(P99, 5, bursty(seed, 0.012)).verdict === 'pass')).toBeLessThanOrEqual(0.05);
  expect(frequency(200, (seed) => simulate(P99, 5, bursty(seed, 0.008)).verdict === 'fail')).toBeLessThanOrEqual(0.05);
});

test('bursts still give the right verdict when the true value is far from the limit', () => {
  expect(frequency(50, (seed) => simulate(P99, 10, bursty(seed, 0.001)).verdict === 'pass')).toBeGreaterThanOrEqual(
    0.9,
  );
  expect(frequency(50, (seed) => simulate(P99, 10, bursty(seed, 0.05)).verdict === 'fail')).toBeGreaterThanOrEqual(0.9);
});

test('a speed that wanders around the limit is inconclusive, however often it is evaluated', () => {
  const verdicts = Array.from(
    { length: 300 },
    (_, seed) => simulate({ metric: 'read.iops', min: 1000 }, 5, wandering(seed)).verdict,
  );
  expect(frequency(300, (i) => verdicts[i] === 'pass')).toBeLessThanOrEqual(0.05);
  expect(frequency(300, (i) => verdicts[i] === 'fail')).toBeLessThanOrEqual(0.05);
});

test.each([
  [{ metric: 'read.iops', min: 200 }, 'pass'],
  [{ metric: 'read.iops', min: '5k' }, 'fail'],
  [{ metric: 'read.iops', min: 200, max: 400 }, 'fail'],
  [{ metric: 'read.mean', max: '5ms' }, 'pass'],
  [{ metric: 'read.p50', max: '500us' }, 'fail'],
  [{ metric: 'read.p99', max: '5ms' }, 'pass'],
  [{ metric: 'read.max', max: '500us' }, 'fail'],
])('%j is a %s long before the time is up', (limit, verdict) => {
  const judged = simulate(limit, 60, wandering(1));
  expect(judged.verdict).toBe(verdict);
  expect(judged.seconds).toBeLessThan(10);
});

test('a limit on the maximum passes only at the end of the run', () => {
  const judged = simulate({ metric: 'read.max', max: '5ms' }, 20, wandering(1));
  expect(judged.verdict).toBe('pass');
  expect(judged.seconds).toBeGreaterThanOrEqual(20);
});

test('a p99 has no upper bound until 368 I/Os have been seen, since 0.99^368 is the first power under 2.5%', () => {
  const after = (ios) => simulate({ metric: 'read.p99', max: '1s' }, ios / 20, () => INTERVAL_NS);
  expect(after(367)).toMatchObject({ verdict: 'inconclusive', high: null });
  expect(after(368)).toMatchObject({ verdict: 'pass', high: INTERVAL_NS });
});

test('there is no early pass while an I/O has been in flight for longer than any that completed', () => {
  const { evaluator } = simulate({ metric: 'read.iops', min: 200 }, 5, wandering(1));
  expect([evaluator.evaluate(0), evaluator.evaluate(300e6)]).toEqual(['pass', 'inconclusive']);
});

test("an invalidating diagnostic removes a pass, but not a fail, and not another workload's pass", () => {
  const verdictWith = (min, workload, severity = 'warning') =>
    simulate({ metric: 'read.iops', min }, 5, wandering(1), [
      { code: 'READS_NOT_FROM_DEVICE', severity, message: '', workload },
    ]).verdict;
  expect(verdictWith(200, 'randread')).toBe('inconclusive');
  expect(verdictWith(9000, 'randread')).toBe('fail');
  expect(verdictWith(200, 'another')).toBe('pass');
  expect(verdictWith(200, 'randread', 'info')).toBe('pass');
});

test('a pass states the value and its limits', () => {
  const { reason } = simulate({ metric: 'read.p50', min: '1ms', max: '1s' }, 30, () => INTERVAL_NS);
  expect(reason).toBe('read.p50 is 50.0 ms (minimum 1.00 ms, limit 1.00 s).');
});
