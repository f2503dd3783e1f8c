import { sumBy } from '../util/lists.js';
import { IodynoError } from '../model/errors.js';
import { size } from '../util/format.js';
import { estimateMemory } from '../workload/cost.js';
import type { FilePlan, PlannedWorkload } from '../workload/schedule.js';
import { isInMemory, type Machine } from './facts.js';

/** What is left free for the rest of the machine. */
export const reservedBytes = (capacityBytes: number): number => Math.min(2 ** 30, Math.ceil(capacityBytes * 0.05));

export function requireMemory(needed: number, what: string, remedy: string, { system }: Machine): void {
  const { availableBytes } = system.memory;
  if (needed <= availableBytes / 2) return;
  const limit =
    system.container.memoryBytes === null ? '' : ` under the cgroup's limit of ${size(system.container.memoryBytes)}`;
  const problem = `${what} would take ${size(needed)}, more than half of the ${size(availableBytes)} of memory available${limit}`;
  throw new IodynoError('NOT_ENOUGH_MEMORY', problem, remedy);
}

export function requireBuffers(workloads: readonly PlannedWorkload[], machine: Machine): void {
  const needed = sumBy(workloads, ({ settings }) => estimateMemory(settings));
  requireMemory(needed, 'The buffers', 'Lower blockSize, queueDepth or jobs', machine);
}

export function requireSpace(files: readonly FilePlan[], machine: Machine): void {
  const needed = new Map<string, number>();
  let inMemory = 0;
  for (const { target: site, newBytes } of files) {
    if (isInMemory(site.info)) inMemory += newBytes;
    if (!site.space || newBytes <= 0) continue;
    const { key, freeBytes, capacityBytes } = site.space;
    const total = (needed.get(key) ?? 0) + newBytes;
    const usable = Math.max(0, freeBytes - reservedBytes(capacityBytes));
    needed.set(key, total);
    if (total <= usable) continue;
    throw new IodynoError(
      'NOT_ENOUGH_SPACE',
      `The run needs ${size(total)} of space for ${site.path}, which has ${size(freeBytes)} free, of which ${size(reservedBytes(capacityBytes))} is left as a reserve`,
      usable >= 2 ** 20
        ? `Free some space, or give a size of at most ${Math.floor(usable / 2 ** 20)}MiB in all`
        : 'Free some space',
    );
  }
  requireMemory(inMemory, 'Files on a filesystem in memory', 'Give a smaller size, or a target on a disk', machine);
}
