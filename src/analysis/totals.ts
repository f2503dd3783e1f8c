import { actsOnPaths } from '../plan/describe-jobs.js';
import type { JobSpec } from '../plan/job-spec.js';
import { mapYielding } from '../util/event-loop.js';
import { sumBy } from '../util/lists.js';
import { byOp, type ByOp, type Cpu, DIRECTIONS, type JobStats, type Op, OPS } from '../model/result.js';
import type { IntervalSummary, JobReport, LatencySummary } from '../backend/operations.js';
import { SummarySum, toLatency } from './histogram.js';

/** The part of a job's report that adds up over jobs and workloads. */
export interface Totals extends Pick<JobReport, 'window' | 'latency' | 'response' | 'usage'> {
  /** The time that each operation's rate is taken over, where that is not the whole window. */
  activeNs?: ByOp<number>;
}

/** A fio job with verify reads back after it has written, so each direction has only its own part of the window. */
export function activeNs(report: JobReport, { directions, verify }: JobSpec, op: Op): number {
  const verifyNs = report.details?.verifyNs ?? 0;
  if (op !== 'read') return Math.max(windowNs(report) - verifyNs, 1);
  const readsOnlyToVerify = !directions.read?.weight && verify?.format === 'fio' && !verify.backlog;
  return (readsOnlyToVerify && verifyNs) || Math.max(windowNs(report), 1);
}

/** As in fio, jobs that are added up count the time of the longest. */
function longestActiveNs(parts: readonly Totals[], op: Op): number | null {
  const times = parts.filter(({ latency }) => latency[op]).map((part) => part.activeNs?.[op] ?? windowNs(part));
  return times.reduce((max, ns) => Math.max(max, ns), 0) || null;
}

/** Whether results and progress count this interval. For a job that acts on paths, they count the calls on paths. */
export const isReported = ({ op, part = 'total' }: IntervalSummary, job: JobSpec): boolean =>
  part === (actsOnPaths(job) && op !== 'sync' ? 'completion' : 'total');

/** The part of a job's report that results count, by the rule of `isReported`. */
export function reportedTotals(report: JobReport, job: JobSpec): Totals {
  if (report.details?.verifyNs) return { ...report, activeNs: byOp((op) => activeNs(report, job, op)) };
  if (!actsOnPaths(job)) return report;
  const latency = { ...report.latency, ...report.details?.parts.completion };
  return { ...report, latency, response: byOp<LatencySummary>(() => null) };
}

export function joinWindows(a: Totals['window'], b: Totals['window']): Totals['window'] {
  return a && b ? { startNs: Math.min(a.startNs, b.startNs), endNs: Math.max(a.endNs, b.endNs) } : (a ?? b);
}

export async function addAllTotals(parts: readonly Totals[]): Promise<Totals> {
  const sums = { latency: byOp(() => new SummarySum()), response: byOp(() => new SummarySum()) };
  await mapYielding(parts, (part) => {
    for (const op of OPS) {
      sums.latency[op]!.add(part.latency[op]);
      sums.response[op]!.add(part.response[op]);
    }
  });
  const used = (key: keyof Totals['usage']): number => sumBy(parts, ({ usage }) => usage[key]);
  return {
    window: parts.map(({ window }) => window).reduce(joinWindows, null),
    ...(parts.some((part) => part.activeNs) && { activeNs: byOp((op) => longestActiveNs(parts, op)) }),
    latency: byOp((op) => sums.latency[op]!.total()),
    response: byOp((op) => sums.response[op]!.total()),
    usage: {
      userNs: used('userNs'),
      systemNs: used('systemNs'),
      storageRead: used('storageRead'),
      storageWritten: used('storageWritten'),
    },
  };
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
  const seconds = (totals.activeNs?.[op] ?? windowNs(totals)) / 1e9;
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

/** The total time that I/Os spent in flight, divided by the elapsed time. */
export const meanQueueDepth = (totals: Totals): number =>
  totals.window ? sumDirections(totals, 'sumNs') / windowNs(totals) : 0;
