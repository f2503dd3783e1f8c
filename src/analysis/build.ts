import { mapYielding, yieldToEventLoop } from '../util/event-loop.js';
import {
  byOp,
  type ByOp,
  type JobResult,
  OPS,
  type Result,
  type Settings,
  type Stats,
  type WorkloadResult,
} from '../model/result.js';
import { NO_TARGET } from '../plan/facts.js';
import { diagnose } from './diagnostics/diagnose.js';
import type { MeasuredWorkload, Measurement } from './measurement.js';
import {
  addTotals,
  computeCpu,
  windowNs,
  meanQueueDepth,
  EMPTY_TOTALS,
  joinWindows,
  computeStats,
  type Totals,
} from './totals.js';

interface Group {
  index: number;
  totals: Totals;
}

async function addAllTotals(parts: readonly Totals[]): Promise<Totals> {
  let totals = EMPTY_TOTALS;
  await mapYielding(parts, (part) => (totals = addTotals(totals, part)));
  return totals;
}

function jobResult(report: Totals): JobResult {
  return {
    ...byOp((op) => computeStats(report, op)),
    durationNs: windowNs(report),
    meanQueueDepth: meanQueueDepth(report),
    cpu: computeCpu(report),
  };
}

/** Each operation's rate is over the time in which the groups that did it ran. */
async function statsByOp(groups: readonly Group[], totals: Totals, measurement: Measurement): Promise<ByOp<Stats>> {
  const originNs = Math.min(...measurement.workloads.map(({ planned }) => planned.settings.warmupNs));
  const all = byOp<Stats>(() => null);
  for (const op of OPS) {
    const doers = groups.filter((group) => group.totals.latency[op]);
    const window = doers.reduce<Totals['window']>((span, group) => joinWindows(span, group.totals.window), null);
    const stats = computeStats({ ...totals, window }, op);
    if (!stats || !window) continue;
    const indexes = doers.map(({ index }) => index);
    const intervals = await measurement.timeline.intervals(
      indexes,
      op,
      window.startNs - originNs,
      window.endNs - originNs,
    );
    all[op] = { ...stats, intervals };
  }
  return all;
}

function settingsAsRun({ planned: { settings }, reports }: MeasuredWorkload): Settings {
  if (reports.length === 0) return settings;
  const features = reports
    .map((report) => report.features)
    .reduce((a, b) => a.filter((feature) => b.includes(feature)));
  return { ...settings, tuning: { ...settings.tuning, fixedBuffers: features.includes('fixed-buffers') }, features };
}

async function workloadResult(
  workload: MeasuredWorkload,
  group: Group,
  measurement: Measurement,
): Promise<WorkloadResult> {
  return {
    name: workload.planned.name,
    target: workload.target,
    settings: settingsAsRun(workload),
    durationNs: windowNs(group.totals),
    ...(await statsByOp([group], group.totals, measurement)),
    meanQueueDepth: meanQueueDepth(group.totals),
    cpu: computeCpu(group.totals),
    jobs: await mapYielding(workload.reports, jobResult),
    verify: workload.readBack,
  };
}

export async function buildResult(measurement: Measurement): Promise<Result> {
  const groups: Group[] = [];
  const workloads: WorkloadResult[] = [];
  for (const [index, workload] of measurement.workloads.entries()) {
    const group = { index, totals: await addAllTotals(workload.reports) };
    groups.push(group);
    workloads.push(await workloadResult(workload, group, measurement));
  }
  await yieldToEventLoop();
  const totals = await addAllTotals(groups.map((group) => group.totals));
  const target = workloads[0]?.target ?? NO_TARGET;
  return {
    kind: 'result',
    schemaVersion: 1,
    status: measurement.status,
    startedAt: measurement.startedAt.toISOString(),
    durationNs: windowNs(totals),
    system: { ...measurement.system, filesystem: target.filesystem, device: target.device },
    target,
    clock: measurement.clock,
    ...(await statsByOp(groups, totals, measurement)),
    cpu: computeCpu(totals),
    workloads,
    diagnostics: await diagnose(
      measurement,
      groups.map(({ index, totals: own }) => ({
        ...measurement.workloads[index]!,
        totals: own,
        result: workloads[index]!,
      })),
    ),
  };
}
