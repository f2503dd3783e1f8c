// The public Plan: what a run would do, and what it would cost.
import { diagnosePlan } from '../analysis/diagnostics/diagnose.js';
import type { Plan, WorkloadPlan } from '../model/plan.js';
import type { Spelling } from '../model/remedy.js';
import { NO_TARGET } from '../plan/facts.js';
import { layoutBytes, type PlannedFile, type PlannedWorkload } from '../plan/run-plan.js';
import { sum, sumBy } from '../util/lists.js';
import { finite } from '../util/numbers.js';
import { compileWorkload } from '../workload/compile-plan.js';
import { readPageSize } from '../os/linux/system.js';
import { estimateBytesWritten, estimateMemory, estimateTime } from '../workload/cost.js';
import type { ResolvedWorkload, Schedule } from '../workload/schedule.js';

interface Outline {
  files: readonly PlannedFile[];
  prepare: readonly PlannedWorkload[];
  /** These run one after another, each `repeat` times. The workloads of one run together. */
  rounds: readonly PlannedWorkload[][];
}

const describe = ({ name, targets, settings }: PlannedWorkload): WorkloadPlan => ({
  name,
  target: targets[0] ?? NO_TARGET,
  settings,
});

export function describePlan({ files, prepare, rounds }: Outline, repeat: number = 1, spell?: Spelling): Plan {
  const workloads = rounds.flat();
  const steps = [
    ...prepare.map((step) => [step]),
    ...rounds.flatMap((round) => Array.from({ length: repeat }, () => round)),
  ].map((step) => step.map(({ settings }) => settings));
  const indexes = new Map(files.map(({ target }, index) => [target.path, index]));
  const laidOut = sumBy(files, layoutBytes);
  return {
    kind: 'plan',
    schemaVersion: 1,
    workloads: workloads.map(describe),
    prepare: prepare.map(describe),
    files: files.map(({ target, action, size, writable, layout, isAppended }) => ({
      path: target.path,
      action,
      sizeBytes: size,
      writable,
      layout: action === 'use' || isAppended ? null : layout.contents,
    })),
    jobs: workloads.flatMap(({ jobs }, group) =>
      jobs.map(({ regions }) => ({
        group,
        regions: regions.map(({ file, path = '', offset, size }) => ({
          file: file ?? indexes.get(path) ?? null,
          offset,
          size,
        })),
      })),
    ),
    layoutBytes: laidOut,
    bytesToWrite: finite(laidOut + sumBy(steps.flat(), estimateBytesWritten)),
    memoryBytes: Math.max(
      0,
      ...steps.map((step) => sumBy(step, (settings) => estimateMemory(settings, readPageSize()))),
    ),
    durationNs: finite(
      sum(steps.map((step) => Math.max(...step.filter(({ background }) => !background).map(estimateTime)))),
    ),
    warnings: workloads.flatMap((workload) => diagnosePlan(workload, spell)),
  };
}

export function describeSchedule({ files, prepare, rounds }: Pick<Schedule, keyof Outline>, repeat?: number): Plan {
  const compile = (round: readonly ResolvedWorkload[]): PlannedWorkload[] =>
    round.map((one, i) => compileWorkload(files, one, i));
  return describePlan({ files, prepare: compile(prepare), rounds: rounds.map(compile) }, repeat);
}
