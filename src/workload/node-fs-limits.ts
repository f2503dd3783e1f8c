// What plain Node cannot do. Each is refused before any I/O.
import { IodynoError } from '../model/errors.js';
import type { Settings } from '../model/result.js';
import { type WorkloadRequest, directionShares } from './workload.js';
import type { Machine } from '../plan/facts.js';

/** `what` completes "The node-fs engine cannot". */
export function unsupportedByNodeFs(what: string, { unavailable, system }: Machine): IodynoError {
  const noAddon = unavailable.sync;
  const problem = `The node-fs engine cannot ${what}`;
  if (!noAddon) return new IodynoError('INVALID_OPTION', problem, "Use engine 'sync' or 'auto'");
  const remedy = system.platform === 'linux' ? noAddon.remedy : 'Do without it, or run on Linux';
  return new IodynoError('ENGINE_UNAVAILABLE', `${problem}, and ${noAddon.problem}`, remedy);
}

export function requireWithinNodeFs(request: WorkloadRequest, machine: Machine): void {
  const { platform } = machine.system;
  if (directionShares(request).trim > 0) throw unsupportedByNodeFs('trim', machine);
  if (request.verify) throw unsupportedByNodeFs('verify', machine);
  if (request.thinkTime) throw unsupportedByNodeFs('pause for thinkTime', machine);
  if (request.cpus) throw unsupportedByNodeFs('pin jobs to cpus', machine);
  // With the addon, files are made natively whatever the engine.
  if (request.layout === 'allocated' && machine.unavailable.sync) throw unsupportedByNodeFs('reserve blocks', machine);
  if (request.direct && platform !== 'linux') {
    throw new IodynoError(
      'DIRECT_IO_UNSUPPORTED',
      `The node-fs engine cannot bypass the page cache on ${platform}`,
      'Set direct: false (--no-direct) to measure through the cache, with a size well above the memory',
    );
  }
  if (typeof request.sync === 'string' && platform === 'win32') {
    const remedy = "Use sync: { call: 'fsync', every: 1 } (--fsync 1)";
    throw new IodynoError('INVALID_OPTION', `Node has no ${request.sync} on Windows`, remedy);
  }
}

/** Worker threads and native threads have no common start, end or clock. */
export function requireOneKindOfThread(together: readonly Pick<Settings, 'engine'>[]): void {
  const other = together.find(({ engine }) => engine !== 'node-fs');
  if (!other || together.every(({ engine }) => engine !== 'node-fs')) return;
  const problem = `Workloads on node-fs and on ${other.engine} cannot run together`;
  throw new IodynoError('INVALID_OPTION', problem, "Give them all engine 'node-fs', or run them one after another");
}
