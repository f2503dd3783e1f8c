import type { SystemCounters } from '../analysis/run-record.js';
import type { TargetInfo } from '../model/system.js';
import { type DeviceCounters, listPhysicalDisks, readDeviceCounters } from '../os/linux/disk-stat.js';
import { hasIoAccounting } from '../os/linux/processes.js';
import { hidesLocalDisks, isZfs, listLayers } from '../plan/stack.js';
import type { Host } from '../target/machine.js';

export const NO_COUNTERS: SystemCounters = {
  diskTraffic: new Map(),
  physicalDisks: null,
  elapsedNs: 0,
  throttledNs: 0,
  hasIoAccounting: false,
};

/** Reads the counters of the targets' devices and of the cgroup. Returns a function that gives the change since. */
export function watchSystemCounters({ cgroup, system }: Host, targets: readonly TargetInfo[]): () => SystemCounters {
  const layers = [...new Set(targets)].flatMap(listLayers);
  const physicalDisks =
    layers.some(hidesLocalDisks) && layers.some((layer) => isZfs(layer) || layer.kind === 'loop')
      ? listPhysicalDisks()
      : null;
  const names = new Set([...layers.map(({ name }) => name), ...(physicalDisks ?? [])]);
  const before = [...names].map((name) => [name, readDeviceCounters(name)] as const);
  const throttledNs = (): number => (system.container.cpus === null ? 0 : cgroup.throttledNs());
  const throttledBefore = throttledNs();
  const startMs = performance.now();
  return () => {
    const diskTraffic = new Map<string, DeviceCounters>();
    for (const [name, first] of before) {
      const last = first && readDeviceCounters(name);
      if (!first || !last) continue;
      diskTraffic.set(name, {
        readBytes: last.readBytes - first.readBytes,
        writtenBytes: last.writtenBytes - first.writtenBytes,
        reads: last.reads - first.reads,
        writes: last.writes - first.writes,
      });
    }
    return {
      diskTraffic,
      physicalDisks,
      elapsedNs: (performance.now() - startMs) * 1e6,
      throttledNs: throttledNs() - throttledBefore,
      hasIoAccounting: hasIoAccounting(),
    };
  };
}
