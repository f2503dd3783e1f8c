// A suite's workloads and rests at another scale.
import type { Method } from '../experiment/series/trial.js';
import { shapeOf } from '../experiment/series/block-trial.js';
import { blockBounds } from '../plan/region.js';
import { resolveDuration } from '../workload/settings.js';
import type { Amount } from '../input/units.js';
import type { WorkloadRequest } from '../workload/workload.js';

const MiB = 2 ** 20;
const LEAST_DURATION_NS = 1e6;
/** A disk that turns, or a cloud volume. */
const SLOW_BYTES_PER_NS = 0.1;

/** Regions are whole mebibytes, which suits every sector size, and leave each job room for a block. */
function scaledSize(size: Amount, scale: number, request: WorkloadRequest): Amount {
  if (typeof size !== 'number') return { percent: size.percent * scale };
  const room = blockBounds(shapeOf(request)).largest * (request.sharing === 'split' ? request.jobs : 1);
  const least = Math.min(Math.ceil(room / MiB) * MiB, size);
  return Math.max(Math.floor((size * scale) / MiB) * MiB, least);
}

/** I/Os that a warm-up queues are not counted, so a run that could be over before they are has no warm-up. */
function scaledWarmup(request: WorkloadRequest, scale: number, durationNs: number | null): number {
  const queuedBytes = blockBounds(shapeOf(request)).largest * request.queueDepth * request.jobs;
  const isTooShort = scale < 1 && durationNs !== null && durationNs * SLOW_BYTES_PER_NS < queuedBytes;
  return isTooShort ? 0 : Math.round(request.warmup * scale);
}

/** `wholeBytes` is the region of a workload that names none; null leaves it to be inherited, as a preparation's is. */
export function scaledRequest(request: WorkloadRequest, scale: number, wholeBytes: number | null): WorkloadRequest {
  if (scale === 1) return request;
  const { offset, bytes, ios, jobs } = request;
  const size = request.size ?? wholeBytes;
  const duration = resolveDuration(request);
  const durationNs = duration && Math.max(Math.round(duration * scale), Math.min(LEAST_DURATION_NS, duration));
  return {
    ...request,
    size: size === null ? null : scaledSize(size, scale, request),
    offset: typeof offset === 'number' ? Math.floor((offset * scale) / MiB) * MiB : { percent: offset.percent * scale },
    duration: durationNs,
    warmup: scaledWarmup(request, scale, durationNs),
    // A percentage is of the region, which is scaled already.
    bytes: typeof bytes === 'number' ? Math.ceil(bytes * scale) : bytes,
    ios: ios && Math.max(Math.round(ios * scale), Math.min(jobs, ios)),
  };
}

export function scaledMethod(method: Method, scale: number): Method {
  return {
    ...method,
    idleBeforeTestNs: Math.round(method.idleBeforeTestNs * scale),
    idleBeforeRunNs: Math.round(method.idleBeforeRunNs * scale),
  };
}
