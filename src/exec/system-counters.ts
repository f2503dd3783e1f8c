import type { TargetInfo } from '../model/system.js';
import type { Measurement } from '../analysis/measurement.js';
import { type DeviceCounters, readDeviceCounters } from '../os/linux/device.js';
import { readText } from '../os/linux/kernel-files.js';
import type { Host } from '../target/machine.js';

export type SystemCounters = Pick<Measurement, 'diskTraffic' | 'throttledNs' | 'hasIoAccounting'>;

/** Starts watching what else happens on the disks and to the cgroup. The function that it gives says what did. */
export function watchSystemCounters({ cgroup, system }: Host, targets: readonly TargetInfo[]): () => SystemCounters {
  const disks = new Set(targets.flatMap(({ device }) => device?.disk ?? []));
  const before = [...disks].map((disk) => [disk, readDeviceCounters(disk)] as const);
  const throttledNs = (): number => (system.container.cpus === null ? 0 : cgroup.throttledNs());
  const throttledBefore = throttledNs();
  return () => {
    const diskTraffic = new Map<string, DeviceCounters>();
    for (const [disk, first] of before) {
      const last = readDeviceCounters(disk);
      if (!first || !last) continue;
      diskTraffic.set(disk, {
        readBytes: last.readBytes - first.readBytes,
        writtenBytes: last.writtenBytes - first.writtenBytes,
      });
    }
    return {
      diskTraffic,
      throttledNs: throttledNs() - throttledBefore,
      hasIoAccounting: readText('/proc/self/io') !== null,
    };
  };
}
