import { expect, test } from 'vitest';
import { steadiness } from '../../../src/analysis/statistics.ts';

test.for([
  [[100, 100, 100, 100, 100], true],
  [[110, 90, 100, 90, 110], true],
  [[111, 90, 99, 90, 110], false],
  [[96, 98, 100, 102, 104], true],
  [[94, 97, 100, 103, 106], false],
  [[106, 103, 100, 97, 94], false],
])("SNIA's rule allows a range of a fifth and a rise or fall of a tenth: %j", ([rounds, isSteady]) => {
  expect(steadiness(rounds).isSteady).toBe(isSteady);
});
