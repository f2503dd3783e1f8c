import type { JobSpec } from '../plan/job-spec.js';
import type { RunPlan } from '../plan/run-plan.js';
import type { RunContext } from './context.js';

/**
 * The guards saw each path before the run, and another file may have its name by the time a job opens it. So where the
 * policy allows nothing to be overwritten, jobs change and delete only the files that the run has created.
 */
export function restrictToOwnFiles(plan: RunPlan, { targets }: RunContext): RunPlan {
  const restricted = new Set<number | null>();
  for (const { target, policy, group } of plan.files)
    if (target.opensByPath && policy.allows === 'nothing') restricted.add(group);
  if (restricted.size === 0) return plan;
  const ledger = targets.handles.useLedger();
  const restrict = (job: JobSpec): JobSpec => ({ ...job, files: { ...job.files, ledger, ownOnly: true } });
  const groups = plan.groups.map((group, index) =>
    restricted.has(index)
      ? { ...group, workloads: group.workloads.map((one) => ({ ...one, jobs: one.jobs.map(restrict) })) }
      : group,
  );
  return { ...plan, groups };
}
