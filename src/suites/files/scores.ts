// Computes a run's metrics from the threads' reports.
import { sum } from '../../util/lists.js';
import { latencyMetric, type MetricName } from '../../analysis/scorecard/app-tests.js';
import { type FileOpThreadReport, type FileOpReport, STEP_KINDS } from '../../backend/fileop-operations.js';
import { sumSummaries, toLatency } from '../../analysis/histogram.js';
import type { AppRun } from '../app.js';

export type Score = readonly [MetricName, value: number];

/** The sum of the threads' own rates. */
export function perSecond({ threads }: FileOpReport, amount: (thread: FileOpThreadReport) => number): number {
  return sum(threads.map((thread) => (amount(thread) * 1e9) / Math.max(thread.measuredNs, 1)));
}

export const megabytesPerSecond = (report: FileOpReport): number => perSecond(report, ({ bytes }) => bytes / 1e6);

export const reimplementationNote = (original: string): string =>
  `This is iodyno's re-implementation of ${original}, not the original program.`;

/** fsync latency, for the workloads whose score depends on it. */
export function flushScores({ latency: { fsync } }: FileOpReport): Score[] {
  if (!fsync) return [];
  const { meanNs, p99Ns } = toLatency(fsync);
  return [
    [latencyMetric('fsync.mean'), meanNs],
    [latencyMetric('fsync.p99'), p99Ns],
  ];
}

export function toAppRun(reports: readonly FileOpReport[], scores: readonly Score[], notes: string[]): AppRun {
  const summaries = STEP_KINDS.flatMap((kind) => {
    const summary = sumSummaries(reports.map(({ latency }) => latency[kind]));
    return summary ? [{ kind, summary }] : [];
  });
  const operations = Object.fromEntries(summaries.map(({ kind, summary }) => [kind, toLatency(summary)]));
  const cpuNs = sum(reports.flatMap(({ threads }) => threads.map((thread) => thread.cpuNs)));
  const metrics: Score[] = [
    ...scores,
    [latencyMetric('cpu.perOperation'), cpuNs / sum(summaries.map(({ summary }) => summary.count))],
  ];
  return { metrics: metrics.map(([metric, value]) => ({ ...metric, value })), operations, notes };
}
