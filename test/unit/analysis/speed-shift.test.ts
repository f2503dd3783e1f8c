import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { findShift } from '../../../src/analysis/diagnostics/samples.ts';

it('a cliff or a drift is a shift in speed, and noise or a dip is not', () => {
  const noise = fc.array(fc.double({ min: 0.85, max: 1.15, noNaN: true }), { minLength: 40, maxLength: 40 });
  const property = fc.property(noise, fc.integer({ min: 6, max: 34 }), (jitter, at) => {
    const shiftIn = (speedAt) =>
      findShift(
        jitter.map((factor, i) => factor * speedAt(i)),
        3,
      );
    expect(shiftIn((i) => (i < at ? 1000 : 400))).not.toBeNull();
    expect(shiftIn((i) => 1000 * 0.95 ** i)).not.toBeNull();
    expect(shiftIn(() => 1000)).toBeNull();
    expect(shiftIn((i) => (i === at || i === at + 1 ? 10 : 1000))).toBeNull();
  });
  fc.assert(property, { seed: 5, numRuns: 200 });
});
