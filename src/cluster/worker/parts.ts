// A run's workloads, made one host's own.
import { IodynoError } from '../../model/errors.js';
import { blockBounds, splitRegion } from '../../plan/region.js';
import type { Schedule } from '../../workload/schedule.js';
import type { Machine } from '../../plan/facts.js';
import type { WorkloadRequest } from '../../workload/workload.js';
import type { Part, Seat } from '../protocol.js';

/** Its own kept scratch, and its own seed: hosts that wrote the same data would flatter storage that dedupes. */
export function seated(request: WorkloadRequest, { name, index }: Seat): WorkloadRequest {
  const { target, seed } = request;
  return {
    ...request,
    target: target?.keep ? { ...target, keep: `${target.keep}.${encodeURIComponent(name)}` } : target,
    seed: seed === null ? null : (seed + index) % Number.MAX_SAFE_INTEGER,
  };
}

/** Hosts divide the region of a shared file as jobs do. `whole` was planned as if this host had it all. */
export function narrowed(
  requests: readonly WorkloadRequest[],
  parts: readonly Part[],
  whole: Schedule,
  machine: Machine,
): WorkloadRequest[] {
  return whole.round(requests, machine).map(({ request, file, settings }) => {
    const part = parts.find(({ path }) => path === whole.files[file ?? -1]?.target.path);
    if (!part) return request;
    const { index, count } = settings.sharing === 'split' ? part : { index: 0, count: 1 };
    const region = splitRegion(settings, blockBounds(settings).smallest, count, index);
    if (region.size > 0) return { ...request, ...region };
    throw new IodynoError('TARGET_TOO_SMALL', 'It has fewer blocks than that', 'Give a larger size, or smaller blocks');
  });
}

/** A file that this run has just made holds nobody's data, though it now exists. */
export function allowedOnto(madePaths: readonly string[], request: WorkloadRequest): WorkloadRequest {
  const { target } = request;
  return target && madePaths.includes(target.path) ? { ...request, target: { ...target, destroyData: true } } : request;
}
