// How Node's calls differ between operating systems.
import { constants as fs, existsSync } from 'node:fs';
import { constants as os, freemem, totalmem } from 'node:os';

export const PLATFORM: NodeJS.Platform = process.platform;
export const IS_LINUX: boolean = PLATFORM === 'linux';

/** Null where Node cannot bypass the page cache: macOS and Windows. */
export const O_DIRECT: number | null = IS_LINUX ? fs.O_DIRECT : null;
/** Linux flags that Node has no constants for. */
export const O_TMPFILE: number = 0o20000000 | fs.O_DIRECTORY;
export const O_PATH = 0o10000000;

let procIsMounted: boolean | undefined;

/** True if `descriptorPath` works. */
export const hasProc = (): boolean => (procIsMounted ??= IS_LINUX && existsSync('/proc/self/fd'));

/** A path that opens the descriptor's file again, even if the file is unnamed. */
export const descriptorPath = (fd: number): string => `/proc/self/fd/${fd}`;

/** Errno names that libuv lacks, or spells differently. */
export const EXTRA_ERRNO_NAMES: Record<number, string> = IS_LINUX
  ? { 62: 'ETIME', 95: 'EOPNOTSUPP', 116: 'ESTALE', 117: 'EUCLEAN', 122: 'EDQUOT' }
  : { [os.errno.ETIME]: 'ETIME', [os.errno.EDQUOT]: 'EDQUOT' };

/** macOS counts its file cache as used, so its free memory is near zero however much could be reclaimed. */
export const availableMemory = (): number => (PLATFORM === 'darwin' ? Math.max(freemem(), totalmem() / 4) : freemem());

/** False in doubt, as for a process that this user may not signal. */
export function isPidFree(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}
