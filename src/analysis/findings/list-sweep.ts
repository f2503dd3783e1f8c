// Findings of a sweep over a list of workloads. They go by each workload's own row, since a total hides the slow one.
import type { Finding, ScorecardTest } from '../../model/scorecard.js';
import { formatNumber, list, time } from '../../util/format.js';
import { groupBy, maxBy, sumBy } from '../../util/lists.js';
import { findKnees, worstP99 } from './depth.js';
import { summarizeTest } from './test-summary.js';

interface Point {
  total: ScorecardTest;
  /** In the order of the list. */
  workloads: ScorecardTest[];
}

function listPoints(tests: readonly ScorecardTest[]): Point[] {
  const totals = new Map(tests.map((test) => [test.id, test]));
  const rows = tests.filter(({ partOf, status }) => partOf && status === 'complete');
  return groupBy(rows, ({ partOf }) => partOf!.test).map((workloads) => ({
    total: totals.get(workloads[0]!.partOf!.test)!,
    workloads,
  }));
}

/** The workload as a test of its own. It has the others' parameters too, so that a curve holds them constant. */
function asTest({ total, workloads }: Point, index: number): ScorecardTest {
  const { partOf: _, ...row } = workloads[index]!;
  const ofOthers = Object.entries(total.parameters).filter(([key]) => !key.startsWith(`${index + 1}.`));
  return { ...row, title: total.title, parameters: { ...Object.fromEntries(ofOthers), ...row.parameters } };
}

/** The knees of each workload whose depth or jobs were varied. */
export function findKneesOfList(tests: readonly ScorecardTest[]): Finding[] {
  const points = listPoints(tests);
  return (points[0]?.workloads ?? []).flatMap(({ partOf }, index) =>
    findKnees(
      points.map((point) => asTest(point, index)),
      `The knee of ${partOf!.workload}`,
    ),
  );
}

/**
 * The point with the most IOPS at which each workload keeps its p99 within its limit. The IOPS are of the `varied`
 * workloads that have no limit, or else of all the varied ones. A workload that completed no I/O is not within its limit.
 */
export function findBestOfListWithinP99(
  tests: readonly ScorecardTest[],
  varied: readonly number[],
  limitsNs: readonly (number | null)[],
): Finding[] {
  const unlimited = varied.filter((i) => limitsNs[i] === null);
  const points = listPoints(tests).map(({ total, workloads }) => {
    const rows = workloads.map((row, i) => ({
      name: row.partOf!.workload,
      iops: summarizeTest(row).iops,
      p99Ns: worstP99(row) || Infinity,
      limitNs: limitsNs[i] ?? 0,
    }));
    const limited = rows.filter(({ limitNs }) => limitNs > 0);
    const ranked = rows.filter((_, i) => (unlimited.length > 0 ? unlimited : varied).includes(i));
    const excess = Math.max(...limited.map(({ p99Ns, limitNs }) => p99Ns / limitNs));
    return { total, limited, ranked, excess, iops: sumBy(ranked, ({ iops }) => iops) };
  });
  const within = points.filter(({ excess }) => excess <= 1);
  const best = maxBy(within, ({ iops }) => iops);
  const chosen = best ?? maxBy(points, ({ excess }) => -excess);
  if (!chosen) return [];

  const { total, limited, ranked, iops } = chosen;
  const bounds = list(
    groupBy(limited, ({ limitNs }) => limitNs).map(
      (alike) => `the p99 of ${list(alike.map(({ name }) => name))} within ${time(alike[0]!.limitNs)}`,
    ),
  );
  const latencies = limited.map(({ name, p99Ns }) =>
    p99Ns === Infinity ? `no I/O of ${name}` : `a p99 of ${time(p99Ns)} for ${name}`,
  );
  const subject = list(ranked.map(({ name }) => name));
  const point = `${total.title}: ${formatNumber(iops)} IOPS of ${subject}, with ${list(latencies)}`;
  const message = best
    ? `The most IOPS with ${bounds} is at ${point}.`
    : `No point keeps ${bounds}. The nearest is ${point}.`;
  return [{ code: best ? 'BEST_WITHIN_P99' : 'NONE_WITHIN_P99', message, inferred: false, tests: [total.id] }];
}
