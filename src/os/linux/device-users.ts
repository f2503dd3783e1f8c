import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { type SysfsDevice, findDevice } from './device.js';
import { listDirectory, readText } from './kernel-files.js';
import { type Mount, unescapePath } from './mounts.js';

function usesOf(folder: string, mounts: readonly Mount[]): string[] {
  const name = basename(folder);
  const swaps = readText('/proc/swaps')?.split('\n') ?? [];
  const holders = listDirectory(`${folder}/holders`).map(
    (holder) => readText(`${folder}/holders/${holder}/dm/name`) ?? holder,
  );
  return [
    ...mounts
      .filter((mount) => findDevice(mount.device, mount)?.own === folder)
      .map(({ point, type }) => `${name} is mounted on ${point} (${type})`),
    ...swaps.filter((line) => unescapePath(line.split(/\s/)[0] ?? '') === `/dev/${name}`).map(() => `${name} is swap`),
    ...holders.map((holder) => `${name} is held by ${holder} (md, dm or LVM)`),
  ];
}

const withPartitions = (folder: string): string[] => [
  folder,
  ...listDirectory(folder)
    .map((name) => `${folder}/${name}`)
    .filter((inner) => existsSync(`${inner}/partition`)),
];

/** Who is seen to use a device or one of its partitions. Only an exclusive open also sees other namespaces. */
export function findDeviceUsers(folder: string, mounts: readonly Mount[]): string[] {
  return withPartitions(folder).flatMap((one) => usesOf(one, mounts));
}

/** The major:minor of all that shares blocks with a device: itself, its partitions, or the disk that it is part of. */
export function overlappingDevices({ own, disk }: SysfsDevice): string[] {
  return [disk, ...withPartitions(own)].flatMap((folder) => readText(`${folder}/dev`) ?? []);
}

export function attachedLoops(): { name: string; backingPath: string }[] {
  return listDirectory('/sys/block').flatMap((name) => {
    const backingPath = name.startsWith('loop') && readText(`/sys/block/${name}/loop/backing_file`);
    return backingPath ? { name, backingPath } : [];
  });
}
