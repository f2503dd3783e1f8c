import { constants, existsSync } from 'node:fs';
import { type FileHandle, open, readdir, rename, rmdir, unlink } from 'node:fs/promises';
import { readText, valueAfter } from '../os/linux/kernel-files.js';

/** An open folder. `path` leads to it whatever is renamed meanwhile, and is short. */
export interface PinnedFolder {
  handle: FileHandle;
  path: string;
}

// Half of libuv's pool is left to the host.
const UNLINKS_AT_ONCE = 2;
// Each level holds a descriptor, so what lies deeper is moved to the top of the tree and removed from there.
const DEEPEST = 32;

interface Top {
  path: string;
  /** The folders that were moved there, and are still to be removed. */
  raised: string[];
}

/** Refuses a symbolic link. */
export async function pinFolder(path: string | Buffer): Promise<PinnedFolder> {
  const handle = await open(path, constants.O_RDONLY | constants.O_DIRECTORY | constants.O_NOFOLLOW);
  return { handle, path: existsSync('/proc/self/fd') ? `/proc/self/fd/${handle.fd}` : String(path) };
}

/** Another run may be clearing the same folder. */
export function unlessGone(error: NodeJS.ErrnoException): null {
  if (error.code === 'ENOENT') return null;
  throw error;
}

// A bind mount has its source's device number, so the mount's own id comes first.
async function mountOf({ handle }: PinnedFolder): Promise<string | number> {
  return valueAfter(readText(`/proc/self/fdinfo/${handle.fd}`), 'mnt_id') ?? (await handle.stat()).dev;
}

/**
 * Empties a folder. It follows no link and enters no mount, even if the tree's owner swaps them in while it works,
 * which fs.rm does not promise: root removes trees here that an unprivileged server wrote.
 */
async function emptyFolder(folder: PinnedFolder, top: Top, depth: number): Promise<void> {
  // Names are bytes, since they need not be UTF-8.
  const entries = (await readdir(folder.path, { withFileTypes: true, encoding: 'latin1' }).catch(unlessGone)) ?? [];
  const pathOf = (name: string): Buffer => Buffer.concat([Buffer.from(`${folder.path}/`), Buffer.from(name, 'latin1')]);
  const files = entries.filter((entry) => !entry.isDirectory());
  const unlinkFiles = async (): Promise<void> => {
    for (let file = files.pop(); file; file = files.pop()) await unlink(pathOf(file.name)).catch(unlessGone);
  };
  for (const lane of await Promise.allSettled(Array.from({ length: UNLINKS_AT_ONCE }, unlinkFiles))) {
    if (lane.status === 'rejected') throw lane.reason;
  }
  for (const { name } of entries.filter((entry) => entry.isDirectory())) {
    if (depth < DEEPEST) await removeFolder(folder, pathOf(name), (inner) => emptyFolder(inner, top, depth + 1));
    else await raise(pathOf(name), top);
  }
}

async function raise(path: Buffer, top: Top): Promise<void> {
  const raised = `${top.path}/${crypto.randomUUID()}`;
  await rename(path, raised).catch(unlessGone);
  top.raised.push(raised);
}

async function removeFolder(
  parent: PinnedFolder,
  path: string | Buffer,
  empty: (folder: PinnedFolder) => Promise<void>,
): Promise<void> {
  const folder = await pinFolder(path).catch(unlessGone);
  if (!folder) return;
  try {
    if ((await mountOf(folder)) === (await mountOf(parent))) await empty(folder);
  } finally {
    await folder.handle.close();
  }
  await rmdir(path).catch(unlessGone);
}

/** Removes `path`, a folder directly in `parent`. */
export function removeTree(parent: PinnedFolder, path: string): Promise<void> {
  return removeFolder(parent, path, async (folder) => {
    const top: Top = { path: folder.path, raised: [] };
    await emptyFolder(folder, top, 0);
    for (let next = top.raised.pop(); next; next = top.raised.pop()) {
      await removeFolder(folder, next, (inner) => emptyFolder(inner, top, 1));
    }
  });
}
