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

type Chore = [bench: Workbench, phase: Phase, jobsFor: (access: Access) => JobSpec[]];

/**
 * Runs jobs that are not the measurement. `ending` is what cut them short, if anything did. Nobody chose their engine,
 * so one that is refused gives way to sync.
 */
export function attemptChore(
  ...[bench, phase, jobsFor]: Chore
): Promise<{ reports: JobReport[]; ending: Error | null }> {
  const { handle, site, machine, supervisor } = bench;
  const best = accessTo(0, site, machine);
  const attempt = async (access: Access): ReturnType<typeof attemptChore> => {
    const jobs = jobsFor(access);
    if (jobs.length === 0) return { reports: [], ending: null };
    const { reports } = await launch(jobs, [handle], phase, supervisor);
    const failure = firstFailure(jobs, reports, () => site.info);
    if (failure?.unavailable && access.engine !== 'sync') return attempt({ ...access, engine: 'sync' });
    return { reports, ending: failure?.error ?? (supervisor.halt.aborted ? new Halted() : null) };
  };
  return attempt(handle.facts.direct === false ? { ...best, alignment: null } : best);
}

export async function runChore(...chore: Chore): Promise<JobReport[]> {
  const { reports, ending } = await attemptChore(...chore);
  if (ending) throw ending;
  return reports;
}
