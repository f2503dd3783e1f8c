import type { EngineName } from '../model/options.js';
import type { Explanation } from '../model/remedy.js';
import type { SystemInfo, TargetInfo } from '../model/system.js';
import { listBottomLayers } from './stack.js';

/** What planning needs to know about a target. Finding it out changes nothing. */
export interface TargetFacts {
  /** Equal for two paths to the same thing. */
  key: string;
  /** `scratch` is an unnamed file in a directory, and `kept` is scratch with a name. `device` is a block device. */
  role: 'scratch' | 'kept' | 'file' | 'device' | 'directory' | 'character' | 'other';
  /** Jobs open it by its path. Otherwise it is held by a descriptor from the first look-up on. */
  opensByPath?: true;
  /** With `opensByPath`, this describes the first path that was found on the same filesystem. */
  info: TargetInfo;
  /** The directory for scratch, otherwise the file or device. */
  path: string;
  /** Null if it does not exist yet. `isShaped` is from kept scratch's trailer. */
  existing: { size: number; holes: number; unwritten: number; shared: number; isShaped?: boolean } | null;
  /** A disk's files, which are open and laid out, and which all workloads share. `size` is that of each. */
  open?: { count: number; size: number };
  /** Null for a device, and where the free space is unknown. */
  space: { key: string; freeBytes: number; capacityBytes: number } | null;
}

/** What planning needs to know about the machine. */
export interface Machine {
  system: SystemInfo;
  allowedCpus: number[] | null;
  /** The size of a memory page. */
  pageBytes: number;
  /** Why the addon did not load. Null if it did. */
  missingAddon: Explanation | null;
  /** Why an engine is unavailable, and the remedy. */
  unavailable: Partial<Record<EngineName, Explanation>>;
}

const MEMORY_FILESYSTEMS = new Set(['tmpfs', 'ramfs', 'devtmpfs', 'rootfs', 'hugetlbfs']);

const LOCAL_FILESYSTEMS =
  /^(ext[234]|xfs|btrfs|zfs|f2fs|bcachefs|jfs|nilfs2|v?fat|exfat|ntfs3?|fuseblk|overlay|tmpfs|ramfs|rootfs)$/;

export const isMemoryFilesystem = (type: string = ''): boolean => MEMORY_FILESYSTEMS.has(type);

/** No other machine can have it mounted. False for a type that we do not know. */
export const isLocalFilesystem = (type: string = ''): boolean => LOCAL_FILESYSTEMS.test(type);

/** The name of the memory that holds some or all of the target, at any depth of its stack. */
export function findMemory({ filesystem, device, stack }: TargetInfo): string | undefined {
  if (stack) return listBottomLayers(stack).find(({ kind }) => kind === 'memory')?.name;
  // A stored result may have no stack.
  if (isMemoryFilesystem(filesystem?.type)) return filesystem!.type;
  return /^z?ram\d/.test(device?.disk ?? '') ? device!.disk : undefined;
}

export const isInMemory = (target: TargetInfo): boolean => findMemory(target) !== undefined;

export const COPY_ON_WRITE_FILESYSTEMS = /^(btrfs|zfs|bcachefs)$/;

export const NO_TARGET: TargetInfo = {
  kind: 'none',
  path: null,
  sizeBytes: null,
  directAlignment: null,
  filesystem: null,
  device: null,
  layers: [],
};

/** A file or a device that the user named, as opposed to scratch. */
export const isUserData = (target: TargetFacts | null | undefined): boolean =>
  target?.role === 'file' || target?.role === 'device';
