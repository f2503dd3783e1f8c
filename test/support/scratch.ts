// Unnamed scratch, as the kernel shows it among this process's descriptors.
import { readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs';

/** One path for each file of `directory` that is open. */
export function listScratch(directory) {
  const byInode = new Map();
  for (const path of readdirSync('/proc/self/fd').map((fd) => `/proc/self/fd/${fd}`)) {
    try {
      if (readlinkSync(path).startsWith(`${directory}/`) && !byInode.has(statSync(path).ino))
        byInode.set(statSync(path).ino, path);
    } catch {
      // It has just been closed.
    }
  }
  return [...byInode.values()];
}

export const readScratch = (directory) => listScratch(directory).map((path) => readFileSync(path));
