import type { Phase } from '../model/result.js';
import type { Handle, JobReport } from '../backend/operations.js';
import { type Access, accessTo } from '../plan/setup-jobs.js';
import type { JobSpec } from '../plan/job-spec.js';
import type { Machine, TargetFacts } from '../plan/facts.js';
import type { Handles } from '../target/handles.js';
import { firstFailure } from './job-failures.js';
import { launch } from './launch.js';
import type { RunController } from './run-controller.js';

/** The run was told to stop before it had anything to measure. */
export class RunStopped extends Error {}

/** An open file, and all that is needed to work on it. */
export interface OpenTarget {
  handle: Handle;
  site: TargetFacts;
  handles: Handles;
  machine: Machine;
  controller: RunController;
}

type Chore = [bench: OpenTarget, phase: Phase, jobsFor: (access: Access) => JobSpec[]];

/**
 * Runs jobs that are not the measurement. `ending` is what cut them short, if anything did. Nobody chose their engine,
 * so one that is refused gives way to sync.
 */
export function trySetupJobs(
  ...[bench, phase, jobsFor]: Chore
): Promise<{ reports: JobReport[]; ending: Error | null }> {
  const { handle, site, machine, controller } = bench;
  const best = accessTo(0, site, machine);
  const attempt = async (access: Access): ReturnType<typeof trySetupJobs> => {
    const jobs = jobsFor(access);
    if (jobs.length === 0) return { reports: [], ending: null };
    const { reports } = await launch(jobs, [handle], phase, controller);
    const failure = firstFailure(jobs, reports, () => site.info);
    if (failure?.unavailable && access.engine !== 'sync') return attempt({ ...access, engine: 'sync' });
    return { reports, ending: failure?.error ?? (controller.stopSignal.aborted ? new RunStopped() : null) };
  };
  return attempt(handle.facts.direct === false ? { ...best, alignment: null } : best);
}

export async function runSetupJobs(...chore: Chore): Promise<JobReport[]> {
  const { reports, ending } = await trySetupJobs(...chore);
  if (ending) throw ending;
  return reports;
}
