import { IodynoError } from '../model/errors.js';
import type { WeightedSize } from '../model/options.js';
import type { Settings } from '../model/result.js';
import { exactSize } from '../util/format.js';
import { invalid } from '../input/readers.js';
import type { Amount } from '../input/units.js';
import type { Range } from './job-spec.js';
import type { TargetFacts } from './facts.js';

const DEFAULT_SCRATCH_BYTES = 2 ** 30;

export function listBlockSizes({ blockSize }: Pick<Settings, 'blockSize'>): WeightedSize<number>[] {
  return typeof blockSize === 'number' ? [{ size: blockSize, weight: 1 }] : blockSize;
}

export function blockBounds(settings: Pick<Settings, 'blockSize'>): { smallest: number; largest: number } {
  const sizes = listBlockSizes(settings).map(({ size }) => size);
  return { smallest: Math.min(...sizes), largest: Math.max(...sizes) };
}

/** Part `index` of `total` shared among `parts`, which differ by at most 1. Part of the stored verify format. */
export function splitEvenly(total: number, parts: number, index: number): { first: number; count: number } {
  const each = Math.floor(total / parts);
  const extra = total % parts;
  return { first: index * each + Math.min(index, extra), count: each + (index < extra ? 1 : 0) };
}

/** One job's part of a region, in whole units. */
export function splitRegion(region: Range, unit: number, jobs: number, job: number): Range {
  const { first, count } = splitEvenly(Math.floor(region.size / unit), jobs, job);
  return { offset: region.offset + first * unit, size: count * unit };
}

function bytesOf(amount: Amount, key: string, whole: number | undefined): number {
  if (typeof amount === 'number') return amount;
  if (whole === undefined) throw invalid(key, `${amount.percent}%`, 'Give it in bytes: this target has no size yet');
  // Whole pages suit every sector size.
  return amount.percent === 100 ? whole : Math.floor((whole * amount.percent) / 100 / 4096) * 4096;
}

/** `mayGrow` says whether a file that exists may be made longer. */
export function resolveRegion(
  asked: { offset: Amount; size: Amount | null },
  site: TargetFacts | null,
  mayGrow: boolean,
): Range {
  const isTheirs = site?.role === 'file' || site?.role === 'device';
  const grows = mayGrow && site?.role === 'file';
  const present = isTheirs && site.existing && (site.existing.size > 0 || !grows) ? site.existing.size : undefined;
  const whole = present ?? site?.space?.freeBytes;
  const offset = bytesOf(asked.offset, 'offset', whole);
  const rest = present === undefined ? DEFAULT_SCRATCH_BYTES : present - offset;
  const size = asked.size === null ? rest : bytesOf(asked.size, 'size', whole);
  if (present !== undefined && (rest <= 0 ? asked.size === null || !grows : size > rest && !grows)) {
    const needs = asked.size === null ? `starts at ${exactSize(offset)}` : `ends at ${exactSize(offset + size)}`;
    throw new IodynoError(
      'TARGET_TOO_SMALL',
      `${site?.path} holds ${exactSize(present)}, and the region ${needs}`,
      'Give a smaller size or offset, or give a folder, where iodyno makes scratch of any size',
    );
  }
  if (offset + size > Number.MAX_SAFE_INTEGER) {
    throw new IodynoError('LIMIT_EXCEEDED', 'The region ends past 8 PiB', 'Give a smaller size or offset');
  }
  return { offset, size };
}
