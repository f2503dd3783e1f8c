import type { Phase } from '../contract/result.js';
import type { Handle, JobReport } from '../native/operations.js';
import { type Access, accessTo } from '../plan/chore-jobs.js';
import type { JobSpec } from '../plan/job-spec.js';
import type { Machine, Site } from '../plan/site.js';
import type { Handles } from '../target/handles.js';
import { firstFailure } from './job-failures.js';
import { launch } from './launch.js';
import type { Supervisor } from './supervisor.js';

/** The run was told to stop before it had anything to measure. */
export class Halted extends Error {}

/** An open file, and all that is needed to work on it. */
export interface Workbench {
  handle: Handle;
  site: Site;
  handles: Handles;
  machine: Machine;
  supervisor: Supervisor;
}

/** Runs jobs that are not the measurement. Nobody chose their engine, so one that is refused gives way to sync. */
export async function runChore(
  bench: Workbench,
  phase: Phase,
  jobsFor: (access: Access) => JobSpec[],
): Promise<JobReport[]> {
  const { handle, site, machine, supervisor } = bench;
  const best = accessTo(0, site, machine);
  const attempt = async (access: Access): Promise<JobReport[]> => {
    const jobs = jobsFor(access);
    if (jobs.length === 0) return [];
    const { reports } = await launch(jobs, [handle], phase, supervisor);
    const failure = firstFailure(jobs, reports, () => site.info);
    if (failure?.unavailable && access.engine !== 'sync') return attempt({ ...access, engine: 'sync' });
    if (failure) throw failure.error;
    if (supervisor.halt.aborted) throw new Halted();
    return reports;
  };
  return attempt(handle.facts.direct === false ? { ...best, alignment: null } : best);
}
