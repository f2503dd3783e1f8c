import type { SystemCounters } from '../analysis/run-record.js';
import type { TargetInfo } from '../model/system.js';
import { type DeviceCounters, readDeviceCounters } from '../os/linux/device.js';
import { hasIoAccounting } from '../os/linux/processes.js';
import type { Host } from '../target/machine.js';

export const NO_COUNTERS: SystemCounters = { diskTraffic: new Map(), throttledNs: 0, hasIoAccounting: false };

/** Reads the counters of the targets' disks and of the cgroup. Returns a function that gives the change since. */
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
    return { diskTraffic, throttledNs: throttledNs() - throttledBefore, hasIoAccounting: hasIoAccounting() };
  };
}
