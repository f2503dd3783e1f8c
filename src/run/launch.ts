import type { Phase, Result } from '../contract/result.js';
import { operationsFor } from '../native/addon.js';
import { mapGently } from '../native/gently.js';
import type { Handle, JobReport, Sample } from '../native/operations.js';
import type { JobSpec } from '../plan/job-spec.js';
import { Timeline } from '../result/timeline.js';
import { ProgressMeter } from './progress.js';
import type { Supervisor } from './supervisor.js';

const SHORTEST_POLL_NS = 20e6;

export interface Launched {
  /** One for each job. */
  reports: JobReport[];
  timeline: Timeline;
  clock: Result['clock'];
}

/** Calls `poll` just after the end of each interval, when the jobs have closed it. Gives the way to end that. */
function pollEachInterval(intervalNs: number, originNs: number, poll: () => Sample | null): () => void {
  const periodNs = intervalNs * Math.ceil(SHORTEST_POLL_NS / intervalNs);
  const lagNs = Math.min(periodNs / 10, 10e6);
  let timer: NodeJS.Timeout;
  const schedule = (elapsedNs: number): void => {
    const intoPeriodNs = (((elapsedNs - originNs) % periodNs) + periodNs) % periodNs;
    const waitMs = Math.min((periodNs - intoPeriodNs + lagNs) / 1e6, 2 ** 31 - 1);
    timer = setTimeout(() => schedule(poll()?.elapsedNs ?? 0), waitMs);
  };
  schedule(0);
  return () => clearTimeout(timer);
}

/** Runs jobs to their end on threads of their own. `files` is what their regions' indexes mean. Failures are in the reports. */
export async function launch(
  jobs: readonly JobSpec[],
  files: readonly Handle[],
  phase: Phase,
  supervisor: Supervisor,
): Promise<Launched> {
  const { intervalNs, ioTimeoutNs, halt } = supervisor;
  const timeline = new Timeline(intervalNs);
  const meter = new ProgressMeter(jobs, phase);
  const { now, later } = await operationsFor(jobs[0]?.engine);
  const run = now('createRun', { intervalNs, ioTimeoutNs });
  const meeting = phase === 'measure' ? supervisor.meeting : null;
  let startedAtMs = Infinity;
  const stop = (): unknown => now('stopRun', { run });
  const take = (sample: Sample | null, isComplete: boolean): Sample | null => {
    if (!sample) return null;
    // Only early samples: the jobs' clock and ours drift apart.
    if (startedAtMs === Infinity || sample.elapsedNs < 1e9)
      startedAtMs = Math.min(startedAtMs, performance.now() - sample.elapsedNs / 1e6);
    for (const interval of sample.intervals) timeline.add(interval);
    if (phase === 'measure') supervisor.onIntervals?.(sample.intervals);
    supervisor.report(meter.next(sample, isComplete));
    return sample;
  };
  try {
    await mapGently(jobs, (job) => {
      const regions = job.regions.map((region) => ({
        ...region,
        file: region.file === null ? null : files[region.file]!.file,
      }));
      const paths = job.regions.map(({ file }) => files[file ?? -1]?.path ?? null);
      return now('addJob', { run, job: { ...job, regions }, paths });
    });
    if (halt.aborted) stop();
    halt.addEventListener('abort', stop);
    await later('prepareRun', { run });
    const reportAll = (): Promise<JobReport[]> => mapGently(jobs, (_, index) => now('reportJob', { run, index }));
    // A set-up that failed may be tried again on another engine, and that is the one to start with the other hosts.
    if (meeting && (await reportAll()).every((report) => report.ready)) await meeting.arrive();

    const endPolling = pollEachInterval(intervalNs, meter.originNs, () =>
      take(now('pollRun', { run, last: false }), false),
    );
    const { usesCpuCounter } = await later('go', { run }).finally(endPolling);
    const last = now('pollRun', { run, last: true });
    if (last && startedAtMs === Infinity) startedAtMs = performance.now() - last.elapsedNs / 1e6;
    const reports = await reportAll();
    if (reports.every((report) => report.ready))
      take(
        last,
        reports.every((report) => !report.cutShort && !report.failure),
      );
    if (startedAtMs < Infinity) meeting?.started(startedAtMs);
    return { reports, timeline, clock: usesCpuCounter ? 'cpu-counter' : 'clock_gettime' };
  } finally {
    halt.removeEventListener('abort', stop);
    await later('dropRun', { run });
  }
}
