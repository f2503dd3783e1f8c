import { type Read, type Reader, record } from '../input/readers.js';
import type { Pattern, Workload } from '../model/options.js';
import { doesIo } from '../plan/engines.js';
import { lazy } from '../util/lazy.js';
import { createReaders, listRows, type OptionRow, valueAt } from './option-row.js';
import { WORKLOAD_OPTIONS } from './options.js';

const READERS = createReaders(WORKLOAD_OPTIONS);

export const WORKLOAD_KEYS = Object.keys(WORKLOAD_OPTIONS) as (keyof Workload)[];

/** Every option and every field of one, by keys such as `rate` and `rate.iops`. */
export const optionRows = lazy((): ReadonlyMap<string, OptionRow> => new Map(listRows(WORKLOAD_OPTIONS)));

/** The fio names that are flags on the command line and suggestions elsewhere, and the key that each stands for. */
export const FIO_NAMES: Record<string, keyof Workload> = {};
for (const key of WORKLOAD_KEYS) {
  const row: OptionRow = WORKLOAD_OPTIONS[key];
  if (row.hasFioAlias) FIO_NAMES[row.fio!] = key;
}

/** fio's name for a key such as `queueDepth` or `tuning.ioPoll`. Null if fio has no such option. */
export const findFioName = (key: string): string | null => optionRows().get(key)?.fio ?? null;

/** A validated workload, with sizes in bytes and times in nanoseconds. */
export type WorkloadRequest = Read<typeof READERS> & {
  /** Set if `size` is iodyno's choice, and so may be reduced to fit. A `published` size is part of a named test. */
  chosenSize?: 'default' | 'published';
  /** The size that did not fit. */
  reducedFrom?: number;
  /** Set by a monitor. */
  isProbe?: true;
};

export const readWorkload: Reader<WorkloadRequest> = record(READERS, FIO_NAMES);

/** The options that are marked in `column`, and that the request turns on. */
export function listOptionsInUse(
  request: WorkloadRequest,
  column: 'needsAddon' | 'needsRing',
): [key: string, row: OptionRow][] {
  return [...optionRows()].filter(([key, row]) => {
    const value = row[column] && valueAt(request, key);
    return value && value !== row.default;
  });
}

export const isRandom = (pattern: Pattern): boolean => pattern.startsWith('rand');
export const isMixed = (pattern: Pattern): boolean => pattern === 'readwrite' || pattern === 'randrw';

/** Each direction's share of the I/Os. */
export function directionShares({ pattern, readPercent }: Pick<WorkloadRequest, 'pattern' | 'readPercent'>): {
  read: number;
  write: number;
  trim: number;
} {
  if (pattern.endsWith('trim')) return { read: 0, write: 0, trim: 1 };
  const mixedReads = (readPercent ?? WORKLOAD_OPTIONS.readPercent.default) / 100;
  const read = isMixed(pattern) ? mixedReads : pattern.endsWith('read') ? 1 : 0;
  return { read, write: 1 - read, trim: 0 };
}

export function changesData(workload: Pick<WorkloadRequest, 'pattern' | 'readPercent' | 'engine'>): boolean {
  return doesIo(workload.engine) && directionShares(workload).read < 1;
}
