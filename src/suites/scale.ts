// Scales a suite's sizes, times and counts.
import type { RepeatPolicy } from '../experiment/experiment.js';
import { blockBounds, sizeForFiles } from '../plan/region.js';
import { resolveBlockSize, resolveDuration } from '../workload/settings.js';
import type { Amount } from '../input/units.js';
import { countFiles, type WorkloadRequest } from '../workload/workload.js';
import { MiB } from './driver-kit.js';

const MIN_DURATION_NS = 1e6;
/** The speed of a hard disk or a cloud volume. */
const SLOW_BYTES_PER_NS = 0.1;

function largestBlock(request: WorkloadRequest): number {
  const sizes = [request.reads?.blockSize, request.writes?.blockSize].map((own) => own ?? resolveBlockSize(request));
  return Math.max(...sizes.map((blockSize) => blockBounds({ blockSize }).largest));
}

/** A block for each job in each file. */
function minRegionBytes(request: WorkloadRequest): number {
  const { append, jobs, sharing } = request;
  const inOneFile = largestBlock(request) * (sharing === 'split' && !append ? jobs : 1);
  return sizeForFiles(inOneFile, countFiles(request));
}

/** Regions are whole mebibytes, which suits every sector size. */
function scaleSize(size: Amount, scale: number, request: WorkloadRequest): Amount {
  if (typeof size !== 'number') return { percent: size.percent * scale };
  const minSize = Math.min(Math.ceil(minRegionBytes(request) / MiB) * MiB, size);
  return Math.max(Math.floor((size * scale) / MiB) * MiB, minSize);
}

/** I/Os queued during the warm-up are not counted. A run that could end before they complete gets no warm-up. */
function scaleWarmup(request: WorkloadRequest, scale: number, durationNs: number | null): number {
  const queuedBytes = largestBlock(request) * request.queueDepth * request.jobs;
  const isTooShort = scale < 1 && durationNs !== null && durationNs * SLOW_BYTES_PER_NS < queuedBytes;
  return isTooShort ? 0 : Math.round(request.warmup * scale);
}

/** Both times shrink by the same factor, so that the bursts keep their share of the run. */
function scaleBurst({ onNs, offNs }: NonNullable<WorkloadRequest['burst']>, scale: number): WorkloadRequest['burst'] {
  const factor = Math.max(scale, MIN_DURATION_NS / onNs);
  return { onNs: Math.round(onNs * factor), offNs: Math.round(offNs * factor) };
}

/** `defaultSize` is the region of a workload that gives no size. Null leaves it unset, for a `prepare` workload. */
export function scaleRequest(request: WorkloadRequest, scale: number, defaultSize: number | null): WorkloadRequest {
  if (scale === 1) return request;
  const { offset, bytes, ios, jobs, startAfter, burst } = request;
  const size = request.size ?? defaultSize;
  const duration = resolveDuration(request);
  const durationNs = duration && Math.max(Math.round(duration * scale), Math.min(MIN_DURATION_NS, duration));
  const region = {
    size: size === null ? null : scaleSize(size, scale, request),
    offset: typeof offset === 'number' ? Math.floor((offset * scale) / MiB) * MiB : { percent: offset.percent * scale },
  };
  return {
    ...request,
    // A trace's offsets need the whole region.
    ...(request.trace ? {} : region),
    duration: request.duration === 'forever' ? 'forever' : durationNs,
    startAfter: startAfter && Math.round(startAfter * scale),
    burst: burst && scaleBurst(burst, scale),
    warmup: scaleWarmup(request, scale, durationNs),
    // A percentage is of the region, which is scaled already.
    bytes: typeof bytes === 'number' ? Math.ceil(bytes * scale) : bytes,
    ios: ios && Math.max(Math.round(ios * scale), Math.min(jobs, ios)),
  };
}

export function scaleRepeatPolicy(policy: RepeatPolicy, scale: number): RepeatPolicy {
  return {
    ...policy,
    idleBeforeTestNs: Math.round(policy.idleBeforeTestNs * scale),
    idleBeforeRunNs: Math.round(policy.idleBeforeRunNs * scale),
  };
}
