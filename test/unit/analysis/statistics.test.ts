import tQuantile from '@stdlib/stats-base-dists-t-quantile';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  batchError,
  binomialCdf,
  designEffect,
  marginOfError,
  ratioInterval,
  bonferroniTail,
  standardError,
  tCritical,
} from '../../../src/analysis/statistics.ts';
import { seededRandom, shuffled } from '../../../src/util/random.ts';
import { expectWithin } from '../../support/results.ts';
import { noise, frequency } from '../../support/synthetic.ts';

const between = (min, max) => fc.double({ min, max, noNaN: true });

test("Student's t agrees with stdlib's, for whole and fractional degrees of freedom and far tails", () => {
  const agrees = fc.property(between(-7, -0.4), between(1, 500), (exponent, degrees) =>
    expectWithin(tCritical(10 ** exponent, degrees), -tQuantile(10 ** exponent, degrees), 1e-6),
  );
  fc.assert(agrees, { seed: 1, numRuns: 300 });
});

test('the binomial distribution agrees with the sum of its terms', () => {
  const agrees = fc.property(
    fc.integer({ min: 1, max: 900 }),
    between(0, 1),
    between(0.001, 0.5),
    (trials, share, chance) => {
      const events = Math.floor(share * trials);
      let expected = 0;
      for (let k = 0, term = (1 - chance) ** trials; k <= events; k++) {
        expected += term;
        term *= (((trials - k) / (k + 1)) * chance) / (1 - chance);
      }
      expect(binomialCdf(events, trials, chance)).toBeCloseTo(expected, 9);
    },
  );
  fc.assert(agrees, { seed: 2, numRuns: 300 });
});

test('it holds for the counts of a long run', () => {
  // At the mean, the normal limit is a half.
  expect(binomialCdf(1e7, 1e9, 0.01)).toBeCloseTo(0.5, 3);
  expectWithin(binomialCdf(0, 1e6, 1e-5), (1 - 1e-5) ** 1e6, 1e-4);
});

test('the standard error and the margin of a mean', () => {
  // The squared deviations from 5 add up to 32.
  const samples = [2, 4, 4, 4, 5, 5, 7, 9];
  expect(standardError(samples)).toBeCloseTo(Math.sqrt(32 / 7 / 8), 12);
  expect(marginOfError(samples)).toBeCloseTo(Math.sqrt(32 / 7 / 8) * tQuantile(0.975, 7), 8);
  expect([standardError([3]), marginOfError([3])]).toEqual([null, null]);
});

test("the interval of a ratio is Welch's, widened for the number of comparisons", () => {
  // Means of 100 and 80, with variances of 100 and 80/3.
  const [a, b] = [
    [90, 100, 110],
    [74, 78, 82, 86],
  ];
  const [ofA, ofB] = [100 / 100 ** 2 / 3, 80 / 3 / 80 ** 2 / 4];
  const degrees = (ofA + ofB) ** 2 / (ofA ** 2 / 2 + ofB ** 2 / 3);
  for (const comparisons of [1, 10]) {
    const factor = Math.exp(tQuantile(1 - 0.025 / comparisons, degrees) * Math.sqrt(ofA + ofB));
    const { low, high } = ratioInterval(a, b, bonferroniTail(comparisons));
    expect(low).toBeCloseTo(0.8 / factor, 7);
    expect(high).toBeCloseTo(0.8 * factor, 7);
  }
  expect([ratioInterval([1], b, 0.025), ratioInterval([0, 0], b, 0.025)]).toEqual([null, null]);
});

test('batch means keep their coverage on correlated samples, where the plain formula loses it', () => {
  const { normal } = noise(3);
  const series = Array.from({ length: 2000 }, () => {
    let level = normal() / 0.8;
    return Array.from({ length: 16 }, () => (level = 0.6 * level + normal()));
  });
  const misses = (marginOf) =>
    frequency(2000, (i) => Math.abs(series[i].reduce((a, b) => a + b) / 16) > marginOf(series[i]));
  const ours = misses((values) => {
    const { error, degrees } = batchError(values.map((amount) => ({ amount, over: 1 })));
    return error * tCritical(0.025, degrees);
  });
  expect(misses(marginOfError)).toBeGreaterThan(0.25);
  expect(ours).toBeLessThanOrEqual(0.05);
});

test('a burst of events counts as no more than one', () => {
  const batches = (amountAt) => Array.from({ length: 16 }, (_, i) => ({ amount: amountAt(i), over: 1000 }));
  expect(designEffect(batches(() => 5))).toBe(1);
  const ofBurst = designEffect(batches((i) => (i === 7 ? 80 : 0)));
  expect(ofBurst).toBeGreaterThanOrEqual(80);
  expect(ofBurst).toBeLessThan(160);
});

test('a shuffle repeats for a seed, and puts each item first equally often', () => {
  const items = ['a', 'b', 'c', 'd'];
  expect(shuffled(items, seededRandom(7))).toEqual(shuffled(items, seededRandom(7)));
  expect(shuffled(items, seededRandom(7)).toSorted()).toEqual(items);
  for (const item of items)
    expectWithin(
      frequency(4000, (seed) => shuffled(items, seededRandom(seed))[0] === item),
      0.25,
      0.1,
    );
});
