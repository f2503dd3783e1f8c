import { sumBy } from '../util/lists.js';
import type { Settings } from '../model/result.js';
import { directionShares } from './workload.js';
import { wholePages } from '../plan/buffer-memory.js';
import { doesIo, engineTraits } from '../plan/engines.js';
import { blockBounds, listBlockSizes } from '../plan/region.js';
import { effectiveDepth } from './compile-jobs.js';

// Histograms, a stack and an engine's rings.
const BYTES_PER_JOB = 160 * 1024;
// A V8 isolate.
const BYTES_PER_WORKER = 12 * 2 ** 20;

export function estimateMemory(settings: Settings, pageBytes: number): number {
  const block = directionShares(settings).trim > 0 ? 1 : blockBounds(settings).largest;
  const overhead = engineTraits(settings.engine).backend === 'node-fs' ? BYTES_PER_WORKER : BYTES_PER_JOB;
  return settings.jobs * (effectiveDepth(settings) * wholePages(block, pageBytes) + overhead);
}

function meanBlockSize(settings: Settings): number {
  const sizes = listBlockSizes(settings);
  const weights = sumBy(sizes, ({ weight }) => weight);
  return sumBy(sizes, ({ size, weight }) => (size * weight) / weights);
}

function bytesPerNs(settings: Settings): number {
  const { rate } = settings;
  return Math.min((rate?.iops ?? Infinity) * meanBlockSize(settings), rate?.bandwidth ?? Infinity) / 1e9;
}

function byteLimit(settings: Settings): number {
  const block = meanBlockSize(settings);
  return Math.min(Math.ceil((settings.bytes ?? Infinity) / block), settings.ios ?? Infinity) * block;
}

/** An upper bound, or the mean for a mix. Infinite if only the target's speed limits the writes. */
export function estimateBytesWritten(settings: Settings): number {
  const share = directionShares(settings).write;
  if (share === 0 || !doesIo(settings.engine)) return 0;
  const warmup = settings.warmupNs > 0 ? settings.warmupNs * bytesPerNs(settings) : 0;
  const counted = Math.min(byteLimit(settings), (settings.durationNs ?? Infinity) * bytesPerNs(settings));
  const finalizing = settings.verify ? settings.jobs * meanBlockSize(settings) : 0;
  return Math.round((warmup + counted) * share) + finalizing;
}

/** In nanoseconds. Infinite if the time depends only on the target's speed. */
export function estimateTime(settings: Settings): number {
  const atRate = settings.rate ? byteLimit(settings) / bytesPerNs(settings) : Infinity;
  return settings.warmupNs + Math.round(Math.min(settings.durationNs ?? Infinity, atRate));
}
