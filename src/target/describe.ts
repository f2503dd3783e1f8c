import { COPY_ON_WRITE_FILESYSTEMS } from '../plan/facts.js';
import type { TargetInfo } from '../model/system.js';
import type { FileFacts } from '../backend/operations.js';
import { describeDevice, deviceLayers, findDevice } from '../os/linux/device.js';
import { type Mount, findMount } from '../os/linux/mounts.js';
import { directAlignment } from './alignment.js';

const FILESYSTEM_LAYERS: readonly (readonly [RegExp, string])[] = [
  [COPY_ON_WRITE_FILESYSTEMS, 'copy-on-write'],
  [/^(overlay|aufs)$/, 'an overlay'],
  [/^(nfs4?|cifs|smb3|ceph|lustre|gpfs|beegfs|afs)$/, 'a network'],
  [/^(9p|virtiofs|vboxsf)$/, "the host's filesystem and its cache"],
  [/^fuse/, 'a filesystem in user space, which may have its own cache'],
  [/^ecryptfs$/, 'encryption'],
  [/^(squashfs|erofs)$/, 'compression'],
];

function filesystemLayers(facts: FileFacts, mount: Mount | undefined): string[] {
  const layers = FILESYSTEM_LAYERS.filter(([type]) => type.test(mount?.type ?? '')).map(
    ([, what]) => `${what} (${mount?.type})`,
  );
  if (facts.compressed || mount?.options.some((option) => /^compress(?!.*=no)/.test(option)))
    layers.push('compression');
  if (facts.encrypted) layers.push('encryption');
  return layers;
}

/** `facts` are the target's own, or its directory's if the file does not exist yet. */
export function describeTarget(
  kind: TargetInfo['kind'],
  path: string,
  facts: FileFacts,
  mounts: readonly Mount[],
): TargetInfo {
  const mount = facts.kind === 'device' ? undefined : findMount(facts, mounts);
  const sysfs = findDevice(facts.device, mount);
  const device = sysfs && describeDevice(sysfs);
  return {
    kind,
    path,
    sizeBytes: facts.kind === 'dir' ? null : facts.size,
    directAlignment: directAlignment(facts, mount, device?.logicalSectorBytes),
    filesystem: mount
      ? {
          type: mount.type,
          mountPoint: mount.point,
          source: mount.source,
          options: mount.options,
          capacityBytes: facts.capacity,
          freeBytes: facts.free,
        }
      : null,
    device,
    layers: [...filesystemLayers(facts, mount), ...(sysfs ? deviceLayers(sysfs.disk) : [])],
  };
}
