import type { EngineName } from './options.js';

/** A block device, as sysfs describes it. A value that sysfs lacks is null. */
export interface DeviceInfo {
  name: string;
  /** The whole disk, if this is a partition; else the same as `name`. */
  disk: string;
  model: string | null;
  sizeBytes: number | null;
  rotational: boolean | null;
  scheduler: string | null;
  logicalSectorBytes: number | null;
  physicalSectorBytes: number | null;
  /** `'write back'` is a volatile cache; `'write through'` is none, or one that survives power loss. */
  writeCache: string | null;
  queueSize: number | null;
  supportsTrim: boolean | null;
  link: { kind: 'pcie' | 'sata' | 'usb'; speed: string; lanes: number | null } | null;
}

export interface FilesystemInfo {
  type: string;
  mountPoint: string;
  source: string;
  options: string[];
  capacityBytes: number;
  freeBytes: number;
}

export interface TargetInfo {
  /** `'dir'` is a scratch file in a directory; `'none'` is for the null engine. */
  kind: 'dir' | 'file' | 'device' | 'none';
  path: string | null;
  sizeBytes: number | null;
  /** The alignment of offsets and sizes that O_DIRECT needs; null if the target does not support O_DIRECT. */
  directAlignment: number | null;
  filesystem: FilesystemInfo | null;
  device: DeviceInfo | null;
  /** What lies between a file and the disk: compression, an overlay, a network. */
  layers: string[];
}

export interface EngineStatus {
  name: EngineName;
  available: boolean;
  /** Why the engine is unavailable, and what would enable it. */
  reason: string | null;
}

export interface SystemInfo {
  iodyno: string;
  node: string;
  platform: string;
  arch: string;
  kernel: string;
  hostname: string;
  cpu: { model: string | null; count: number; governor: string | null };
  memory: { totalBytes: number; availableBytes: number };
  /** The cgroup's limits; null or empty where there is none. */
  container: { memoryBytes: number | null; cpus: number | null; io: string[] };
  /** Null where there is no limit. */
  limits: {
    lockedMemoryBytes: number | null;
    openFiles: number | null;
    aioMax: number | null;
    aioInUse: number | null;
  };
  engines: EngineStatus[];
  /** How this build reaches io_uring; null without the native addon. */
  ringBackend: 'liburing' | 'kernel' | null;
  /** The target's filesystem and device, if there is a target. */
  filesystem: FilesystemInfo | null;
  device: DeviceInfo | null;
}
