import type { EngineName } from '../model/options.js';
import type { Explanation } from '../model/remedy.js';
import type { SystemInfo, TargetInfo } from '../model/system.js';

/** What planning needs to know about a target. Finding it out changes nothing. */
export interface TargetFacts {
  /** Equal for two names of one thing. */
  key: string;
  role: 'scratch' | 'kept' | 'file' | 'device';
  info: TargetInfo;
  /** The folder for scratch, else the file or device. */
  path: string;
  /** The bytes that are there already; null if the file is yet to be made. `isShaped` is from kept scratch's mark. */
  existing: { size: number; holes: number; unwritten: number; shared: number; isShaped?: boolean } | null;
  /** Null for a device, or a filesystem that does not say. */
  space: { key: string; freeBytes: number; capacityBytes: number } | null;
}

/** What planning needs to know about the machine. */
export interface Machine {
  system: SystemInfo;
  allowedCpus: number[] | null;
  /** Why the addon did not load. Null if it did. */
  missingAddon: Explanation | null;
  /** Why an engine is unavailable, and the remedy. */
  unavailable: Partial<Record<EngineName, Explanation>>;
}

const MEMORY_FILESYSTEMS = new Set(['tmpfs', 'ramfs', 'devtmpfs', 'rootfs', 'hugetlbfs']);

export function isInMemory({ filesystem, device }: TargetInfo): boolean {
  return MEMORY_FILESYSTEMS.has(filesystem?.type ?? '') || /^z?ram\d/.test(device?.disk ?? '');
}

export const NO_TARGET: TargetInfo = {
  kind: 'none',
  path: null,
  sizeBytes: null,
  directAlignment: null,
  filesystem: null,
  device: null,
  layers: [],
};
