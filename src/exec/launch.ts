import type { Phase, Result } from '../model/result.js';
import type { Handle, JobReport, Sample } from '../backend/operations.js';
import type { JobSpec } from '../plan/job-spec.js';
import { Timeline } from '../analysis/timeline.js';
import { NativeRun } from './native-run.js';
import { ProgressMeter } from './progress.js';
import type { RunController } from './run-controller.js';

export interface Launched {
  /** One for each job. */
  reports: JobReport[];
  timeline: Timeline;
  clock: Result['clock'];
}

/** Runs jobs to their end on threads of their own. `files` is what their regions' indexes mean. Failures are in the reports. */
export async function launch(
  jobs: readonly JobSpec[],
  files: readonly Handle[],
  phase: Phase,
  controller: RunController,
): Promise<Launched> {
  const { intervalNs, ioTimeoutNs, stopSignal: halt } = controller;
  const meter = new ProgressMeter(jobs, phase);
  const run = await NativeRun.of(jobs, { intervalNs, ioTimeoutNs });
  const meeting = phase === 'measure' ? controller.barrier : null;
  const timeline = new Timeline(intervalNs, meeting?.maxIntervals);
  let startedAtMs = Infinity;
  const noteStart = ({ elapsedNs }: Sample): void => {
    // Only early samples: the jobs' clock and ours drift apart.
    if (startedAtMs === Infinity || elapsedNs < 1e9)
      startedAtMs = Math.min(startedAtMs, performance.now() - elapsedNs / 1e6);
  };
  const take = (sample: Sample, isComplete: boolean): void => {
    for (const interval of sample.intervals) timeline.add(interval);
    if (phase === 'measure') controller.onIntervals?.(sample.intervals);
    controller.reportProgress(meter.next(sample, isComplete));
  };
  try {
    await run.prepare(files, halt);
    // A set-up that failed may be tried again on another engine, and that is the one to start with the other hosts.
    if (meeting && (await run.reports()).every((report) => report.ready)) await meeting.wait();

    const { usesCpuCounter } = await run.go(meter.originNs, (sample) => {
      noteStart(sample);
      take(sample, false);
    });
    const last = run.sample(true);
    if (last) noteStart(last);
    const reports = await run.reports();
    const isComplete = reports.every((report) => !report.cutShort && !report.failure);
    if (last && reports.every((report) => report.ready)) take(last, isComplete);
    if (startedAtMs < Infinity) meeting?.started(startedAtMs);
    return { reports, timeline, clock: usesCpuCounter ? 'cpu-counter' : 'clock_gettime' };
  } finally {
    await run.drop();
  }
}
