import type { Result, Settings, WorkloadResult } from '../contract/result.js';
import type { Metric, Scorecard, ScorecardTest } from '../contract/scorecard.js';
import { count, plural, size } from '../contract/words.js';
import { blockSizesOf } from '../plan/region.js';
import { explain } from './findings/explain.js';
import { type Figures, METRICS } from './metrics.js';
import { parametersOf, testIdOf } from './parameters.js';
import { mean, standardError } from './statistics.js';

/** Every metric that the runs have, with one sample from each. */
export function metricsOf(runs: readonly Figures[]): Metric[] {
  return METRICS.flatMap(({ name, unit, higherIsBetter, of }): Metric[] => {
    const samples = runs.flatMap((run) => of(run) ?? []);
    if (samples.length === 0) return [];
    const value = mean(samples);
    return [{ name, unit, higherIsBetter, value, aggregate: 'mean', samples, standardError: standardError(samples) }];
  });
}

export function titleOf(settings: Settings): string {
  const { pattern, queueDepth, jobs } = settings;
  const blocks = blockSizesOf(settings).map((block) => size(block.size));
  return `${pattern}, ${blocks.join(' / ')}, depth ${count(queueDepth)}${jobs > 1 ? `, ${plural(jobs, 'job')}` : ''}`;
}

function testsOf({ status, workloads }: Result): ScorecardTest[] {
  const seen = new Map<string, number>();
  return workloads.map((workload: WorkloadResult) => {
    const { name, settings } = workload;
    const id = testIdOf(settings);
    const nth = seen.set(id, (seen.get(id) ?? 0) + 1).get(id)!;
    return {
      id: nth > 1 ? `${id}-${nth}` : id,
      title: name === settings.pattern ? titleOf(settings) : name,
      status,
      error: null,
      parameters: parametersOf(settings),
      metrics: metricsOf([workload]),
      results: [],
    };
  });
}

/** A result as a scorecard: a test for each workload, with one sample. The result itself is not repeated in it. */
export function scorecardOf(result: Result): Scorecard {
  const { status, startedAt, system, target } = result;
  const tests = testsOf(result);
  return {
    kind: 'scorecard',
    schemaVersion: 1,
    label: target.path ?? 'no target',
    status,
    startedAt,
    system,
    suite: null,
    findings: explain({ system, tests }),
    tests,
  };
}
