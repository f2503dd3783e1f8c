import { describe, expect, test } from 'vitest';
import { compare } from '../../../src/index.ts';
import { frequency, noise, scorecardWith, testWith } from '../../support/synthetic.ts';

describe('by simulation, on a machine where one run against one raises false alarms 40% of the time', () => {
  /** IOPS vary by 4% from run to run, and p99 by 8%. */
  function measure({ normal }, repeats, speed = 1, tests = 1) {
    const runs = (value, spread) => Array.from({ length: repeats }, () => value * Math.exp(spread * normal()));
    const slowed = (i) => (i === 0 ? speed : 1);
    return scorecardWith(
      Array.from({ length: tests }, (_, i) =>
        testWith(
          `test ${i}`,
          {},
          { 'read.iops': runs(1e4 * slowed(i), 0.04), 'read.p99': runs(1e6 / slowed(i), 0.08) },
        ),
      ),
    );
  }
  const verdictRate = (verdict, repeats, speed, tests) => {
    const random = noise(repeats + tests);
    return frequency(
      1000,
      () => compare(measure(random, repeats, 1, tests), measure(random, repeats, speed, tests)).verdict === verdict,
    );
  };

  test('a plain 5% threshold does, and compare is always inconclusive', () => {
    const random = noise(1);
    const isAlarm = ({ changePercent, higherIsBetter }) => (higherIsBetter ? -changePercent : changePercent) > 5;
    const plain = frequency(2000, () => compare(measure(random, 1), measure(random, 1)).changes.some(isAlarm));
    expect(plain).toBeGreaterThan(0.4);
    expect(plain).toBeLessThan(0.5);
    expect(verdictRate('inconclusive', 1, 1, 1)).toBe(1);
  });

  test.each([1, 6])('five repeats of %i tests raise at most 5% of false alarms', (tests) => {
    expect(verdictRate('pass', 5, 1, tests)).toBeGreaterThanOrEqual(0.95);
  });

  test.each([1, 6])('five repeats catch a 20% slowdown in one of %i tests 9 times in 10', (tests) => {
    expect(verdictRate('fail', 5, 0.8, tests)).toBeGreaterThanOrEqual(0.9);
  });
});
