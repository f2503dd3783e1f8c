// What has to be laid out before a clone can start. Bytes that exist are always kept.
import { IodynoError } from '../../model/errors.js';
import { exactSize } from '../../util/format.js';
import type { Range } from '../../plan/job-spec.js';
import type { FileRules } from '../../plan/script.js';
import { isMixed } from '../parse/modes.js';
import type { FioOptions } from '../parse/types.js';
import type { Found } from './ground.js';
import { ENDLESS } from './regions.js';
import { traitsOf } from './traits.js';

export interface Growth {
  name: string;
  isNew: boolean;
  from: number;
  to: number;
}

const ALLOCATIONS: Record<FioOptions['fallocate'], NonNullable<FileRules['allocation']>> = {
  none: 'none',
  native: 'if-possible',
  posix: 'posix',
  keep: 'keep-size',
  truncate: 'truncate',
};

export const allocationOf = ({ fallocate, fill_device }: FioOptions): NonNullable<FileRules['allocation']> =>
  fill_device ? 'none' : ALLOCATIONS[fallocate];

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
  const { needs } = traitsOf(options);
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
  traitsOf(options).needs ? [] : growth.filter(({ from, to }) => to > from);

/** How long the file then is. */
export function sizeAfter(options: FioOptions, { from, to }: Growth): number {
  return fillsFiles(options) || !['none', 'keep-size'].includes(allocationOf(options)) ? to : from;
}
