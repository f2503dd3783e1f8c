// SNIA's steady state: rounds go on until each tracked test is steady over the last few.
import type { Finding } from '../../model/scorecard.js';
import { count, formatNumber, plural } from '../../util/format.js';
import { steadiness } from '../../analysis/statistics.js';
import type { BlockTrial } from './block-trial.js';
import type { SteadyRule } from './trial.js';

/** Where no tracked test can run, all are tracked. */
function trackedOf(trials: readonly BlockTrial[]): BlockTrial[] {
  const running = trials.filter(({ setback }) => !setback);
  const tracked = running.filter(({ point }) => point.tracked);
  return tracked.length > 0 ? tracked : running;
}

export function needsAnotherRound(trials: readonly BlockTrial[], { window, mostRounds }: SteadyRule): boolean {
  return trackedOf(trials).some(
    ({ scores }) => scores.length < mostRounds && !steadiness(scores.slice(-window)).isSteady,
  );
}

const inPercent = (share: number): string => `${(100 * share).toFixed(1)}%`;

/** One for each tracked test, with all its rounds. */
export function steadyFindings(trials: readonly BlockTrial[], { window }: SteadyRule): Finding[] {
  return trackedOf(trials)
    .filter(({ scores }) => scores.length >= window)
    .map(({ id, title, scores }) => {
      const { range, drift, isSteady } = steadiness(scores.slice(-window));
      const verdict = `${title} was ${isSteady ? '' : 'not '}steady after ${plural(scores.length, 'round')}`;
      const evidence = `the last ${count(window)} span ${inPercent(range)} of their mean (20% is allowed) and drift by ${inPercent(drift)} (10% is)`;
      return {
        code: isSteady ? 'STEADY' : 'NOT_STEADY',
        message: `${verdict}: ${evidence}. IOPS by round: ${scores.map(formatNumber).join('; ')}.`,
        inferred: false,
        tests: [id],
      };
    });
}
