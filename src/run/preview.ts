import { sum } from '../common/lists.js';
import { finite } from '../common/numbers.js';
import type { Layout } from '../contract/options.js';
import type { Diagnostic, Settings } from '../contract/result.js';
import type { TargetInfo } from '../contract/system.js';
import { bytesWrittenBy, memoryOf, timeOf } from '../plan/cost.js';
import type { JobSpec } from '../plan/job-spec.js';
import type { PlannedWorkload, Schedule } from '../plan/schedule.js';
import { jobsOf } from '../plan/workload-jobs.js';
import { foresee } from '../result/diagnostics/foreseen.js';
import type { Session } from './session.js';

export interface WorkloadPlan {
  name: string;
  target: TargetInfo;
  settings: Settings;
}

/** What a run would do. */
export interface Plan {
  kind: 'plan';
  schemaVersion: 1;
  workloads: WorkloadPlan[];
  prepare: WorkloadPlan[];
  /** `path` is the folder, for nameless scratch. `layout` is null where nothing is laid out. */
  files: {
    path: string;
    action: 'create' | 'replace' | 'extend' | 'use';
    sizeBytes: number;
    writable: boolean;
    layout: Layout | null;
  }[];
  /** One for each thread of the measurement. */
  jobs: JobSpec[];
  /** Written before the workloads start. */
  layoutBytes: number;
  /** In all, layout included: at most, or on average for a mix. Null if a timed write makes it depend on speed. */
  bytesToWrite: number | null;
  memoryBytes: number;
  /** Without layout. Null if it depends on speed. */
  durationNs: number | null;
  warnings: Diagnostic[];
  /** Only with `via`. The rest is then the first host's, but for the bytes to write, which are of all. */
  hosts?: (Plan & { name: string })[];
}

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
    files: files.map(({ site, action, size, writable, layout }) => ({
      path: site.path,
      action,
      sizeBytes: size,
      writable,
      layout: action === 'use' ? null : layout,
    })),
    jobs: workloads.flatMap(({ settings, file }, group) => jobsOf(settings, file, group, 0)),
    layoutBytes,
    bytesToWrite: finite(layoutBytes + sum(steps.flat().map(bytesWrittenBy))),
    memoryBytes: Math.max(...steps.map((step) => sum(step.map(memoryOf)))),
    durationNs: finite(sum(steps.map((step) => Math.max(...step.filter(({ background }) => !background).map(timeOf))))),
    warnings: workloads.flatMap((one) =>
      foresee(one, session.targetOf(one)).map((finding) => ({ ...finding, workload: one.name })),
    ),
  };
}
