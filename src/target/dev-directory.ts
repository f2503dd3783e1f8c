// A path under /dev that does not exist is a mistyped device. As a file it would be in memory, and would stay there.
import { readlink, realpath } from 'node:fs/promises';
import { dirname } from 'node:path';
import { IodynoError } from '../model/errors.js';
import { findMount, isWithin, type Mount, readMounts } from '../os/linux/mounts.js';
import { pathFrom } from '../util/paths.js';

const MAX_LINKS = 40;

/** The real path of the nearest ancestor that exists. A dangling link is followed, as creating the file would. */
async function findAnchor(given: string): Promise<string | null> {
  for (let path = given, links = 0; links <= MAX_LINKS;) {
    const real = await realpath(path).catch(() => null);
    if (real !== null) return real;
    const destination = await readlink(path).catch(() => null);
    if (destination === null && dirname(path) === path) break;
    if (destination !== null) links++;
    path = destination === null ? dirname(path) : pathFrom(dirname(path), destination);
  }
  return null;
}

/** `realPath` is that of the directory where using `path` would create something. */
export function requireDirectoryOutsideDev(path: string, realPath: string, mounts: readonly Mount[]): void {
  if (isWithin(realPath, '/dev/shm')) return;
  // Containers and chroots mount /dev elsewhere too.
  if (!isWithin(realPath, '/dev') && findMount({ realPath }, mounts)?.type !== 'devtmpfs') return;
  throw new IodynoError(
    'TARGET_NOT_FOUND',
    `${path} is not a device, and using it would create a file in ${realPath}, which is for devices`,
    "Check the device's name, or give a path elsewhere",
  );
}

/** `path` is a file that does not exist yet, or a directory that is to get new files. */
export async function requireOutsideDev(path: string, mounts: readonly Mount[] = readMounts()): Promise<void> {
  const anchor = await findAnchor(path);
  if (anchor !== null) requireDirectoryOutsideDev(path, anchor, mounts);
}
