import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { type SysfsDevice, findDevice } from './device.js';
import { listDirectory, readText } from './kernel-files.js';
import { type Mount, unescapePath } from './mounts.js';

function describeUses(directory: string, mounts: readonly Mount[]): string[] {
  const name = basename(directory);
  const swaps = readText('/proc/swaps')?.split('\n') ?? [];
  const holders = listDirectory(`${directory}/holders`).map(
    (holder) => readText(`${directory}/holders/${holder}/dm/name`) ?? holder,
  );
  return [
    ...mounts
      .filter((mount) => findDevice(mount.device, mount)?.own === directory)
      .map(({ point, type }) => `${name} is mounted on ${point} (${type})`),
    ...swaps.filter((line) => unescapePath(line.split(/\s/)[0] ?? '') === `/dev/${name}`).map(() => `${name} is swap`),
    ...holders.map((holder) => `${name} is held by ${holder} (md, dm or LVM)`),
  ];
}

const withPartitions = (directory: string): string[] => [
  directory,
  ...listDirectory(directory)
    .map((name) => `${directory}/${name}`)
    .filter((inner) => existsSync(`${inner}/partition`)),
];

/** Describes the visible users of a device and its partitions. Only an exclusive open also sees other namespaces. */
export function findDeviceUsers(directory: string, mounts: readonly Mount[]): string[] {
  return withPartitions(directory).flatMap((one) => describeUses(one, mounts));
}

/** The major:minor of each device that shares blocks with this one: itself, its partitions, and its whole disk. */
export function overlappingDevices({ own, disk }: SysfsDevice): string[] {
  return [disk, ...withPartitions(own)].flatMap((directory) => readText(`${directory}/dev`) ?? []);
}

export function attachedLoops(): { name: string; backingPath: string }[] {
  return listDirectory('/sys/block').flatMap((name) => {
    const backingPath = name.startsWith('loop') && readText(`/sys/block/${name}/loop/backing_file`);
    return backingPath ? { name, backingPath } : [];
  });
}
