import { IodynoError } from '../model/errors.js';
import type { EngineName } from '../model/options.js';
import type { SystemInfo } from '../model/system.js';
import { count, list } from '../util/format.js';
import { type WorkloadRequest, directionShares } from './workload.js';
import { requireWithinNodeFs } from './node-fs-limits.js';
import type { Machine } from '../plan/facts.js';

export interface EngineChoice {
  engine: EngineName;
  /** Null if it was asked for by name. */
  reason: string | null;
  /** `auto` wanted io_uring and could not have it. */
  fellBack: boolean;
}

type Obstacle = NonNullable<Machine['unavailable'][EngineName]>;

export function aioExhausted(needed: number, { aioMax, aioInUse }: SystemInfo['limits']): Obstacle {
  return {
    problem: `libaio needs ${count(needed)} requests, and fs.aio-max-nr allows ${count(aioMax ?? 0)}, of which ${count(aioInUse ?? 0)} are in use`,
    remedy: "Raise it with sysctl, lower queueDepth or jobs, or use engine 'io_uring'",
  };
}

function obstacleTo(engine: EngineName, request: WorkloadRequest, machine: Machine): Obstacle | undefined {
  const { limits } = machine.system;
  const needed = request.queueDepth * request.jobs;
  const exhausted = engine === 'libaio' && needed + (limits.aioInUse ?? 0) > (limits.aioMax ?? Infinity);
  return machine.unavailable[engine] ?? (exhausted ? aioExhausted(needed, limits) : undefined);
}

function uringOnlyKeys({ tuning }: WorkloadRequest): string[] {
  return (['sqPoll', 'ioPoll', 'forceAsync', 'fixedBuffers'] as const)
    .filter((key) => tuning[key] && tuning[key] !== 'auto')
    .map((key) => `tuning.${key}`);
}

function insistOn(engine: EngineName, request: WorkloadRequest, machine: Machine): void {
  const obstacle = obstacleTo(engine, request, machine);
  if (obstacle) throw new IodynoError('ENGINE_UNAVAILABLE', obstacle.problem, obstacle.remedy);
  if (engine === 'node-fs') requireWithinNodeFs(request, machine);
  if (directionShares(request).trim > 0 && (engine === 'io_uring' || engine === 'libaio' || engine === 'posixaio')) {
    const remedy = "Use engine 'sync' or 'auto', with more jobs for more trims at once";
    throw new IodynoError('INVALID_OPTION', `Trims are blocking calls, which do not go through ${engine}`, remedy);
  }
  if (engine !== 'io_uring' && uringOnlyKeys(request).length > 0) {
    const problem = `The ${engine} engine has no ${list(uringOnlyKeys(request), 'or')}`;
    throw new IodynoError('INVALID_OPTION', problem, "Drop it, or use engine 'io_uring'");
  }
}

function chooseFreely(request: WorkloadRequest, machine: Machine): EngineChoice {
  const noAddon = machine.unavailable.sync;
  if (noAddon && uringOnlyKeys(request).length === 0) {
    // Elsewhere there is nothing to mend, and so nothing to warn of.
    const fellBack = machine.system.platform === 'linux';
    return {
      engine: 'node-fs',
      reason: fellBack ? `${noAddon.problem}. ${noAddon.remedy}` : noAddon.problem,
      fellBack,
    };
  }
  if (directionShares(request).trim > 0) return { engine: 'sync', reason: 'Trims are blocking calls', fellBack: false };
  const noUring = obstacleTo('io_uring', request, machine);
  if (!noUring || uringOnlyKeys(request).length > 0) {
    return { engine: 'io_uring', reason: 'io_uring is the first choice', fellBack: false };
  }
  // Without O_DIRECT, libaio blocks in the submitting call, and is only a slower sync.
  const engine = request.direct && !obstacleTo('libaio', request, machine) ? 'libaio' : 'sync';
  return { engine, reason: noUring.problem, fellBack: true };
}

export function chooseEngine(request: WorkloadRequest, machine: Machine): EngineChoice {
  const choice =
    request.engine === 'auto'
      ? chooseFreely(request, machine)
      : { engine: request.engine, reason: null, fellBack: false };
  insistOn(choice.engine, request, machine);
  return choice;
}
