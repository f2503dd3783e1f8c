// The runs of one application test, and its row in the scorecard.
import { groupBy } from '../../util/lists.js';
import type { Latency } from '../../model/result.js';
import type { ScorecardTest } from '../../model/scorecard.js';
import { addLatencies } from '../../analysis/histogram.js';
import { aggregateMetric } from '../../analysis/scorecard/scorecard.js';
import type { AppRun } from '../app-driver.js';
import type { AppTestCase } from '../experiment.js';
import { type RunCost, TestState } from './test-state.js';

export class AppTestState extends TestState<AppTestCase> {
  readonly #scoredRuns: AppRun[] = [];

  get cost(): RunCost {
    const { durationNs, bytesToWrite } = this.test.estimate;
    return { timeNs: durationNs ?? Infinity, bytesWritten: bytesToWrite ?? Infinity, writingNs: 0 };
  }

  /** `execute` returns null if the run did not complete. */
  runOnce(execute: () => Promise<AppRun | null>): Promise<void> {
    return this.recordRun(async (isScored) => {
      const run = await execute();
      if (run && isScored) this.#scoredRuns.push(run);
      return run && (run.metrics[0]?.value ?? 0);
    });
  }

  row(): ScorecardTest | null {
    const { test, status, error } = this;
    const runs = this.#scoredRuns;
    if (!error && runs.length === 0) return null;
    const measured = runs.flatMap((run) => run.metrics);
    const metrics = groupBy(measured, ({ name }) => name).map((samples) => {
      const values = samples.map(({ value }) => value);
      return aggregateMetric(samples.at(-1)!, values, test.repeat.aggregate);
    });
    const operations: Record<string, Latency> = {};
    for (const [kind, latency] of runs.flatMap((run) => Object.entries(run.operations ?? {})))
      operations[kind] = operations[kind] ? addLatencies(operations[kind], latency) : latency;
    const facts: ScorecardTest['facts'] = Object.fromEntries(runs.flatMap((run) => Object.entries(run.facts ?? {})));
    const notes = [...new Set(runs.flatMap((run) => run.notes ?? []))];
    return {
      id: test.id,
      title: test.title,
      status,
      error,
      parameters: { ...test.parameters },
      metrics,
      results: [],
      ...(notes.length > 0 && { notes }),
      ...(Object.keys(operations).length > 0 && { operations }),
      ...(Object.keys(facts).length > 0 && { facts }),
    };
  }
}
