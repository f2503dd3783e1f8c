// From what the players report to what a run measured.
import { sum } from '../../util/lists.js';
import { latencyMetric, type MetricName } from '../../analysis/scorecard/app-tests.js';
import type { LatencySummary } from '../../backend/operations.js';
import { type PlayerReport, type PlayReport, STEP_KINDS } from '../../backend/fileop-operations.js';
import { addSummaries, toLatency } from '../../analysis/histogram.js';
import type { AppRun } from '../app.js';

export type Score = readonly [MetricName, value: number];

/** The players' own rates, added up. */
export function perSecond({ players }: PlayReport, amountOf: (player: PlayerReport) => number): number {
  return sum(players.map((player) => (amountOf(player) * 1e9) / Math.max(player.countedNs, 1)));
}

export const megabytesPerSecond = (report: PlayReport): number => perSecond(report, ({ bytes }) => bytes / 1e6);

export const reimplemented = (original: string): string =>
  `This is iodyno's re-implementation of ${original}, not the original program.`;

/** The latency of a flush, for the workloads whose score it decides. */
export function flushScores({ latency: { fsync } }: PlayReport): Score[] {
  if (!fsync) return [];
  const { meanNs, p99Ns } = toLatency(fsync);
  return [
    [latencyMetric('fsync.mean'), meanNs],
    [latencyMetric('fsync.p99'), p99Ns],
  ];
}

export function outcomeOf(reports: readonly PlayReport[], scores: readonly Score[], notes: string[]): AppRun {
  const tallies = STEP_KINDS.flatMap((kind) => {
    const tally = reports.reduce<LatencySummary | null>((all, { latency }) => addSummaries(all, latency[kind]), null);
    return tally ? [{ kind, tally }] : [];
  });
  const operations = Object.fromEntries(tallies.map(({ kind, tally }) => [kind, toLatency(tally)]));
  const cpuNs = sum(reports.flatMap(({ players }) => players.map((player) => player.cpuNs)));
  const metrics: Score[] = [
    ...scores,
    [latencyMetric('cpu.perOperation'), cpuNs / sum(tallies.map(({ tally }) => tally.count))],
  ];
  return { metrics: metrics.map(([metric, value]) => ({ ...metric, value })), operations, notes };
}
