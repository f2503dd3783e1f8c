// Gives a scorecard that an earlier release stored the figures that it left out, from the runs that it holds.
import type { Scorecard, ScorecardTest } from '../../model/scorecard.js';
import { computeMetrics, listScoredRuns } from './scorecard.js';
import { addsUpWorkloads } from './parameters.js';
import { withWorkloadRows } from './workload-rows.js';

/** A run with no I/O of a kind had no sample of that kind's rates. A metric that differs in any other way is kept. */
function withZeroRates(test: ScorecardTest): ScorecardTest {
  const runs = listScoredRuns(test);
  // The tests of a single result share it, and each has the figures of only one of its workloads.
  if (runs.length === 0 || (runs[0]!.workloads.length > 1 && !addsUpWorkloads(test))) return test;
  const stored = new Map(test.metrics.map((metric) => [metric.name, metric]));
  const restored = computeMetrics(runs, test.metrics[0]!.aggregate).filter(
    ({ name, higherIsBetter, samples }) =>
      higherIsBetter &&
      samples.includes(0) &&
      String(samples.filter(Boolean)) === String(stored.get(name)?.samples ?? []),
  );
  if (restored.length === 0) return test;
  for (const metric of restored) stored.set(metric.name, metric);
  return { ...test, metrics: [...stored.values()] };
}

export const upgradeScorecard = (scorecard: Scorecard): Scorecard => ({
  ...scorecard,
  tests: withWorkloadRows(scorecard.tests.map(withZeroRates)),
});
