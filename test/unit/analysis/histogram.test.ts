import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { addSummaries, sumSummaries, toLatency } from '../../../src/analysis/histogram.ts';
import { percentile } from '../../../src/analysis/histogram-queries.ts';
import { summarizeLatencies } from '../../support/latencies.ts';

const times = fc.array(
  fc.double({ min: 0, max: 43, noNaN: true }).map((power) => Math.floor(2 ** power)),
  { minLength: 1, maxLength: 300 },
);

it('a percentile of merged histograms is within 0.4% of that of all the times, and inside their range', () => {
  const property = fc.property(times, times, fc.integer({ min: 0, max: 10_000 }), (some, others, basisPoints) => {
    const all = [...some, ...others].toSorted((a, b) => a - b);
    const exact = all[Math.max(Math.ceil((basisPoints * all.length) / 10_000), 1) - 1];
    const found = percentile(
      toLatency(addSummaries(summarizeLatencies(some), summarizeLatencies(others))),
      basisPoints / 100,
    );
    return Math.abs(found - exact) <= exact * 0.004 && found >= all[0] && found <= all.at(-1);
  });
  fc.assert(property, { seed: 4, numRuns: 1000 });
});

it('the mean and the deviation are exact, and p99.9 of 1,000 is not the slowest', () => {
  expect(toLatency(summarizeLatencies([1000, 2001, 3002]))).toMatchObject({ meanNs: 2001, stddevNs: 1001 });
  expect(toLatency(summarizeLatencies([...Array(999).fill(100), 1e9])).p999Ns).toBe(100);
});

it.for([-1, 101, NaN])('the percentile %d is refused', (percent) => {
  expect(() => percentile(toLatency(summarizeLatencies([1])), percent)).toThrow(/from 0 to 100/);
});

it('a sum of summaries is the summary of all their I/Os', () => {
  const property = fc.property(fc.array(times, { minLength: 1, maxLength: 5 }), (parts) => {
    const { count, bytes, minNs, maxNs, buckets, counts } = summarizeLatencies(parts.flat());
    const total = sumSummaries([null, ...parts.map((part) => summarizeLatencies(part))]);
    expect(total).toMatchObject({ count, bytes, minNs, maxNs, buckets: [...buckets], counts: [...counts] });
  });
  fc.assert(property, { seed: 4, numRuns: 50 });
  expect(sumSummaries([null])).toBeNull();
});
