// A thread's report as the figures that fio's formats are made from.
import { type Direction, DIRECTIONS } from '../../model/result.js';
import type { JobDetails, JobReport, Moments, LatencyPart, LatencySummary } from '../../backend/operations.js';
import { windowNs, sumDirections } from '../../analysis/totals.js';
import type { FioJob } from '../parse/types.js';
import type { CloneFigures, DirectionFigures } from '../report/figures.js';
import type { Clone } from '../compile/crews.js';
import { jobQueueDepth, hasSubmissionLatency } from '../compile/traits.js';
import type { CloneWatch } from './clone-watch.js';
import { failureOfJob } from './failures.js';
import { partOf } from './window-logs.js';

const NO_BINS = [0, 0, 0, 0, 0, 0, 0];

export function unstarted(job: FioJob, clone: number): CloneFigures {
  return {
    job,
    clone,
    threadId: 0,
    startMs: 0,
    runtimeNs: 0,
    failure: null,
    ignoredErrors: 0,
    read: null,
    write: null,
    trim: null,
    sync: null,
    fsyncs: 0,
    userNs: 0,
    systemNs: 0,
    contextSwitches: 0,
    majorFaults: 0,
    minorFaults: 0,
    depths: NO_BINS,
    submits: NO_BINS,
    completions: NO_BINS,
    latencyDepth: null,
    steadyState: null,
  };
}

/** A log with a line for each I/O makes each a sample, of 1. */
const ones = (count: number): Moments => ({ count, min: 1, max: 1, sum: count, sumOfSquares: count });

function directionFigures(
  { options }: FioJob,
  { spec }: Clone,
  direction: Direction,
  report: JobReport,
  { samples }: CloneWatch,
): DirectionFigures | null {
  const details = report.details!;
  const index = DIRECTIONS.indexOf(direction);
  const whole = report.latency[direction];
  const ios = (whole?.count ?? 0) + details.failedIos[index]! + details.skippedIos[index]!;
  if (ios === 0) return null;
  const tally = (part: LatencyPart | 'total', isOff: boolean): LatencySummary | null =>
    isOff ? null : partOf(options, part, (one) => (one === 'total' ? whole : details.parts[one][direction]));
  const readsOnlyToCheck = !spec.directions.read?.weight && options.verify_backlog === 0;
  const ownNs = direction !== 'read' ? windowNs(report) - details.verifyNs : readsOnlyToCheck && details.verifyNs;
  return {
    bytes: (whole?.bytes ?? 0) + details.skippedBytes[index]!,
    ios,
    shortIos: details.shortIos[index]!,
    runtimeNs: Math.max(ownNs || windowNs(report), 1),
    slat: tally('submission', options.disable_slat),
    clat: tally('completion', options.disable_clat),
    lat: tally('total', options.disable_lat),
    bandwidth: details.bandwidth[index] ?? samples.bandwidth[direction] ?? null,
    iops: whole && spec.sampleLogs?.paths.iops ? ones(whole.count) : (samples.iops[direction] ?? null),
  };
}

/** The loop counts these only for an engine with a queue. Any other has one I/O to each call. */
function queueFigures({ options }: FioJob, details: JobDetails, ios: number): Partial<CloneFigures> {
  if (hasSubmissionLatency(options) || jobQueueDepth(options) > 1) {
    return { depths: details.depths, submits: details.submissions, completions: details.completions };
  }
  const calls = options.ioengine === 'null' ? NO_BINS : NO_BINS.with(1, ios);
  return { depths: NO_BINS.with(0, ios), submits: calls, completions: calls };
}

/** `originMs` is when its crew was let go, on the job's clock. */
export function figuresOf(
  job: FioJob,
  clone: Clone,
  report: JobReport,
  watch: CloneWatch,
  originMs: number,
): CloneFigures {
  const details = report.details!;
  const failure = report.failure ?? details.firstIgnoredError;
  const of = (direction: Direction): DirectionFigures | null => directionFigures(job, clone, direction, report, watch);
  return {
    ...unstarted(job, clone.spec.series),
    ...queueFigures(job, details, sumDirections(report, 'count')),
    threadId: details.thread,
    startMs: report.window ? Math.floor(originMs + report.window.startNs / 1e6) : 0,
    runtimeNs: windowNs(report),
    failure: failure && failureOfJob(failure, clone.spec),
    ignoredErrors: details.ignoredErrors,
    read: of('read'),
    write: of('write'),
    trim: of('trim'),
    sync: details.periodicSyncs,
    fsyncs: details.fsyncs,
    userNs: report.usage.userNs,
    systemNs: report.usage.systemNs,
    contextSwitches: details.contextSwitches,
    majorFaults: details.majorFaults,
    minorFaults: details.minorFaults,
    latencyDepth: details.latencyTargetDepth || null,
  };
}
