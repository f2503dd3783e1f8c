import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { findDevice } from './device.js';
import { readNames, readText } from './kernel-files.js';
import { type Mount, unescapePath } from './mounts.js';

function usesOf(folder: string, mounts: readonly Mount[]): string[] {
  const name = basename(folder);
  const swaps = readText('/proc/swaps')?.split('\n') ?? [];
  const holders = readNames(`${folder}/holders`).map(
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

/** Who is seen to use a device or one of its partitions. Only an exclusive open also sees other namespaces. */
export function usersOfDevice(folder: string, mounts: readonly Mount[]): string[] {
  const partitions = readNames(folder)
    .map((name) => `${folder}/${name}`)
    .filter((inner) => existsSync(`${inner}/partition`));
  return [folder, ...partitions].flatMap((one) => usesOf(one, mounts));
}

/** Who uses a file as a disk image, through a loop device. The kernel would let it be written from under them. */
export function usersOfImage(realPath: string, mounts: readonly Mount[]): string[] {
  return readNames('/sys/block')
    .filter((name) => name.startsWith('loop') && readText(`/sys/block/${name}/loop/backing_file`) === realPath)
    .flatMap((name) => findDevice(readText(`/sys/block/${name}/dev`) ?? '') ?? [])
    .flatMap(({ own }) => usersOfDevice(own, mounts));
}
