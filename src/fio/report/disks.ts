// disk_util: what the disks under the jobs' files did meanwhile, for anyone, by sysfs.
import { basename } from 'node:path';
import { findDevice } from '../../os/linux/device.js';
import { listDirectory, readText } from '../../os/linux/kernel-files.js';
import type { Mount } from '../../os/linux/mounts.js';
import type { DiskCounters, DiskFigures } from './figures.js';

/** The columns of a disk's `stat` file. */
const COLUMNS: Record<keyof DiskCounters, number> = {
  readIos: 0,
  readMerges: 1,
  readSectors: 2,
  readTicks: 3,
  writeIos: 4,
  writeMerges: 5,
  writeSectors: 6,
  writeTicks: 7,
  busyTicks: 9,
  queueTicks: 10,
};

export function countersFrom(read: (key: keyof DiskCounters) => number): DiskCounters {
  const keys = Object.keys(COLUMNS) as (keyof DiskCounters)[];
  return Object.fromEntries(keys.map((key) => [key, read(key)])) as Record<keyof DiskCounters, number>;
}

const readStat = (folder: string): number[] | undefined => readText(`${folder}/stat`)?.split(/\s+/).map(Number);

function membersOf(folder: string): string[] {
  return listDirectory(`${folder}/slaves`).flatMap(
    (name) => findDevice(readText(`${folder}/slaves/${name}/dev`) ?? 'none')?.disk ?? [],
  );
}

/**
 * Takes the first reading of the whole disks that hold these devices (major:minor; the mount helps on btrfs), and of
 * those that they are built on. The function that it returns gives the change since then, as often as it is asked.
 */
export function watchDisks(devices: Iterable<{ device: string; mount?: Mount }>): () => DiskFigures[] {
  const disks = new Map<string, { before: number[]; members: string[] }>();
  const add = (folder: string | undefined): void => {
    const before = folder && !disks.has(folder) && readStat(folder);
    if (!folder || !before) return;
    const members = [...new Set(membersOf(folder))];
    disks.set(folder, { before, members: members.map((member) => basename(member)) });
    members.forEach(add);
  };
  const seen = new Set<string>();
  for (const { device, mount } of devices) {
    if (!seen.has(device)) add(findDevice(device, mount)?.disk);
    seen.add(device);
  }
  const startNs = process.hrtime.bigint();

  return () =>
    [...disks].flatMap(([folder, { before, members }]) => {
      const now = readStat(folder);
      if (!now) return [];
      const change = countersFrom((key) => {
        const difference = now[COLUMNS[key]]! - before[COLUMNS[key]]!;
        // The kernel prints times as 32-bit numbers, which wrap.
        return difference < 0 ? difference + 2 ** 32 : difference;
      });
      const elapsedMs = Number(process.hrtime.bigint() - startNs) / 1e6;
      return { name: basename(folder), ...change, elapsedMs, members };
    });
}
