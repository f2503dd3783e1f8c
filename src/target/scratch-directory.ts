// Scratch directories, for workloads of many files. TARGET/iodyno-scratch-HEX holds owner.json, a socket and work/.
import { constants } from 'node:fs';
import { access, lstat, mkdir, readdir, readFile, realpath, rmdir, unlink, writeFile } from 'node:fs/promises';
import type { Server } from 'node:net';
import { join } from 'node:path';
import { IodynoError } from '../model/errors.js';
import { isRecord } from '../input/readers.js';
import { explainFileError } from './failures.js';
import { findMount, isWithin, readMounts } from '../os/linux/mounts.js';
import { isDirectoryInUse } from '../os/linux/processes.js';
import { pinDirectory, type PinnedDirectory, removeTree, ignoreMissing } from './remove-tree.js';
import { hasExited, type Owner, listenForLiveness, currentOwner } from './scratch-owner.js';

export interface ScratchDirectory {
  /** An empty directory, absolute and free of links, that only this user can reach. */
  path: string;
  /** May be called more than once. */
  remove: () => Promise<void>;
}

/** The contents of owner.json. */
interface OwnerRecord {
  /** `name` and `inode` tell the original directory from a copy or a renamed one. */
  name: string;
  inode: string;
  owner: Owner;
  hasSocket: boolean;
}

const NAME = /^iodyno-scratch-[0-9a-f]{12}$/;
const [OWNER_FILE, SOCKET, WORK] = ['owner.json', 'alive', 'work'];
const MAX_OWNER_FILE_BYTES = 4096;
const MAX_SOCKET_PATH = 100;

const filesystemType = (realPath: string): string => findMount({ realPath }, readMounts())?.type ?? '';

// owner.json is removed after work/, so that the next run can finish an interrupted removal.
async function removeScratch(directory: PinnedDirectory, path: string, liveness: Server | null): Promise<void> {
  try {
    await removeTree(directory, join(directory.path, WORK));
    await unlink(join(directory.path, OWNER_FILE)).catch(ignoreMissing);
    await unlink(join(directory.path, SOCKET)).catch(ignoreMissing);
  } finally {
    // Closing unlinks the socket's path, which must still lead to this directory.
    liveness?.close();
  }
  await rmdir(path).catch(ignoreMissing);
}

async function readOwnerRecord(directory: PinnedDirectory): Promise<OwnerRecord | null> {
  const path = join(directory.path, OWNER_FILE);
  const stats = await lstat(path);
  if (!stats.isFile() || stats.size > MAX_OWNER_FILE_BYTES || stats.uid !== process.geteuid?.()) return null;
  const flag = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
  const record: unknown = JSON.parse(await readFile(path, { encoding: 'utf8', flag }));
  return isRecord(record) && isRecord(record.owner) ? (record as unknown as OwnerRecord) : null;
}

async function isAbandoned(directory: PinnedDirectory, parent: string, name: string): Promise<boolean> {
  const path = join(parent, name);
  const { uid, ino, dev } = await directory.handle.stat({ bigint: true });
  const record = Number(uid) === process.geteuid?.() ? await readOwnerRecord(directory) : null;
  if (record?.name !== name || record.inode !== String(ino)) return false;
  if ((await readdir(directory.path)).some((entry) => ![OWNER_FILE, SOCKET, WORK].includes(entry))) return false;
  if (readMounts().some(({ point }) => isWithin(point, path))) return false;
  const self = await currentOwner(dev, filesystemType(parent));
  return (
    (await hasExited(record.owner, self, record.hasSocket ? join(directory.path, SOCKET) : null)) &&
    !(await isDirectoryInUse(path))
  );
}

async function removeIfAbandoned(parent: string, name: string): Promise<boolean> {
  const directory = await pinDirectory(join(parent, name));
  try {
    if (!(await isAbandoned(directory, parent, name))) return false;
    await removeScratch(directory, join(parent, name), null);
    return true;
  } finally {
    await directory.handle.close();
  }
}

/** Removes the scratch that killed runs left in `parent`, and returns its paths. In doubt, keeps it. */
export async function removeAbandonedScratch(parent: string): Promise<string[]> {
  const real = await realpath(parent).catch(() => null);
  if (real === null) return [];
  const removed: string[] = [];
  for (const name of (await readdir(real).catch(() => [])).filter((entry) => NAME.test(entry))) {
    if (await removeIfAbandoned(real, name).catch(() => false)) removed.push(join(real, name));
  }
  return removed;
}

async function create(parent: string): Promise<ScratchDirectory> {
  const name = `iodyno-scratch-${Buffer.from(crypto.getRandomValues(new Uint8Array(6))).toString('hex')}`;
  const path = join(parent, name);
  await mkdir(path, 0o700);
  const directory = await pinDirectory(path).catch(async (error: unknown) => {
    await rmdir(path);
    throw error;
  });
  const socket = join(directory.path, SOCKET);
  // Listen before writing owner.json, or another run could take this directory for abandoned.
  const liveness = Buffer.byteLength(socket) <= MAX_SOCKET_PATH ? await listenForLiveness(socket) : null;
  let removal: Promise<void> | undefined;
  const remove = (): Promise<void> =>
    (removal ??= removeScratch(directory, path, liveness)
      .catch((error: NodeJS.ErrnoException) => {
        throw new IodynoError(
          'IO_ERROR',
          `The scratch directory ${path} could not be removed (${error.code})`,
          'Remove it by hand',
        );
      })
      .finally(() => directory.handle.close()));
  try {
    const { ino, dev } = await directory.handle.stat({ bigint: true });
    const owner = await currentOwner(dev, filesystemType(parent));
    const record: OwnerRecord = { name, inode: String(ino), owner, hasSocket: liveness !== null };
    await writeFile(join(directory.path, OWNER_FILE), JSON.stringify(record), { flag: 'wx', mode: 0o600, flush: true });
    await mkdir(join(directory.path, WORK), 0o700);
  } catch (error) {
    await remove().catch(() => {});
    throw error;
  }
  return { path: join(path, WORK), remove };
}

/** Removes abandoned scratch in `parent`, then creates a new scratch directory there. */
export async function makeScratchDirectory(parent: string): Promise<ScratchDirectory> {
  await removeAbandonedScratch(parent);
  try {
    return await create(await realpath(parent));
  } catch (error) {
    throw explainFileError(error, 'create', parent);
  }
}

/** Throws what `makeScratchDirectory` would, so that a dry run reports it. */
export async function requireWritable(parent: string): Promise<void> {
  await access(parent, constants.W_OK | constants.X_OK).catch((error: unknown) => {
    throw explainFileError(error, 'create', parent);
  });
}
