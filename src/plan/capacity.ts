import { createError, IodynoError } from '../model/errors.js';
import { action, anyOf, option, type Remedy } from '../model/remedy.js';
import { size } from '../util/format.js';
import { isInMemory, type Machine, type TargetFacts } from './facts.js';

/** The bytes that a run adds to a target. */
export interface SpaceNeed {
  target: TargetFacts;
  newBytes: number;
}

/** How much of a filesystem a run may use, and the words for needing more. A reserve is left for other programs. */
export function spaceLimit(
  path: string,
  { freeBytes, capacityBytes }: { freeBytes: number; capacityBytes: number },
): { available: number; describe: (needed: number) => string } {
  const reserve = Math.min(2 ** 30, Math.ceil(capacityBytes * 0.05));
  return {
    available: Math.max(0, freeBytes - reserve),
    describe: (needed) =>
      `${size(needed)} of space for ${path}, which has ${size(freeBytes)} free, of which ${size(reserve)} is left as a reserve`,
  };
}

export function requireMemory(needed: number, what: string, remedy: Remedy, { system }: Machine): void {
  const { availableBytes } = system.memory;
  if (needed <= availableBytes / 2) return;
  const limit =
    system.container.memoryBytes === null ? '' : ` under the cgroup's limit of ${size(system.container.memoryBytes)}`;
  const problem = `${what} would take ${size(needed)}, more than half of the ${size(availableBytes)} of memory available${limit}`;
  throw createError('NOT_ENOUGH_MEMORY', problem, remedy);
}

export const SHRINK_BUFFERS: Remedy = anyOf(
  action`lower ${option('blockSize')}, ${option('queueDepth')} or ${option('jobs')}`,
);

export function requireSpace(needs: readonly SpaceNeed[], machine: Machine): void {
  const byFilesystem = new Map<string, number>();
  let inMemory = 0;
  for (const { target, newBytes } of needs) {
    if (isInMemory(target.info)) inMemory += newBytes;
    if (!target.space || newBytes <= 0) continue;
    const total = (byFilesystem.get(target.space.key) ?? 0) + newBytes;
    byFilesystem.set(target.space.key, total);
    const { available, describe } = spaceLimit(target.path, target.space);
    if (total <= available) continue;
    throw new IodynoError(
      'NOT_ENOUGH_SPACE',
      `The run needs ${describe(total)}`,
      available >= 2 ** 20
        ? `Free some space, or give a size of at most ${Math.floor(available / 2 ** 20)}MiB in all`
        : 'Free some space',
    );
  }
  requireMemory(inMemory, 'Files on a filesystem in memory', 'Give a smaller size, or a target on a disk', machine);
}
