import { groupBy, maxBy, sum } from '../../util/lists.js';
import { DIRECTIONS } from '../../model/result.js';
import type { Finding, ScorecardTest } from '../../model/scorecard.js';
import { count, formatNumber, list, percent, time } from '../../util/format.js';
import { ratioInterval, bonferroniTail } from '../statistics.js';
import { idsOf, type Load, loadsOf, metricValue } from './test-summary.js';

const engineOf = ({ test }: Load): string => String(test.parameters.engine);
const samplesOf = ({ test }: Load, name: string): number[] =>
  test.metrics.find((one) => one.name === name)?.samples ?? [];

/** Each run's IOPS, over all its directions. */
function speedsOf(load: Load): number[] {
  const parts = DIRECTIONS.map((op) => samplesOf(load, `${op}.iops`));
  return maxBy(parts, ({ length }) => length)!.map((_, run) => sum(parts.map((part) => part[run] ?? 0)));
}

const isSurelyAbove = (high: readonly number[], low: readonly number[], comparisons: number): boolean =>
  (ratioInterval(low, high, bonferroniTail(comparisons))?.low ?? 0) > 1;

/** Among engines that are equally fast, the one to choose is the one that surely costs least. */
function thriftiest(tied: readonly Load[], comparisons: number): string {
  const costs = (load: Load): number[] => samplesOf(load, 'cpu.perIo');
  const least = maxBy(tied, ({ test }) => -(metricValue(test, 'cpu.perIo') ?? Infinity))!;
  const isClear = tied.every((load) => load === least || isSurelyAbove(costs(load), costs(least), comparisons));
  return isClear
    ? ` Of these, ${engineOf(least)} takes the least CPU: ${time(metricValue(least.test, 'cpu.perIo')!)} an I/O.`
    : '';
}

function contest(loads: readonly Load[]): Finding[] {
  const ranked = loads.toSorted((a, b) => b.iops - a.iops);
  const [first, second] = ranked;
  if (!first || !second) return [];
  const finding = (code: string, named: readonly Load[], text: string): Finding[] => [
    { code, message: `At depth ${count(first.depth!)}, ${text}`, inferred: false, tests: idsOf(named) },
  ];
  const speed = `${formatNumber(first.iops)} IOPS`;
  if (ranked.some((load) => speedsOf(load).length < 2))
    return finding(
      'ENGINES_TIED',
      ranked,
      `${engineOf(first)} came first with ${speed}, but a single run cannot tell that from noise: repeat it.`,
    );
  // The leader was picked after the fact, so every pair counts as a comparison.
  const pairs = (ranked.length * (ranked.length - 1)) / 2;
  const tied = ranked.filter((load) => load === first || !isSurelyAbove(speedsOf(first), speedsOf(load), pairs));
  if (tied.length === 1)
    return finding(
      'ENGINE_WINNER',
      ranked,
      `${engineOf(first)} wins with ${speed}, ${percent(first.iops / second.iops - 1)} more than ${engineOf(second)}.`,
    );
  const slower = ranked.filter((load) => !tied.includes(load)).map(engineOf);
  const rest = slower.length > 0 ? `; ${list(slower)} ${slower.length > 1 ? 'are' : 'is'} slower` : '';
  return finding(
    'ENGINES_TIED',
    tied,
    `the difference between ${list(tied.map(engineOf))} is within noise${rest}.${thriftiest(tied, pairs)}`,
  );
}

/** For each depth: the engine with surely the most IOPS, or those that cannot be told apart. */
export function findEngineWinners(tests: readonly ScorecardTest[]): Finding[] {
  return groupBy(loadsOf(tests), ({ depth }) => depth).flatMap(contest);
}
