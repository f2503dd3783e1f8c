// Compiles workloads whose settings are resolved to a RunPlan.
import type { TargetInfo } from '../model/system.js';
import { engineTraits } from '../plan/engines.js';
import type { JobGroup, Observation, PlannedFile, PlannedWorkload, RunPlan } from '../plan/run-plan.js';
import { list } from '../util/format.js';
import { compileJobs } from './compile-jobs.js';
import type { ResolvedWorkload } from './schedule.js';

let lastStamp = 0;

/** Marks a workload's verified writes: microseconds since 1970, and never the same twice. */
function nextStamp(): number {
  lastStamp = Math.max(lastStamp + 1, Date.now() * 1000 + Math.floor(Math.random() * 1000));
  return lastStamp;
}

function engineFallback({ settings: { engine, engineReason }, fellBack }: ResolvedWorkload): Observation[] {
  if (!fellBack) return [];
  const explanation =
    engineTraits(engine).backend === 'addon'
      ? {
          problem: `${engineReason}, so 'auto' chose ${engine}`,
          remedy: 'Allow io_uring, or name the engine to accept this',
        }
      : { problem: `'auto' chose ${engine}, which is slower and has no queue`, remedy: engineReason! };
  return [{ code: 'ENGINE_FALLBACK', severity: 'warning', ...explanation }];
}

function unusedOptions({ settings, unusedKeys }: ResolvedWorkload): Observation[] {
  if (unusedKeys.length === 0) return [];
  const problem = `The ${settings.pattern} pattern makes no use of ${list(unusedKeys, 'or')}`;
  return [{ code: 'OPTION_UNUSED', severity: 'info', problem, remedy: 'Drop it, or choose another pattern' }];
}

export function compileWorkload(
  files: readonly PlannedFile[],
  resolved: ResolvedWorkload,
  index: number,
): PlannedWorkload {
  const { name, settings, file } = resolved;
  const planned = files[file ?? -1];
  const targets: TargetInfo[] = planned ? [{ ...planned.target.info, sizeBytes: planned.size }] : [];
  return {
    name,
    settings,
    engineName: settings.engine,
    jobs: compileJobs(settings, file, index, nextStamp()),
    targets,
    observations: [...engineFallback(resolved), ...unusedOptions(resolved)],
  };
}

/** Workloads that run together are one job group. */
export function compileRound(
  files: PlannedFile[],
  round: readonly ResolvedWorkload[],
  phase: JobGroup['phase'],
  intervalNs: number,
): RunPlan {
  const workloads = round.map((resolved, index) => compileWorkload(files, resolved, index));
  return { files, sideFiles: [], groups: [{ phase, workloads, intervalNs, stage: 0 }] };
}
