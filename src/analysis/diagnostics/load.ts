// Whether the load was the one that was asked for.
import { sumBy } from '../../util/lists.js';
import { formatNumber, percent, time } from '../../util/format.js';
import type { JobReport } from '../../backend/operations.js';
import { windowNs, sumDirections, type Totals } from '../totals.js';
import { isCpuSaturated, MIN_CPU_WINDOW_NS } from '../cpu-saturation.js';
import { type Check, warning } from './evidence.js';

const cpuNs = ({ usage }: Totals): number => usage.userNs + usage.systemNs;

function cpuSharesOf(report: JobReport): { running: number; waiting: number } {
  const shareOf = (ns: number, wholeNs: number): number => ns / Math.max(wholeNs, MIN_CPU_WINDOW_NS);
  return {
    running: shareOf(report.ownCpuNs, windowNs(report)),
    waiting: shareOf(report.coreWaitNs ?? 0, report.window?.endNs ?? 0),
  };
}

export const depthNotReached: Check = ({ planned: { settings }, reports, totals }) => {
  const ios = sumDirections(totals, 'count');
  const { queueDepth, jobs, engine, direct, rate, sync, thinkTime } = settings;
  const pauses = thinkTime !== undefined || (sync !== null && typeof sync === 'object');
  if (queueDepth === 1 || engine === 'null' || rate || pauses || ios < 20 * queueDepth * jobs) return null;
  const asked = `A depth of ${queueDepth} was asked for`;
  const inline = sumBy(reports, (report) => report.inlineIos) / ios;
  // For buffered I/O that is the page cache at work, which has its own diagnostic.
  if (direct && inline > 0.9) {
    return warning(
      'DEPTH_NOT_REACHED',
      `${asked}, but ${percent(Math.min(inline, 1))} of the I/Os finished inside the call that submitted them, so they never queued. Use more jobs, or another target.`,
    );
  }
  const jobNs = sumBy(reports, (report) => windowNs(report));
  const reached = sumDirections(totals, 'sumNs') / jobNs;
  // A fast device keeps a good part of any queue on its way back, so only a wide miss is worth a warning.
  if (reached > queueDepth / 3 || reports.some((report) => report.outstanding)) return null;
  return warning(
    'DEPTH_NOT_REACHED',
    `${asked}, but on average ${formatNumber(reached)} were in flight for each job, because it could not refill the queue in time. Use more jobs.`,
  );
};

export const cpuBound: Check = ({ planned: { settings }, reports, totals }, run, all) => {
  const durationNs = windowNs(totals);
  if (durationNs < MIN_CPU_WINDOW_NS) return null;
  if (run.throttledNs > 0.05 * (durationNs + settings.warmupNs)) {
    return warning(
      'CPU_BOUND',
      `The cgroup's CPU quota held this process back for ${time(run.throttledNs)}, which counts as latency. Raise the container's CPU limit.`,
    );
  }
  // Polling burns a core by design, and the null engine has nothing else to be bound by.
  if (settings.tuning.sqPoll || settings.tuning.ioPoll || settings.engine === 'null') return null;
  const [busiest] = reports.map(cpuSharesOf).toSorted((a, b) => b.running + b.waiting - (a.running + a.waiting));
  if (busiest && isCpuSaturated(busiest.running + busiest.waiting, 1)) {
    const running = `A job's thread was busy ${percent(Math.min(busiest.running, 1))} of the time`;
    return warning(
      'CPU_BOUND',
      busiest.waiting < 0.2
        ? `${running}, so the CPU set the pace, not the target. Use more jobs or larger blocks.`
        : `${running}, and waited for a core for most of the rest, so the CPU set the pace, not the target. Use fewer jobs, or run when the machine is quiet.`,
    );
  }
  const cores = settings.cpus ? new Set(settings.cpus).size : run.system.cpu.count;
  const load = sumBy(all, (other) => cpuNs(other.totals) / Math.max(windowNs(other.totals), durationNs));
  if (!isCpuSaturated(settings.cpus ? cpuNs(totals) / durationNs : load, cores)) return null;
  return warning(
    'CPU_BOUND',
    `The jobs kept all of their CPUs (${cores}) busy, so the CPU set the pace, not the target. Use larger blocks, or more CPUs.`,
  );
};

export const rateNotReached: Check = ({ planned: { settings }, reports, totals }) => {
  const durationNs = windowNs(totals);
  const behindNs = sumBy(reports, (report) => report.behindNs) / settings.jobs;
  // Under 10 ms is a late wake-up, not a lack of speed.
  if (!settings.rate || behindNs < Math.max(0.05 * durationNs, 10e6)) return null;
  const perSecond = (field: 'count' | 'bytes'): number => (sumDirections(totals, field) / durationNs) * 1e9;
  return warning(
    'RATE_NOT_REACHED',
    `The run reached ${formatNumber(perSecond('count'))} IOPS (${formatNumber(perSecond('bytes') / 1e6)} MB/s) and ended ${time(behindNs)} behind its rate, which responseTime includes. Raise queueDepth or jobs, or lower the rate.`,
  );
};
