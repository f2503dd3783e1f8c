import { expect, test } from 'vitest';
import { compare, format } from '../../../src/index.ts';
import { scorecardWith, testWith } from '../../support/synthetic.ts';

function side(code, parameters = {}) {
  const diagnostics = code ? [{ code, severity: 'warning', message: 'So it was.', workload: 'reads' }] : [];
  const row = testWith('reads', parameters, { 'read.iops': [990, 1000, 1010] });
  return scorecardWith([{ ...row, results: [{ diagnostics }] }]);
}

test.each(['PROCESS_PAUSED', 'TIME_MISSING'])('figures with %s are not compared, even on both sides', (code) => {
  expect(compare(side(code), side(code))).toMatchObject({
    verdict: 'inconclusive',
    reason: expect.stringContaining(code),
  });
});

test.each(['THROTTLED', 'CACHE_NOT_RULED_OUT'])('%s leaves the verdict, and is in its reason', (code) => {
  expect(compare(side(null), side(code))).toMatchObject({ verdict: 'pass', reason: expect.stringContaining(code) });
});

test('a reduced test is compared only at the same size', () => {
  const reduced = side('SIZE_REDUCED', { size: 128 });
  const verdicts = [{ size: 128 }, { size: 1024 }, {}].map((other) => compare(side(null, other), reduced).verdict);
  expect(verdicts).toEqual(['pass', 'inconclusive', 'inconclusive']);
  expect(compare(side(null), side(null, { reducedTo: 0.1 })).verdict).toBe('inconclusive');
});

test('a reduced test shares no chart with one that states no size', () => {
  expect(format([side(null), side('SIZE_REDUCED', { size: 128 })], 'markdown')).toContain('(extent reduced)');
});
