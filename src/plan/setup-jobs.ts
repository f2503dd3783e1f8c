// Jobs that are not the measurement: laying a file out, and sealing, finding and checking verified writes.
import type { EngineName } from '../model/options.js';
import type { VerifyCheckpoint } from './data-spec.js';
import { type JobSpec, sequentialJob, type Region } from './job-spec.js';
import { splitRegion } from './region.js';
import type { Machine, TargetFacts } from './facts.js';

export const BULK_BLOCK = 2 ** 20;

/** How a chore reaches its file: past the cache where it can, on the best engine that starts and ends quickly. */
export interface Access {
  file: number;
  alignment: number | null;
  engine: EngineName;
}

export function accessTo(file: number, site: TargetFacts, machine: Machine): Access {
  const engine = (['io_uring', 'sync'] as const).find((one) => !machine.unavailable[one]) ?? 'node-fs';
  return { file, alignment: site.info.directAlignment, engine };
}

function chore(access: Access, region: Region, direction: 'read' | 'write', blockSize: number, depth: number): JobSpec {
  const { alignment } = access;
  const direct = alignment !== null && region.offset % alignment === 0 && blockSize % alignment === 0;
  if (access.engine === 'node-fs') return { ...sequentialJob(region, direction, blockSize), direct, engine: 'node-fs' };
  const isQueued = direct && access.engine !== 'sync' && depth > 1 && region.size > blockSize;
  const queue = isQueued ? { engine: access.engine, queueDepth: depth } : {};
  return { ...sequentialJob(region, direction, blockSize), direct, ...queue };
}

/** Every byte from `from` to `to` in large blocks, whatever their alignment: a ragged head, the body, a ragged tail. */
function cover(access: Access, direction: 'read' | 'write', from: number, to: number): JobSpec[] {
  const bodyFrom = Math.min(Math.ceil(from / BULK_BLOCK) * BULK_BLOCK, to);
  const bodyTo = Math.max(Math.floor(to / BULK_BLOCK) * BULK_BLOCK, bodyFrom);
  const pieces = [
    { offset: from, size: bodyFrom - from },
    { offset: bodyFrom, size: bodyTo - bodyFrom },
    { offset: bodyTo, size: to - bodyTo },
  ].filter(({ size }) => size > 0);
  return pieces.map((piece, i) => ({
    ...chore(access, { file: access.file, ...piece }, direction, Math.min(piece.size, BULK_BLOCK), 8),
    // Direct and buffered writes to one file must not race.
    waitsFor: i > 0 ? [i - 1] : [],
  }));
}

export function layoutJobs(access: Access, from: number, to: number, data: JobSpec['data']): JobSpec[] {
  const jobs = cover(access, 'write', from, to);
  return jobs.map((job, i) => ({ ...job, data, sync: i === jobs.length - 1 ? { atEnd: 'fdatasync' } : undefined }));
}

export function scanJobs(access: Access, from: number, to: number): JobSpec[] {
  return cover(access, 'read', Math.floor(from / 512) * 512, to).map((job) => ({
    ...job,
    verify: { format: 'iodyno', mode: 'scan' },
  }));
}

function regionOf({ file }: Access, { run, job }: VerifyCheckpoint): Region {
  const { offset, blocks, blockSize, jobs } = run;
  return { file, ...splitRegion({ offset, size: blocks * blockSize }, blockSize, jobs, job) };
}

export function finalizeJob(access: Access, checkpoint: VerifyCheckpoint): JobSpec {
  const job = chore(access, regionOf(access, checkpoint), 'write', checkpoint.run.blockSize, 1);
  return { ...job, limits: { ...job.limits, ios: 1 }, verify: { format: 'iodyno', mode: 'finalize', checkpoint } };
}

export function checkJob(access: Access, checkpoint: VerifyCheckpoint): JobSpec {
  const { blockSize, jobs } = checkpoint.run;
  const region = regionOf(access, checkpoint);
  const depth = Math.min(Math.floor((16 * BULK_BLOCK) / blockSize / jobs), 64);
  const job = chore(access, region, 'read', blockSize, depth);
  const ios = Math.min(checkpoint.settled, region.size / blockSize);
  return { ...job, limits: { ...job.limits, ios }, verify: { format: 'iodyno', mode: 'check', checkpoint } };
}
