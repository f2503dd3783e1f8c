import { mapYielding } from '../util/event-loop.js';
import { sumBy } from '../util/lists.js';
import { byOp, type ByOp, type Cpu, DIRECTIONS, type JobStats, type Op } from '../model/result.js';
import type { JobReport, LatencySummary } from '../backend/operations.js';
import { addSummaries, toLatency } from './histogram.js';

/** The part of a job's report that adds up over jobs and workloads. */
export type Totals = Pick<JobReport, 'window' | 'latency' | 'response' | 'usage'>;

const EMPTY_TOTALS: Totals = {
  window: null,
  latency: byOp<LatencySummary>(() => null),
  response: byOp<LatencySummary>(() => null),
  usage: { userNs: 0, systemNs: 0, storageRead: 0, storageWritten: 0 },
};

export function joinWindows(a: Totals['window'], b: Totals['window']): Totals['window'] {
  return a && b ? { startNs: Math.min(a.startNs, b.startNs), endNs: Math.max(a.endNs, b.endNs) } : (a ?? b);
}

function addTotals(a: Totals, b: Totals): Totals {
  const add = (x: ByOp<LatencySummary>, y: ByOp<LatencySummary>): ByOp<LatencySummary> =>
    byOp((op) => addSummaries(x[op], y[op]));
  return {
    window: joinWindows(a.window, b.window),
    latency: add(a.latency, b.latency),
    response: add(a.response, b.response),
    usage: {
      userNs: a.usage.userNs + b.usage.userNs,
      systemNs: a.usage.systemNs + b.usage.systemNs,
      storageRead: a.usage.storageRead + b.usage.storageRead,
      storageWritten: a.usage.storageWritten + b.usage.storageWritten,
    },
  };
}

export async function addAllTotals(parts: readonly Totals[]): Promise<Totals> {
  let totals = EMPTY_TOTALS;
  await mapYielding(parts, (part) => (totals = addTotals(totals, part)));
  return totals;
}

export const windowNs = ({ window }: Pick<Totals, 'window'>): number =>
  window ? Math.max(window.endNs - window.startNs, 1) : 0;

/** Over reads, writes and trims: a sync is not an I/O. */
export function sumDirections({ latency }: Pick<Totals, 'latency'>, field: 'count' | 'bytes' | 'sumNs'): number {
  return sumBy(DIRECTIONS, (direction) => latency[direction]?.[field] ?? 0);
}

export function computeStats(totals: Totals, op: Op): JobStats | null {
  const summary = totals.latency[op];
  const response = totals.response[op];
  if (!summary) return null;
  const seconds = windowNs(totals) / 1e9;
  return {
    ios: summary.count,
    bytes: summary.bytes,
    iops: summary.count / seconds,
    bytesPerSecond: summary.bytes / seconds,
    megabytesPerSecond: summary.bytes / seconds / 1e6,
    latency: toLatency(summary),
    responseTime: response && toLatency(response),
  };
}

export function computeCpu(totals: Totals): Cpu {
  const { userNs, systemNs } = totals.usage;
  const ios = sumDirections(totals, 'count');
  return { userNs, systemNs, nsPerIo: ios > 0 ? (userNs + systemNs) / ios : null };
}

/** The time that I/Os spent in flight, over the time that passed. */
export const meanQueueDepth = (totals: Totals): number =>
  totals.window ? sumDirections(totals, 'sumNs') / windowNs(totals) : 0;
