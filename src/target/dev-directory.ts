// A path under /dev that does not exist is a mistyped device. As a file it would be in memory, and would stay there.
import { IodynoError } from '../model/errors.js';
import { findMount, isWithin, type Mount, readMounts } from '../os/linux/mounts.js';
import { isMemoryFilesystem } from '../plan/facts.js';
import { resolveEventually } from './eventual-path.js';

/** `realPath` is where using `path` would create something, or the directory that would hold it. */
export function requireDirectoryOutsideDev(path: string, realPath: string, mounts: readonly Mount[]): void {
  if (isWithin(realPath, '/dev/shm')) return;
  // Containers and chroots mount /dev elsewhere too.
  const mount = findMount({ realPath }, mounts);
  // A disk or a share may be mounted below /dev.
  if (mount?.point.startsWith('/dev/') && !isMemoryFilesystem(mount.type)) return;
  const directory = isWithin(realPath, '/dev') ? '/dev' : mount?.type === 'devtmpfs' && mount.point;
  if (!directory) return;
  throw new IodynoError(
    'TARGET_NOT_FOUND',
    `${path} is not a device, and using it would create a file in ${directory}, which is for devices`,
    "Check the device's name, or give a path elsewhere",
  );
}

/** `path` is a file that does not exist yet, or a directory that is to get new files. */
export async function requireOutsideDev(path: string, mounts: readonly Mount[] = readMounts()): Promise<void> {
  requireDirectoryOutsideDev(path, await resolveEventually(path), mounts);
}
