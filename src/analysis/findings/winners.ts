import { groupBy, maxBy, sum } from '../../util/lists.js';
import { DIRECTIONS } from '../../model/result.js';
import type { Finding, ScorecardTest } from '../../model/scorecard.js';
import { count, formatNumber, list, percent, time } from '../../util/format.js';
import { ratioInterval, bonferroniTail } from '../statistics.js';
import { findTestMetric, testIds, type TestSummary, summarizeTests, metricValue } from './test-summary.js';

const engineName = ({ test }: TestSummary): string =>
  `${test.parameters['tuning.ioPoll'] ? 'polled ' : ''}${test.parameters.engine}`;
const metricSamples = ({ test }: TestSummary, name: string): number[] => findTestMetric(test, name)?.samples ?? [];

/** Each run's IOPS, over all its directions. */
function iopsPerRun(summary: TestSummary): number[] {
  const parts = DIRECTIONS.map((op) => metricSamples(summary, `${op}.iops`));
  return maxBy(parts, ({ length }) => length)!.map((_, run) => sum(parts.map((part) => part[run] ?? 0)));
}

const isSignificantlyAbove = (high: readonly number[], low: readonly number[], comparisons: number): boolean =>
  (ratioInterval(low, high, bonferroniTail(comparisons))?.low ?? 0) > 1;

/** Names the tied engine that uses significantly less CPU than the others, if there is one. */
function describeCheapest(tied: readonly TestSummary[], comparisons: number): string {
  const costs = (summary: TestSummary): number[] => metricSamples(summary, 'cpu.perIo');
  const cheapest = maxBy(tied, ({ test }) => -(metricValue(test, 'cpu.perIo') ?? Infinity))!;
  const isLowerBound = cheapest.test.results.some(({ diagnostics }) =>
    diagnostics.some(({ code }) => code === 'CPU_NOT_COUNTED'),
  );
  const isClear =
    !isLowerBound &&
    tied.every((summary) => summary === cheapest || isSignificantlyAbove(costs(summary), costs(cheapest), comparisons));
  return isClear
    ? ` Of these, ${engineName(cheapest)} takes the least CPU: ${time(metricValue(cheapest.test, 'cpu.perIo')!)} an I/O.`
    : '';
}

function rankEngines(summaries: readonly TestSummary[]): Finding[] {
  const ranked = summaries.toSorted((a, b) => b.iops - a.iops);
  const [first, second] = ranked;
  if (!first || !second) return [];
  const finding = (code: string, named: readonly TestSummary[], text: string): Finding[] => [
    { code, message: `At depth ${count(first.depth!)}, ${text}`, inferred: false, tests: testIds(named) },
  ];
  const speed = `${formatNumber(first.iops)} IOPS`;
  if (ranked.some((summary) => iopsPerRun(summary).length < 2)) {
    const caveat = 'but a single run cannot tell that from noise: repeat it';
    return finding('ENGINES_TIED', ranked, `${engineName(first)} came first with ${speed}, ${caveat}.`);
  }
  // The leader is chosen after seeing the data, so every pair counts as a comparison.
  const pairs = (ranked.length * (ranked.length - 1)) / 2;
  const tied = ranked.filter(
    (summary) => summary === first || !isSignificantlyAbove(iopsPerRun(first), iopsPerRun(summary), pairs),
  );
  if (tied.length === 1) {
    const lead = `${percent(first.iops / second.iops - 1)} more than ${engineName(second)}`;
    return finding('ENGINE_WINNER', ranked, `${engineName(first)} wins with ${speed}, ${lead}.`);
  }
  const slower = ranked.filter((summary) => !tied.includes(summary)).map(engineName);
  const rest = slower.length > 0 ? `; ${list(slower)} ${slower.length > 1 ? 'are' : 'is'} slower` : '';
  const tie = `the difference between ${list(tied.map(engineName))} is within noise`;
  return finding('ENGINES_TIED', tied, `${tie}${rest}.${describeCheapest(tied, pairs)}`);
}

/** For each depth: the engine with significantly more IOPS, or the engines that are tied. */
export function findEngineWinners(tests: readonly ScorecardTest[]): Finding[] {
  return groupBy(summarizeTests(tests), ({ depth }) => depth).flatMap(rankEngines);
}
