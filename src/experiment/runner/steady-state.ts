// SNIA's steady-state rule, applied to the scores of a group's tests.
import { count, formatNumber, plural } from '../../util/format.js';
import type { Finding } from '../../model/scorecard.js';
import { steadiness } from '../../analysis/statistics.js';
import type { SteadyStateRule } from '../experiment.js';
import type { BlockTestState } from './block-test-state.js';

/** If no tracked test can run, all tests are tracked. */
function findTracked(tests: readonly BlockTestState[]): BlockTestState[] {
  const runnable = tests.filter(({ error }) => error === null);
  const tracked = runnable.filter(({ test }) => test.tracked);
  return tracked.length > 0 ? tracked : runnable;
}

export function needsAnotherRound(tests: readonly BlockTestState[], { window, maxRounds }: SteadyStateRule): boolean {
  return findTracked(tests).some(
    ({ scores }) => scores.length < maxRounds && !steadiness(scores.slice(-window)).isSteady,
  );
}

const formatPercent = (share: number): string => `${(100 * share).toFixed(1)}%`;

/** One finding for each tracked test, listing all of its rounds. */
export function steadyStateFindings(tests: readonly BlockTestState[], { window }: SteadyStateRule): Finding[] {
  return findTracked(tests)
    .filter(({ scores }) => scores.length >= window)
    .map(({ test, scores }) => {
      const { range, drift, isSteady } = steadiness(scores.slice(-window));
      const verdict = `${test.title} was ${isSteady ? '' : 'not '}steady after ${plural(scores.length, 'round')}`;
      const evidence = `the last ${count(window)} span ${formatPercent(range)} of their mean (limit 20%) and drift by ${formatPercent(drift)} (limit 10%)`;
      return {
        code: isSteady ? 'STEADY' : 'NOT_STEADY',
        message: `${verdict}: ${evidence}. IOPS by round: ${scores.map(formatNumber).join('; ')}.`,
        inferred: false,
        tests: [test.id],
      };
    });
}
