import { sum } from '../util/lists.js';
import { finite } from '../util/numbers.js';
import type { Plan, WorkloadPlan } from '../model/plan.js';
import { estimateBytesWritten, estimateMemory, estimateTime } from '../workload/cost.js';
import type { PlannedWorkload, Schedule } from '../workload/schedule.js';
import { compileJobs } from '../workload/compile-jobs.js';
import { diagnosePlan } from '../analysis/diagnostics/planned.js';
import type { Session } from './session.js';

/** The plan of all the session's rounds, one after another, each run `repeat` times. */
export function describePlan(
  session: Pick<Session, 'targetOf'> & { schedule: Pick<Schedule, 'files' | 'prepare' | 'rounds'> },
  repeat: number = 1,
): Plan {
  const { files, prepare, rounds } = session.schedule;
  const workloads = rounds.flat();
  const steps = [
    ...prepare.map((step) => [step]),
    ...rounds.flatMap((round) => Array.from({ length: repeat }, () => round)),
  ].map((step) => step.map(({ settings }) => settings));
  const describe = (one: PlannedWorkload): WorkloadPlan => ({
    name: one.name,
    target: session.targetOf(one),
    settings: one.settings,
  });
  const layoutBytes = sum(files.map(({ layout, size, layoutFrom }) => (layout === 'written' ? size - layoutFrom : 0)));
  return {
    kind: 'plan',
    schemaVersion: 1,
    workloads: workloads.map(describe),
    prepare: prepare.map(describe),
    files: files.map(({ target: site, action, size, writable, layout }) => ({
      path: site.path,
      action,
      sizeBytes: size,
      writable,
      layout: action === 'use' ? null : layout,
    })),
    jobs: workloads.flatMap(({ settings, file }, group) =>
      compileJobs(settings, file, group, 0).map(({ regions }) => ({
        group,
        regions: regions.map(({ offset, size }) => ({ file, offset, size })),
      })),
    ),
    layoutBytes,
    bytesToWrite: finite(layoutBytes + sum(steps.flat().map(estimateBytesWritten))),
    memoryBytes: Math.max(...steps.map((step) => sum(step.map(estimateMemory)))),
    durationNs: finite(
      sum(steps.map((step) => Math.max(...step.filter(({ background }) => !background).map(estimateTime)))),
    ),
    warnings: workloads.flatMap((one) =>
      diagnosePlan(one, session.targetOf(one)).map((finding) => ({ ...finding, workload: one.name })),
    ),
  };
}
