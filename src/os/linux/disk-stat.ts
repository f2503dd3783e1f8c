// A disk's `stat` file in sysfs, which counts the I/O of all processes.
import { readText } from './kernel-files.js';

/** The zero-based column of each counter. Ticks are milliseconds, and sectors are 512 bytes. */
const COLUMNS = {
  readIos: 0,
  readMerges: 1,
  readSectors: 2,
  readTicks: 3,
  writeIos: 4,
  writeMerges: 5,
  writeSectors: 6,
  writeTicks: 7,
  /** Time with at least one I/O in flight. */
  busyTicks: 9,
  queueTicks: 10,
};

export type DiskCounters = Record<keyof typeof COLUMNS, number>;

export function buildDiskCounters(compute: (key: keyof DiskCounters) => number): DiskCounters {
  const keys = Object.keys(COLUMNS) as (keyof DiskCounters)[];
  return Object.fromEntries(keys.map((key) => [key, compute(key)])) as DiskCounters;
}

/** `directory` is the disk's directory in sysfs. */
export function readDiskStat(directory: string): DiskCounters | null {
  const fields = readText(`${directory}/stat`)?.split(/\s+/);
  return fields ? buildDiskCounters((key) => Number(fields[COLUMNS[key]] ?? 0)) : null;
}
