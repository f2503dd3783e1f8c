// Scratch with names, for workloads of many files: TARGET/iodyno-scratch-HEX holds the mark, a socket, and work/.
import { constants } from 'node:fs';
import { access, lstat, mkdir, readdir, readFile, realpath, rmdir, unlink, writeFile } from 'node:fs/promises';
import type { Server } from 'node:net';
import { join } from 'node:path';
import { IodynoError } from '../model/errors.js';
import { isRecord } from '../input/readers.js';
import { explainFileError } from './failures.js';
import { readMounts } from '../os/linux/mounts.js';
import { pinFolder, type PinnedFolder, removeTree, unlessGone } from './remove-tree.js';
import { isGone, isInUse, type Owner, showLife, thisProcess } from './scratch-owner.js';

export interface ScratchDirectory {
  /** An empty folder, absolute and free of links, that only this user can reach. */
  path: string;
  /** May be called more than once. */
  remove: () => Promise<void>;
}

interface Mark {
  /** With `inode`, what a copy or a renamed folder does not share. */
  name: string;
  inode: string;
  owner: Owner;
  hasSocket: boolean;
}

const NAME = /^iodyno-scratch-[0-9a-f]{12}$/;
const [MARK, SOCKET, WORK] = ['owner.json', 'alive', 'work'];
const LONGEST_MARK = 4096;
const LONGEST_SOCKET_PATH = 100;

const isBelow = (path: string, folder: string): boolean => `${path}/`.startsWith(join(folder, '/'));

function filesystemOf(realPath: string): string {
  const holders = readMounts().filter(({ point }) => isBelow(realPath, point));
  return holders.toSorted((a, b) => a.point.length - b.point.length).at(-1)?.type ?? '';
}

// The mark outlasts the work, so that a removal that is cut short can be finished by the next run.
async function dismantle(folder: PinnedFolder, path: string, life: Server | null): Promise<void> {
  try {
    await removeTree(folder, join(folder.path, WORK));
    await unlink(join(folder.path, MARK)).catch(unlessGone);
    await unlink(join(folder.path, SOCKET)).catch(unlessGone);
  } finally {
    // Closing unlinks the socket's path, which must still lead to this folder.
    life?.close();
  }
  await rmdir(path).catch(unlessGone);
}

async function readMark(folder: PinnedFolder): Promise<Mark | null> {
  const path = join(folder.path, MARK);
  const stats = await lstat(path);
  if (!stats.isFile() || stats.size > LONGEST_MARK || stats.uid !== process.geteuid?.()) return null;
  const flag = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
  const mark: unknown = JSON.parse(await readFile(path, { encoding: 'utf8', flag }));
  return isRecord(mark) && isRecord(mark.owner) ? (mark as unknown as Mark) : null;
}

async function isAbandoned(folder: PinnedFolder, dir: string, name: string): Promise<boolean> {
  const path = join(dir, name);
  const { uid, ino, dev } = await folder.handle.stat({ bigint: true });
  const mark = Number(uid) === process.geteuid?.() ? await readMark(folder) : null;
  if (mark?.name !== name || mark.inode !== String(ino)) return false;
  if ((await readdir(folder.path)).some((entry) => ![MARK, SOCKET, WORK].includes(entry))) return false;
  if (readMounts().some(({ point }) => isBelow(point, path))) return false;
  const us = await thisProcess(dev, filesystemOf(dir));
  return (await isGone(mark.owner, us, mark.hasSocket ? join(folder.path, SOCKET) : null)) && !(await isInUse(path));
}

async function clearIfAbandoned(dir: string, name: string): Promise<boolean> {
  const folder = await pinFolder(join(dir, name));
  try {
    if (!(await isAbandoned(folder, dir, name))) return false;
    await dismantle(folder, join(dir, name), null);
    return true;
  } finally {
    await folder.handle.close();
  }
}

/** Removes what killed runs left in `dir`, and gives the paths. Whatever is not proved ours and unused stays. */
export async function removeAbandonedScratch(dir: string): Promise<string[]> {
  const real = await realpath(dir).catch(() => null);
  if (real === null) return [];
  const cleared: string[] = [];
  for (const name of (await readdir(real).catch(() => [])).filter((entry) => NAME.test(entry))) {
    if (await clearIfAbandoned(real, name).catch(() => false)) cleared.push(join(real, name));
  }
  return cleared;
}

async function make(dir: string): Promise<ScratchDirectory> {
  const name = `iodyno-scratch-${Buffer.from(crypto.getRandomValues(new Uint8Array(6))).toString('hex')}`;
  const path = join(dir, name);
  await mkdir(path, 0o700);
  const folder = await pinFolder(path).catch(async (error: unknown) => {
    await rmdir(path);
    throw error;
  });
  const socket = join(folder.path, SOCKET);
  // Before the mark, so that no other run finds a marked folder that does not answer.
  const life = Buffer.byteLength(socket) <= LONGEST_SOCKET_PATH ? await showLife(socket) : null;
  let removal: Promise<void> | undefined;
  const remove = (): Promise<void> =>
    (removal ??= dismantle(folder, path, life)
      .catch((error: NodeJS.ErrnoException) => {
        throw new IodynoError(
          'IO_ERROR',
          `The scratch folder ${path} could not be removed (${error.code})`,
          'Remove it by hand',
        );
      })
      .finally(() => folder.handle.close()));
  try {
    const { ino, dev } = await folder.handle.stat({ bigint: true });
    const owner = await thisProcess(dev, filesystemOf(dir));
    const mark: Mark = { name, inode: String(ino), owner, hasSocket: life !== null };
    await writeFile(join(folder.path, MARK), JSON.stringify(mark), { flag: 'wx', mode: 0o600, flush: true });
    await mkdir(join(folder.path, WORK), 0o700);
  } catch (error) {
    await remove().catch(() => {});
    throw error;
  }
  return { path: join(path, WORK), remove };
}

/** Clears what killed runs left in `dir`, then makes a new scratch folder there. */
export async function makeScratchDirectory(dir: string): Promise<ScratchDirectory> {
  await removeAbandonedScratch(dir);
  try {
    return await make(await realpath(dir));
  } catch (error) {
    throw explainFileError(error, 'create', dir);
  }
}

/** Fails as making a scratch folder would, so that a plan foresees it. */
export async function requireWritable(dir: string): Promise<void> {
  await access(dir, constants.W_OK | constants.X_OK).catch((error: unknown) => {
    throw explainFileError(error, 'create', dir);
  });
}
