import { posix } from 'node:path';
import type { IoLimits, SystemInfo } from '../../model/system.js';
import { sumBy } from '../../util/lists.js';
import { readNumber, readText, toNumber, valueAfter } from './kernel-files.js';
import type { Mount } from './mounts.js';

// Version 1 writes "no limit" as a huge number.
const NO_LIMIT = 2 ** 62;

const IO_LIMIT_KEYS: Readonly<Record<string, keyof IoLimits>> = {
  riops: 'readIops',
  wiops: 'writeIops',
  rbps: 'readBytesPerSecond',
  wbps: 'writeBytesPerSecond',
};

const lowest = (values: (number | null)[]): number | null =>
  values.reduce((a, b) => (a === null || b === null ? (a ?? b) : Math.min(a, b)), null);

/** This process's control groups, version 1 or 2. A limit may be set on any ancestor group. */
export class Cgroup {
  readonly #memberships: string[][];
  readonly #mounts: readonly Mount[];

  constructor(mounts: readonly Mount[]) {
    const memberships = readText('/proc/self/cgroup');
    this.#mounts = mounts;
    this.#memberships = memberships?.split('\n').map((line) => /^\d+:([^:]*):(.*)$/.exec(line)?.slice(1) ?? []) ?? [];
  }

  limits(): { container: SystemInfo['container']; spareMemoryBytes: number | null } {
    const memory = this.#directories('memory').flatMap((directory) => readMemoryLimit(directory) ?? []);
    return {
      container: {
        memoryBytes: lowest(memory.map(({ limit }) => limit)),
        cpus: lowest(this.#directories('cpu').map(readCpuLimit)),
        io: this.#ioLimitLines(),
      },
      spareMemoryBytes: lowest(memory.map(({ spare }) => spare)),
    };
  }

  /** The tightest limits on each device, by its major:minor. */
  ioLimits(): Map<string, IoLimits> {
    const byDevice = new Map<string, IoLimits>();
    for (const line of this.#ioLimitLines()) {
      const [device = '', ...settings] = line.split(' ');
      for (const [name = '', value] of settings.map((setting) => setting.split('='))) {
        const [key, limits] = [IO_LIMIT_KEYS[name], byDevice.get(device)];
        if (key) byDevice.set(device, { ...limits, [key]: Math.min(Number(value), limits?.[key] ?? Infinity) });
      }
    }
    return byDevice;
  }

  /** The total time for which the CPU quota has throttled these groups. */
  throttledNs(): number {
    return sumBy(this.#directories('cpu'), (directory) => {
      const stat = readText(`${directory}/cpu.stat`);
      return toNumber(valueAfter(stat, 'throttled_time')) ?? (toNumber(valueAfter(stat, 'throttled_usec')) ?? 0) * 1e3;
    });
  }

  /** In version 1, a group's I/O limits do not hold for the groups below it. */
  #ioLimitLines(): string[] {
    const directories = this.#directories('blkio');
    return [...directories.flatMap(readIoMax), ...directories.slice(-1).flatMap(readThrottles)];
  }

  #directories(controller: string): string[] {
    const version1 = this.#memberships.find(([names]) => names?.split(',').includes(controller));
    const path = (version1 ?? this.#memberships.find(([names]) => names === ''))?.[1];
    const mount = this.#mounts.findLast(({ type, options }) =>
      version1 ? type === 'cgroup' && options.includes(controller) : type === 'cgroup2',
    );
    if (!path || !mount) return [];
    const below = posix.relative(mount.root, path);
    const steps = below === '' || below.startsWith('..') ? [] : below.split('/');
    return [mount.point, ...steps.map((_, i) => posix.join(mount.point, ...steps.slice(0, i + 1)))];
  }
}

function readMemoryLimit(directory: string): { limit: number; spare: number } | null {
  // Past memory.high the kernel kills nothing, but it slows the group almost to a stop.
  const limit = lowest(['max', 'high', 'limit_in_bytes'].map((name) => readNumber(`${directory}/memory.${name}`)));
  if (limit === null || limit > NO_LIMIT) return null;
  const used = readNumber(`${directory}/memory.current`) ?? readNumber(`${directory}/memory.usage_in_bytes`) ?? 0;
  const stat = readText(`${directory}/memory.stat`);
  const cache = (name: string): number => toNumber(valueAfter(stat, `total_${name}`) ?? valueAfter(stat, name)) ?? 0;
  return { limit, spare: Math.max(0, limit - used + cache('inactive_file') + cache('active_file')) };
}

function readCpuLimit(directory: string): number | null {
  const [quota, period] = readText(`${directory}/cpu.max`)?.split(' ').map(toNumber) ?? [
    readNumber(`${directory}/cpu.cfs_quota_us`),
    readNumber(`${directory}/cpu.cfs_period_us`),
  ];
  return quota && period && quota > 0 ? quota / period : null;
}

const readLines = (path: string): string[] => readText(path)?.split('\n') ?? [];

/** Lines such as `8:0 riops=500`. */
const readIoMax = (directory: string): string[] =>
  readLines(`${directory}/io.max`).map((line) => line.replace(/ \w+=max/g, ''));

/** Version 1's limits, in the same syntax. */
function readThrottles(directory: string): string[] {
  const keys = Object.entries({ read_bps: 'rbps', write_bps: 'wbps', read_iops: 'riops', write_iops: 'wiops' });
  return keys.flatMap(([file, key]) =>
    readLines(`${directory}/blkio.throttle.${file}_device`).map((line) => line.replace(' ', ` ${key}=`)),
  );
}
