// From what the players report to what a run measured.
import { latencyMetric, type MetricName } from '../../experiment/app-tests.js';
import type { Tally } from '../../native/operations.js';
import { type PlayerReport, type PlayReport, STEP_KINDS, type StepKind } from '../../native/player-operations.js';
import { isInMemory } from '../../plan/site.js';
import { addTallies, latencyOf } from '../../result/histogram.js';
import type { AppRequest, AppRun } from '../app.js';

export const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

/** The players' own rates, added up. */
export function perSecond({ players }: PlayReport, amountOf: (player: PlayerReport) => number): number {
  return sum(players.map((player) => (amountOf(player) * 1e9) / Math.max(player.countedNs, 1)));
}

export const megabytesPerSecond = (report: PlayReport): number => perSecond(report, ({ bytes }) => bytes / 1e6);

export function notesOn(original: string, { system }: AppRequest): string[] {
  return [
    `This is iodyno's re-implementation of ${original}, not the original program.`,
    ...(isInMemory(system) ? ['The target is memory, so no disk was measured.'] : []),
  ];
}

/** `telling` is the kind of operation whose latency explains the score best. */
export function outcomeOf(
  reports: readonly PlayReport[],
  scores: readonly (readonly [MetricName, number])[],
  telling: StepKind,
  notes: string[],
): AppRun {
  const tallies = STEP_KINDS.flatMap((kind) => {
    const tally = reports.reduce<Tally | null>((all, { latency }) => addTallies(all, latency[kind]), null);
    return tally ? [{ kind, tally }] : [];
  });
  const operations = Object.fromEntries(tallies.map(({ kind, tally }) => [kind, latencyOf(tally)]));
  const cpuNs = sum(reports.flatMap(({ players }) => players.map((player) => player.cpuNs)));
  const latency = operations[telling];
  const metrics: (readonly [MetricName, number])[] = [...scores];
  if (latency) {
    metrics.push([latencyMetric(`${telling}.mean`), latency.meanNs], [latencyMetric(`${telling}.p99`), latency.p99Ns]);
  }
  metrics.push([latencyMetric('cpu.perOperation'), cpuNs / sum(tallies.map(({ tally }) => tally.count))]);
  return { metrics: metrics.map(([metric, value]) => ({ ...metric, value })), operations, notes };
}
