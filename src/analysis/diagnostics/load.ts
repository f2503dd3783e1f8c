// Whether the load was the one that was asked for.
import type { JobReport } from '../../backend/measurements.js';
import { action, anyOf, option } from '../../model/remedy.js';
import { hasRate, syncCall } from '../../plan/describe-jobs.js';
import { doesIo } from '../../plan/engines.js';
import type { JobSpec } from '../../plan/job-spec.js';
import { formatNumber, formatSpeed, percent, time } from '../../util/format.js';
import { maxBy, sumBy } from '../../util/lists.js';
import { isCpuSaturated, MIN_CPU_WINDOW_NS } from '../cpu-saturation.js';
import { sumDirections, totalCpuNs, type Totals, windowNs } from '../totals.js';
import { type DiagnosticRule, warning } from './evidence.js';
import { MORE_JOBS } from './planned.js';
import { systemTraits } from '../../plan/systems.js';

const LARGER_BLOCKS = action`raise ${option('blockSize')}`;

/** A schedule, a think time, a flow or a trace says when its I/Os are due. */
const isPaced = (job: JobSpec): boolean =>
  hasRate(job) || Boolean(job.think || job.flow || job.replay || job.replayQueue);

function cpuShares(report: JobReport): { running: number; waiting: number } {
  const share = (ns: number, wholeNs: number): number => ns / Math.max(wholeNs, MIN_CPU_WINDOW_NS);
  return {
    running: share(report.ownCpuNs, windowNs(report)),
    waiting: share(report.coreWaitNs ?? 0, report.window?.endNs ?? 0),
  };
}

export const depthNotReached: DiagnosticRule = ({ job, reports, totals }) => {
  const ios = sumDirections(totals, 'count');
  const { queueDepth } = job;
  const holdsBack = isPaced(job) || job.burst || job.latencyTarget || syncCall(job);
  if (queueDepth === 1 || !doesIo(job.engine) || holdsBack || ios === 0 || ios < 20 * queueDepth * reports.length)
    return null;
  const asked = `The queue depth is set to ${queueDepth}`;
  const inline = sumBy(reports, (report) => report.inlineIos) / ios;
  // Buffered I/O that completes inline comes from the page cache, which has its own diagnostic.
  if (job.direct && inline > 0.9) {
    return warning(
      'DEPTH_NOT_REACHED',
      `${asked}, but ${percent(Math.min(inline, 1))} of the I/Os finished inside the call that submitted them, so they never queued`,
      anyOf(MORE_JOBS, 'use another target'),
    );
  }
  const reached = sumDirections(totals, 'sumNs') / sumBy(reports, windowNs);
  // On a fast device much of any queue has completed and waits to be reaped, so only a wide miss gets a warning.
  if (reached > queueDepth / 3 || reports.some((report) => report.outstanding)) return null;
  return warning(
    'DEPTH_NOT_REACHED',
    `${asked}, but the average was ${formatNumber(reached)} per job, because I/Os completed faster than a job could submit them`,
    anyOf(MORE_JOBS),
  );
};

export const cpuBound: DiagnosticRule = ({ job, workload, reports, totals }, { system, record, all }) => {
  const durationNs = windowNs(totals);
  const { throttledNs } = record.counters;
  if (durationNs < MIN_CPU_WINDOW_NS) return null;
  if (throttledNs > 0.05 * (durationNs + (job.limits.warmupNs ?? 0))) {
    const problem = `The cgroup's CPU quota throttled this process for ${time(throttledNs)}, and the latencies include that time`;
    return warning('CPU_BOUND', problem, "Raise the container's CPU limit");
  }
  // Polling keeps a core busy by design, and an engine that does no I/O has no other limit.
  if (job.tuning?.sqPoll || job.tuning?.ioPoll || !doesIo(job.engine)) return null;
  if (isPaced(job) && systemTraits(system.platform).pollsWhileWaiting) return null;
  const conclusion = 'so the CPU was the limit, not the target';
  const busiest = maxBy(reports.map(cpuShares), ({ running, waiting }) => running + waiting);
  if (busiest && isCpuSaturated(busiest.running + busiest.waiting, 1)) {
    const running = `A job's thread was busy ${percent(Math.min(busiest.running, 1))} of the time`;
    if (busiest.waiting < 0.2)
      return warning('CPU_BOUND', `${running}, ${conclusion}`, anyOf(MORE_JOBS, LARGER_BLOCKS));
    const fewerJobs = all.some((other) => other.workload.jobs.length > 1) ? [action`lower ${option('jobs')}`] : [];
    const remedy = anyOf(...fewerJobs, 'run when the machine is idle');
    return warning('CPU_BOUND', `${running}, and spent most of the rest waiting for a CPU, ${conclusion}`, remedy);
  }
  const pinned = new Set(workload.jobs.flatMap(({ cpus = [] }) => cpus)).size;
  const cores = pinned || system.cpu.count;
  const load = sumBy(all, (other) => totalCpuNs(other.totals) / Math.max(windowNs(other.totals), durationNs));
  if (!isCpuSaturated(pinned ? totalCpuNs(totals) / durationNs : load, cores)) return null;
  return warning(
    'CPU_BOUND',
    `The jobs kept all of their CPUs (${cores}) busy, ${conclusion}`,
    anyOf(LARGER_BLOCKS, 'use more CPUs'),
  );
};

/** Less than 10 ms is a late wake-up, not a lack of speed. */
export const isLongDelay = (ns: number, totals: Totals): boolean => ns >= Math.max(0.05 * windowNs(totals), 10e6);

export const rateNotReached: DiagnosticRule = ({ job, workload, reports, totals }) => {
  const durationNs = windowNs(totals);
  const behindNs = sumBy(reports, (report) => report.behindNs) / workload.jobs.length;
  if (!hasRate(job) || !isLongDelay(behindNs, totals)) return null;
  const perSecond = (field: 'count' | 'bytes'): number => (sumDirections(totals, field) / durationNs) * 1e9;
  return warning(
    'RATE_NOT_REACHED',
    `The run reached ${formatNumber(perSecond('count'))} IOPS (${formatSpeed(perSecond('bytes'))}) and ended ${time(behindNs)} behind the requested rate. The response times include that delay`,
    anyOf(action`raise ${option('queueDepth')} or ${option('jobs')}`, 'lower the rate'),
  );
};
