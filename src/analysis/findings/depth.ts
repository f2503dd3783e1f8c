// What a sweep over depth is for: how deep is deep enough, and how deep is too deep.
import { groupBy, maxBy } from '../../util/lists.js';
import { OPS } from '../../model/result.js';
import type { Finding, ScorecardTest } from '../../model/scorecard.js';
import { formatNumber, percent, time } from '../../util/format.js';
import { idsOf, type Load, loadsOf, metricValue } from './test-summary.js';

const KNEE_SHARE = 0.95;

function apartFromDepth({ test }: Load): unknown {
  const { queueDepth: _, jobs: __, ...rest } = test.parameters;
  return rest;
}

/** For each set of tests that differ only in depth or jobs: the fewest I/Os in flight that give 95% of the peak. */
export function findKnees(tests: readonly ScorecardTest[]): Finding[] {
  return groupBy(loadsOf(tests), apartFromDepth).flatMap((curve): Finding[] => {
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
        ? 'Nothing deeper was measured, so the true knee may lie further on.'
        : 'Going deeper adds latency and little else.';
    const isUnrepeated = knee.test.results.length === 1;
    const doubt = isUnrepeated ? ' That rests on one run a point, so noise may have moved it.' : '';
    const message = `The knee is at ${knee.test.title}: ${formatNumber(knee.iops)} IOPS, ${share}. ${beyond}${doubt}`;
    return [
      { code: 'KNEE', message, inferred: false, tests: idsOf([knee, ...rising.filter((load) => load !== knee)]) },
    ];
  });
}

/** Of its slowest kind of operation. Under a rate that is the response time, which shows a backlog. */
const p99Of = ({ test }: Load): number =>
  Math.max(...OPS.map((op) => metricValue(test, `${op}.response.p99`) ?? metricValue(test, `${op}.p99`) ?? 0));

export function findBestWithinP99(tests: readonly ScorecardTest[], maxP99Ns: number): Finding[] {
  const loads = loadsOf(tests);
  const best = maxBy(
    loads.filter((load) => p99Of(load) <= maxP99Ns),
    ({ iops }) => iops,
  );
  const named = best ?? maxBy(loads, (load) => -p99Of(load));
  if (!named) return [];
  const point = `${named.test.title}: ${formatNumber(named.iops)} IOPS with a p99 of ${time(p99Of(named))}`;
  const message = best
    ? `The most IOPS with p99 within ${time(maxP99Ns)} is at ${point}.`
    : `No point keeps p99 within ${time(maxP99Ns)}. The nearest is ${point}.`;
  return [{ code: best ? 'BEST_WITHIN_P99' : 'NONE_WITHIN_P99', message, inferred: false, tests: idsOf([named]) }];
}
