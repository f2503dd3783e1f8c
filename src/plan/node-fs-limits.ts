// What plain Node cannot do. Each is refused before any I/O.
import { IodynoError } from '../contract/errors.js';
import type { Settings } from '../contract/result.js';
import { type Request, sharesOf } from '../workload/workload.js';
import type { Machine } from './site.js';

/** `what` completes "The node-fs engine cannot". */
export function beyondNodeFs(what: string, { unavailable, system }: Machine): IodynoError {
  const noAddon = unavailable.sync;
  const problem = `The node-fs engine cannot ${what}`;
  if (!noAddon) return new IodynoError('INVALID_OPTION', problem, "Use engine 'sync' or 'auto'");
  const remedy = system.platform === 'linux' ? noAddon.remedy : 'Do without it, or run on Linux';
  return new IodynoError('ENGINE_UNAVAILABLE', `${problem}, and ${noAddon.problem}`, remedy);
}

export function requireWithinNodeFs(request: Request, machine: Machine): void {
  const { platform } = machine.system;
  if (sharesOf(request).trim > 0) throw beyondNodeFs('trim', machine);
  if (request.verify) throw beyondNodeFs('verify', machine);
  if (request.thinkTime) throw beyondNodeFs('pause for thinkTime', machine);
  if (request.cpus) throw beyondNodeFs('pin jobs to cpus', machine);
  // With the addon, files are made natively whatever the engine.
  if (request.layout === 'allocated' && machine.unavailable.sync) throw beyondNodeFs('reserve blocks', machine);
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
