import type { Checked } from '../model/checked.js';
import type { Disk, OpenOptions } from '../model/disk.js';

/**
 * Lays out files once, for runs that share them: what one run writes, the next reads. Close the disk with `await using`
 * or `close()`. An abort rejects with an `AbortError`, and any other failure with an `IodynoError`.
 */
export async function open<Given>(options: Checked<OpenOptions, Given>): Promise<Disk> {
  return (await import('../exec/open-disk.js')).openDisk(options);
}
