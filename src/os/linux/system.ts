// Facts about the machine and about this process's limits.
import { closeSync, openSync, readFileSync, readSync } from 'node:fs';
import { cpus, endianness } from 'node:os';
import type { SystemInfo } from '../../model/system.js';
import { IS_LINUX } from '../platform.js';
import { parseCpuList, readNumber, readText, toNumber, valueAfter } from './kernel-files.js';

/** Reads only the first entry: the whole file, like os.cpus(), is slow on a large machine. */
export function readCpuModel(): string | null {
  try {
    const fd = openSync('/proc/cpuinfo', 'r');
    const start = Buffer.alloc(512);
    readSync(fd, start);
    closeSync(fd);
    return /^model name\s*: (.+)$/m.exec(start.toString())?.[1] ?? null;
  } catch {
    return cpus()[0]?.model ?? null;
  }
}

export const readCpuGovernor = (): string | null => readText('/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor');

export function readAllowedCpus(): number[] | null {
  const allowed = valueAfter(readText('/proc/self/status'), 'Cpus_allowed_list');
  return allowed ? parseCpuList(allowed) : null;
}

export function readLimits(): SystemInfo['limits'] {
  const limits = readText('/proc/self/limits');
  return {
    lockedMemoryBytes: toNumber(valueAfter(limits, 'Max locked memory')),
    openFiles: toNumber(valueAfter(limits, 'Max open files')),
    aioMax: readNumber('/proc/sys/fs/aio-max-nr'),
    aioInUse: readNumber('/proc/sys/fs/aio-nr'),
  };
}

/** The sysctl kernel.io_uring_disabled. Kernels before 6.6 lack it, which is the same as 0. */
export const readIoUringDisabled = (): string => readText('/proc/sys/kernel/io_uring_disabled') ?? '0';

export const readBootId = (): string | null => readText('/proc/sys/kernel/random/boot_id');

export function hasSharedMemorySegment(key: number, id: number): boolean {
  return (readText('/proc/sysvipc/shm')?.split('\n') ?? []).some((line) => {
    const [ownKey = 0, ownId] = line.trim().split(/\s+/).map(Number);
    // The kernel prints the key with a sign, and other programs print it without.
    return ownId === id && ownKey >>> 0 === key >>> 0;
  });
}

const AT_PAGESZ = 6n;

/** Node has no call for the page size, but Linux puts it in every process's auxiliary vector. Elsewhere, 4096. */
export function readPageSize(): number {
  const words = IS_LINUX ? readFileSync('/proc/self/auxv') : Buffer.alloc(0);
  const at = (i: number): bigint => (endianness() === 'LE' ? words.readBigUInt64LE(i) : words.readBigUInt64BE(i));
  for (let i = 0; i + 16 <= words.length; i += 16) if (at(i) === AT_PAGESZ) return Number(at(i + 8));
  return 4096;
}
