// Adapts a run's workloads to one host.
import { IodynoError } from '../../model/errors.js';
import { blockBounds, splitRegion } from '../../plan/region.js';
import type { Schedule } from '../../workload/schedule.js';
import type { Machine } from '../../plan/facts.js';
import type { WorkloadRequest } from '../../workload/workload.js';
import type { FileSlice, HostRank } from '../protocol.js';

/** Gives the host its own kept scratch and seed. Identical data from all hosts would favour deduplicating storage. */
export function forHost(request: WorkloadRequest, { name, index }: HostRank): WorkloadRequest {
  const { target, seed } = request;
  return {
    ...request,
    target: target?.keep ? { ...target, keep: `${target.keep}.${encodeURIComponent(name)}` } : target,
    seed: seed === null ? null : (seed + index) % Number.MAX_SAFE_INTEGER,
  };
}

/** Hosts divide the region of a shared file as jobs do. `unsliced` was planned as if no file were shared. */
export function restrictToSlices(
  requests: readonly WorkloadRequest[],
  slices: readonly FileSlice[],
  unsliced: Schedule,
  machine: Machine,
): WorkloadRequest[] {
  return unsliced.round(requests, machine).map(({ request, file, settings }) => {
    const slice = slices.find(({ path }) => path === unsliced.files[file ?? -1]?.target.path);
    if (!slice) return request;
    const { index, count } = settings.sharing === 'split' ? slice : { index: 0, count: 1 };
    const region = splitRegion(settings, blockBounds(settings).smallest, count, index);
    if (region.size > 0) return { ...request, ...region };
    throw new IodynoError(
      'TARGET_TOO_SMALL',
      'The region has fewer blocks than hosts',
      'Give a larger size, or smaller blocks',
    );
  });
}

/** Allows writing to the files that this run has created: they exist, but hold nobody's data. */
export function allowOverwrite(createdPaths: readonly string[], request: WorkloadRequest): WorkloadRequest {
  const { target } = request;
  return target && createdPaths.includes(target.path)
    ? { ...request, target: { ...target, destroyData: true } }
    : request;
}
