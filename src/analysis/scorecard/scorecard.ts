import { sum } from '../../util/lists.js';
import { DIRECTIONS, type Result, type WorkloadResult } from '../../model/result.js';
import type { Metric, Scorecard, ScorecardTest } from '../../model/scorecard.js';
import { computeFindings } from '../findings/explain.js';
import { mean, standardError } from '../statistics.js';
import { type Figures, METRICS } from './metrics.js';
import { flattenParameters, formatTestId, formatTestTitle, listParameters, numberRepeatedIds } from './parameters.js';

/**
 * With `'best'`, throughput comes from run `bestRun`, so that a mix's reads and writes are from the same run. A time is
 * the minimum over all runs.
 */
export function aggregateMetric(
  { name, unit, higherIsBetter }: Pick<Metric, 'name' | 'unit' | 'higherIsBetter'>,
  samples: number[],
  aggregate: Metric['aggregate'] = 'mean',
  bestRun?: number,
): Metric {
  const best = higherIsBetter ? (samples[bestRun ?? -1] ?? Math.max(...samples)) : Math.min(...samples);
  const value = aggregate === 'mean' ? mean(samples) : best;
  return { name, unit, higherIsBetter, value, aggregate, samples, standardError: standardError(samples) };
}

/** The score that ranks the runs of one test. */
export const totalIops = (run: Figures): number => sum(DIRECTIONS.map((op) => run[op]?.iops ?? 0));

/** Every metric that the runs have, with one sample from each. */
export function computeMetrics(runs: readonly Figures[], aggregate: Metric['aggregate'] = 'mean'): Metric[] {
  const scores = runs.map(totalIops);
  const bestRun = scores.indexOf(Math.max(...scores));
  return METRICS.flatMap((definition) => {
    const samples = runs.flatMap((run) => definition.get(run) ?? []);
    if (samples.length === 0) return [];
    return aggregateMetric(definition, samples, aggregate, samples.length === runs.length ? bestRun : undefined);
  });
}

/** Marks a multi-host total, so that it is not mistaken for one machine's figures. */
export const hostsParameter = (result?: Result): { hosts?: number } =>
  result?.hosts ? { hosts: result.hosts.length } : {};

function workloadTest(result: Result, workload: WorkloadResult): ScorecardTest {
  const { name, settings } = workload;
  const variant = flattenParameters({ metadataCall: settings.metadataCall });
  return {
    id: formatTestId(settings, variant),
    title: name === settings.pattern ? formatTestTitle(settings) : name,
    status: result.status,
    error: null,
    parameters: { ...listParameters(settings), ...variant, ...hostsParameter(result) },
    metrics: computeMetrics([workload]),
    results: [],
  };
}

export const defaultLabel = ({ target }: Pick<Result, 'target'>): string => target.path ?? 'no target';

/** One test per workload, each with one sample. The tests' `results` are left empty. */
export function resultToScorecard(result: Result): Scorecard {
  const { status, startedAt, system } = result;
  const tests = numberRepeatedIds(result.workloads.map((workload) => workloadTest(result, workload)));
  return {
    kind: 'scorecard',
    schemaVersion: 1,
    label: defaultLabel(result),
    status,
    startedAt,
    system,
    suite: null,
    findings: computeFindings({ system, tests: tests.map((test) => ({ ...test, results: [result] })) }),
    tests,
  };
}
