// Questions about a target's storage stack.
import type { StorageLayer, TargetInfo } from '../model/system.js';

const flatten = (layer: StorageLayer): StorageLayer[] => [layer, ...layer.below.flatMap(flatten)];

/** From the top down. */
export const listLayers = ({ stack }: Pick<TargetInfo, 'stack'>): StorageLayer[] => (stack ? flatten(stack) : []);

/** The lowest layers that hold the data itself, and not a cache of it. */
export function listBottomLayers(layer: StorageLayer): StorageLayer[] {
  const below = layer.below.filter(({ holdsCache }) => !holdsCache);
  return below.length > 0 ? below.flatMap(listBottomLayers) : [layer];
}

/** The memory that a cache on a device is kept in, if it is. */
export const findCacheMemory = ({ below }: StorageLayer): StorageLayer | undefined =>
  below
    .filter(({ holdsCache }) => holdsCache)
    .flatMap(listBottomLayers)
    .find(({ kind }) => kind === 'memory');

/** The top layer, and those below it for as long as each gets all of the I/O, unchanged in amount. */
export function listDirectPath(layer: StorageLayer): StorageLayer[] {
  const [only, second] = layer.below;
  const passesOn = only && !second && !layer.cache && layer.kind !== 'loop' && !layer.effect?.startsWith('checksums');
  return passesOn ? [layer, ...listDirectPath(only)] : [layer];
}

/**
 * A file with no name is gone after a crash, so ZFS and older btrfs skip the work of syncing it, and F2FS does far more.
 * An overlay that does not show its upper filesystem may be on any of them.
 */
export function syncsNeedName({ filesystem, stack }: TargetInfo): boolean {
  const type = filesystem?.type === 'overlay' ? stack?.below[0]?.name : filesystem?.type;
  return type === undefined ? filesystem !== null : /^(zfs|btrfs|f2fs|bcachefs)$/.test(type);
}

export const isZfs = ({ kind, name }: StorageLayer): boolean => kind === 'zvol' || name === 'zfs';

/** ZFS does not tell the kernel which disks a pool is on, and a path of another mount namespace cannot be followed. */
export const hidesLocalDisks = (layer: StorageLayer): boolean =>
  isZfs(layer) || (layer.below.length === 0 && (layer.kind === 'loop' || layer.name === 'overlay'));
