import { expect, test } from 'vitest';
import { RUN_ONCE } from '../../../../src/experiment/experiment.ts';
import { TestState } from '../../../../src/experiment/runner/test-state.ts';
import { estimateRunTimeLeft, estimateTimeLeft } from '../../../../src/experiment/runner/time-left.ts';

class PlannedTest extends TestState {
  get cost() {
    return { timeNs: this.test.timeNs };
  }
}

function testState(timeNs, runsLeft, durationsNs = []) {
  const repeat = { ...RUN_ONCE, runs: runsLeft + durationsNs.length, idleBeforeRunNs: 1, idleBeforeTestNs: 1000 };
  const state = new PlannedTest({ timeNs, repeat });
  state.durationsNs.push(...durationsNs);
  return state;
}

test('idle time counts before every run, and before every test but the first', () => {
  expect(estimateTimeLeft([testState(10, 2), testState(20, 3)], { unknownRunNs: 0 })).toBe(2 * 11 + 1000 + 3 * 21);
});

test("measured runs replace a test's planned length, and the current run is left out", () => {
  const current = testState(10, 2, [40, 60]);
  expect(estimateTimeLeft([current, testState(Infinity, 1)], { unknownRunNs: 7, current })).toBe(51 + 1000 + 8);
});

test('a test with no runs left adds nothing, even if its length is unknown', () => {
  expect(estimateTimeLeft([testState(Infinity, 0), testState(10, 1)], { unknownRunNs: NaN })).toBe(11);
});

test("a run's time left comes from its fraction, or else from the test's expected length", () => {
  expect(estimateRunTimeLeft(testState(100, 1), 10, 0.25)).toBe(30);
  expect(estimateRunTimeLeft(testState(100, 1), 10, 0)).toBe(90);
  expect(estimateRunTimeLeft(testState(Infinity, 1), 10, 0)).toBeNull();
});
