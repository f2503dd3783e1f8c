// Findings of a queue-depth sweep: the knee, and the fastest point within a p99 limit.
import { groupBy, maxBy } from '../../util/lists.js';
import { OPS } from '../../model/result.js';
import type { Finding, ScorecardTest } from '../../model/scorecard.js';
import { formatNumber, percent, time } from '../../util/format.js';
import { hasGroupCommit, testIds, type TestSummary, summarizeTests, metricValue } from './test-summary.js';

const KNEE_SHARE = 0.95;

function otherParameters({ test }: TestSummary): unknown {
  const { queueDepth: _, jobs: __, ...rest } = test.parameters;
  return rest;
}

/** For each set of tests that differ only in depth or jobs: the fewest I/Os in flight that give 95% of the peak. */
export function findKnees(tests: readonly ScorecardTest[], subject: string = 'The knee'): Finding[] {
  return groupBy(summarizeTests(tests), otherParameters).flatMap((curve): Finding[] => {
    if (new Set(curve.map(({ depth }) => depth)).size < 2) return [];
    const peak = maxBy(curve, ({ iops }) => iops)!;
    const rising = curve.toSorted((a, b) => a.depth! - b.depth! || b.iops - a.iops);
    const knee = rising.find(({ iops }) => iops >= KNEE_SHARE * peak.iops)!;
    const share =
      knee === peak
        ? 'the peak'
        : `${percent(knee.iops / peak.iops)} of the peak of ${formatNumber(peak.iops)} (${peak.test.title})`;
    const beyond =
      knee.depth === rising.at(-1)!.depth
        ? 'Nothing deeper was measured, so the true knee may be at a greater depth.'
        : 'Going deeper adds latency and little else.';
    const isUnrepeated = knee.test.results.length === 1;
    const caveat = isUnrepeated ? ' Each point was run once, so noise may have moved the knee.' : '';
    const message = `${subject} is at ${knee.test.title}: ${formatNumber(knee.iops)} IOPS, ${share}. ${beyond}${caveat}`;
    const others = rising.filter((summary) => summary !== knee);
    return [{ code: 'KNEE', message, inferred: false, tests: testIds([knee, ...others]) }];
  });
}

/**
 * The p99 of the test's slowest operation. Under a rate limit, uses response time, which includes the backlog. Under
 * group commit, a write also waits for its sync.
 */
export function worstP99(test: ScorecardTest): number {
  const ofOps = OPS.map((op) => metricValue(test, `${op}.response.p99`) ?? metricValue(test, `${op}.p99`) ?? 0);
  return Math.max(...ofOps, (hasGroupCommit(test) && metricValue(test, 'commit.p99')) || 0);
}

export function findBestWithinP99(tests: readonly ScorecardTest[], maxP99Ns: number): Finding[] {
  const summaries = summarizeTests(tests);
  const within = summaries.filter(({ test }) => worstP99(test) <= maxP99Ns);
  const best = maxBy(within, ({ iops }) => iops);
  const chosen = best ?? maxBy(summaries, ({ test }) => -worstP99(test));
  if (!chosen) return [];
  const point = `${chosen.test.title}: ${formatNumber(chosen.iops)} IOPS with a p99 of ${time(worstP99(chosen.test))}`;
  const message = best
    ? `The most IOPS with p99 within ${time(maxP99Ns)} is at ${point}.`
    : `No point keeps p99 within ${time(maxP99Ns)}. The nearest is ${point}.`;
  return [{ code: best ? 'BEST_WITHIN_P99' : 'NONE_WITHIN_P99', message, inferred: false, tests: testIds([chosen]) }];
}
