// What has to be laid out before a clone can start. Bytes that exist are always kept.
import { IodynoError } from '../../model/errors.js';
import { exactSize } from '../../util/format.js';
import type { FileOptions, Range } from '../../plan/job-spec.js';
import { isMixed } from '../parse/modes.js';
import type { FioOptions } from '../parse/types.js';
import type { Found } from './ground.js';
import { ENDLESS } from './regions.js';
import { ioengineTraits } from './traits.js';

export interface Growth {
  name: string;
  isNew: boolean;
  from: number;
  to: number;
}

const ALLOCATIONS: Record<FioOptions['fallocate'], FileOptions['allocation']> = {
  none: undefined,
  native: 'if-possible',
  posix: 'posix',
  keep: 'keep-size',
  truncate: 'truncate',
};

export const allocationOf = ({ fallocate, fill_device }: FioOptions): FileOptions['allocation'] =>
  fill_device ? undefined : ALLOCATIONS[fallocate];

/** Else they are only given their space. */
export const fillsFiles = (options: FioOptions): boolean =>
  options.rw.mode.endsWith('read') || isMixed(options) || (options.overwrite && !options.file_append);

export function growthOf(
  options: FioOptions,
  name: string,
  found: Found,
  { offset, size }: Range,
  isReadOnly: boolean,
): Growth | null {
  const { needs } = ioengineTraits(options);
  if (found.kind === 'folder' && !needs) {
    throw new IodynoError('TARGET_UNSUPPORTED', `${name} is a folder`, 'Give it as directory, or name a file');
  }
  const isNew = found.kind === 'missing';
  if (needs === 'nothing' || !(isNew || (found.kind === 'file' && !needs && found.size < offset + size))) return null;
  if (isNew && (isReadOnly || !options.allow_file_create)) {
    const problem = `${name} does not exist, and ${isReadOnly ? '--readonly' : 'allow_file_create=0'} forbids making it`;
    throw new IodynoError('TARGET_NOT_FOUND', problem, 'Name a file that exists');
  }
  if (isReadOnly) {
    const problem = `${name} holds ${exactSize(found.size)}, the job needs ${exactSize(offset + size)}, and --readonly forbids adding to it`;
    throw new IodynoError('TARGET_TOO_SMALL', problem, 'Give a smaller size, or none');
  }
  return { name, isNew, from: found.size, to: size === ENDLESS ? found.size : offset + size };
}

/** The files that get longer. An engine that needs only folders, or nothing, has none. */
export const lengthened = (options: FioOptions, growth: readonly Growth[]): Growth[] =>
  ioengineTraits(options).needs ? [] : growth.filter(({ from, to }) => to > from);

/** How long the file then is. */
export function sizeAfter(options: FioOptions, { from, to }: Growth): number {
  return fillsFiles(options) || ![undefined, 'keep-size'].includes(allocationOf(options)) ? to : from;
}
