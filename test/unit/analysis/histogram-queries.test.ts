import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { toLatency } from '../../../src/analysis/histogram.ts';
import { listBuckets, mergeHistograms, percentile } from '../../../src/analysis/histogram-queries.ts';
import { toInterval } from '../../../src/analysis/timeline.ts';
import { summarizeLatencies } from '../../support/latencies.ts';

const spread = fc.double({ min: 0, max: 43, noNaN: true }).map((power) => Math.floor(2 ** power));
// Times that share a few buckets, where the exact minimum and maximum matter.
const close = fc.integer({ min: 1_000_000, max: 1_070_000 });
const times = fc.oneof(...[spread, close].map((ns) => fc.array(ns, { minLength: 1, maxLength: 200 })));
const basisPoints = fc.integer({ min: 0, max: 10_000 });

const latencyOf = (all) => toLatency(summarizeLatencies(all));
const intervalOf = (all) => toInterval(summarizeLatencies(all, 16), 1);
const EMPTY = toInterval(null, 1);

it.for([
  { name: 'an interval', make: intervalOf, error: 1 / 32 },
  { name: 'a coarse histogram', make: (all) => intervalOf(all).histogram, error: 1 / 32 },
  { name: 'a fine histogram', make: (all) => latencyOf(all).histogram, error: 1 / 256 },
])('a percentile of $name is near that of the times', ({ make, error }) => {
  const property = fc.property(times, basisPoints, (all, points) => {
    const exact = all.toSorted((a, b) => a - b)[Math.max(Math.ceil((points * all.length) / 10_000), 1) - 1];
    return Math.abs(percentile(make(all), points / 100) - exact) <= exact * error;
  });
  fc.assert(property, { seed: 7, numRuns: 1000 });
});

it("an interval's percentiles are the ones that it states, and never fall", () => {
  const property = fc.property(times, (all) => {
    const interval = intervalOf(all);
    const found = [0, 10, 50, 99, 100].map((percent) => percentile(interval, percent));
    expect(found.slice(2)).toEqual([interval.p50Ns, interval.p99Ns, Math.max(...all)]);
    expect(found).toEqual(found.toSorted((a, b) => a - b));
  });
  fc.assert(property, { seed: 7, numRuns: 500 });
});

it('merged histograms are the histogram of all the times, coarse if any of them is', () => {
  const parts = fc.array(fc.record({ all: times, isCoarse: fc.boolean() }), { minLength: 1, maxLength: 4 });
  const property = fc.property(parts, (given) => {
    const steps = given.some(({ isCoarse }) => isCoarse) ? 16 : 128;
    const { buckets, counts } = summarizeLatencies(
      given.flatMap(({ all }) => all),
      steps,
    );
    const sources = given.map(({ all, isCoarse }) => (isCoarse ? intervalOf(all) : latencyOf(all)));
    expect(mergeHistograms([null, EMPTY, ...sources])).toEqual({ steps, buckets, counts });
    expect(mergeHistograms(new Set(sources.map(({ histogram }) => histogram)))).toEqual({ steps, buckets, counts });
  });
  fc.assert(property, { seed: 7, numRuns: 200 });
});

it('each listed bucket counts exactly the times within its bounds', () => {
  const property = fc.property(times, fc.constantFrom(latencyOf, intervalOf), (all, make) => {
    const buckets = listBuckets(make(all));
    for (const [i, { lowNs, highNs, count }] of buckets.entries()) {
      expect(all.filter((ns) => ns >= lowNs && ns <= highNs)).toHaveLength(count);
      expect(lowNs).toBeGreaterThan(buckets[i - 1]?.highNs ?? -1);
    }
    expect(buckets.reduce((total, { count }) => total + count, 0)).toBe(all.length);
  });
  fc.assert(property, { seed: 7, numRuns: 200 });
});

it('with no I/Os there is no percentile and no bucket', () => {
  for (const empty of [EMPTY, EMPTY.histogram, mergeHistograms([]), { steps: 16, buckets: [5], counts: [0] }]) {
    expect(percentile(empty, 99)).toBeNaN();
    expect(listBuckets(empty)).toEqual([]);
  }
});

it.for([
  [5],
  ['p99'],
  [{}],
  [{ histogram: null }],
  [{ steps: 7, buckets: [1], counts: [1] }],
  [{ steps: 16, buckets: [2, 1], counts: [1, 1] }],
  [{ steps: 16, buckets: [1], counts: [] }],
  [{ steps: 16, buckets: [1], counts: [-1] }],
  [{ steps: 16, buckets: [1e9], counts: [1] }],
])('%j is refused', ([given]) => {
  const refusal = { code: 'INVALID_OPTION', message: expect.stringContaining('an interval or a histogram') };
  for (const call of [(one) => percentile(one, 50), listBuckets, (one) => mergeHistograms([one])])
    expect(() => call(given)).toThrow(expect.objectContaining(refusal));
});

it('the likely mistakes get their own remedies', () => {
  const latency = latencyOf([1]);
  expect(() => percentile({ ios: 1, latency } as never, 50)).toThrow('Give its latency');
  expect(() => percentile(null, 50)).toThrow('the latency is null');
  expect(() => mergeHistograms(latency.histogram as never)).toThrow('Give a list');
});
