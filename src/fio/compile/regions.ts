// Which part of each file a clone uses, and how much I/O it does.
import { sumBy } from '../../util/lists.js';
import { IodynoError } from '../../model/errors.js';
import { exactSize } from '../../util/format.js';
import type { Range } from '../../plan/job-spec.js';
import type { FioOptions, SizeOrPercent } from '../parse/types.js';
import type { Found } from './ground.js';
import { blockSizeRange, ioengineTraits, isNullEngine } from './traits.js';

/** The region of a file that is written until the disk is full. */
export const ENDLESS = 2 ** 52;

const bytesOf = (value: SizeOrPercent, whole: number): number =>
  'bytes' in value ? value.bytes : Math.floor((whole * value.percent) / 100);

const sizeInBytes = ({ size }: FioOptions): number => (size && 'bytes' in size ? size.bytes : 0);

function offsetOf(options: FioOptions, clone: number, found: Found): number {
  if (options.file_append && found.kind === 'file') return found.size;
  const { offset, offset_increment: increment } = options;
  const start = bytesOf(offset, found.size) + clone * bytesOf(increment, found.size);
  const step = 'percent' in offset || 'percent' in increment ? options.offset_align || blockSizeRange(options).min : 1;
  return Math.ceil(start / step) * step;
}

/** Where the file ends under `filesize`. One that is within the range already keeps its size. */
function endOf(options: FioOptions, { min, max }: { min: number; max: number }, found: Found, chance: number): number {
  if (found.size >= min && found.size <= max) return found.size;
  const block = blockSizeRange(options).min;
  return min === max ? min : Math.max(Math.floor((min + chance * (max - min)) / block) * block, block);
}

function sizeOf(options: FioOptions, found: Found, offset: number, files: number, chance: number): number {
  const { filesize, size } = options;
  const block = blockSizeRange(options).min;
  let wished = Math.floor(sizeInBytes(options) / files) || found.size - offset;
  if (filesize) wished = endOf(options, filesize, found, chance) - offset;
  else if (sizeInBytes(options) === 0 && options.fill_device && found.kind !== 'device') return ENDLESS;
  else if (sizeInBytes(options) === 0 && ioengineTraits(options).needs && !isNullEngine(options)) return block;
  if (size && 'percent' in size) wished = Math.floor(Math.min(bytesOf(size, wished + offset), wished) / block) * block;
  return Math.max(0, found.kind === 'device' ? Math.min(wished, found.size - offset) : wished);
}

/** `draw` gives a number from 0 to 1. */
export function regionsOf(options: FioOptions, clone: number, found: readonly Found[], draw: () => number): Range[] {
  const regions = found.map((one) => {
    const offset = offsetOf(options, clone, one);
    return { offset, size: sizeOf(options, one, offset, found.length, draw()) };
  });
  const block = blockSizeRange(options).min;
  const largest = regions.reduce((most, { size }) => Math.max(most, size), 0);
  if (Math.min(largest, sizeInBytes(options) || Infinity) >= block) return regions;
  if (!options.filesize && sizeInBytes(options) === 0 && found.every(({ size }) => size === 0)) {
    throw new IodynoError('INVALID_OPTION', 'The job has no size, and no file to take one from', 'Give size=');
  }
  throw new IodynoError(
    'TARGET_TOO_SMALL',
    `No file's region has room for a block of ${exactSize(block)}`,
    'Give a larger size, or a smaller bs, offset or nrfiles',
  );
}

/** The bytes of one loop. */
export function amountOf(options: FioOptions, regions: readonly Range[]): number {
  const total = Math.min(
    sumBy(regions, ({ size }) => size),
    sizeInBytes(options) || ENDLESS,
  );
  return (options.io_size && bytesOf(options.io_size, total)) || total;
}
