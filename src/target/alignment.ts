import type { FileFacts } from '../backend/operations.js';
import type { Mount } from '../os/linux/mounts.js';

// Kernels before 6.1, and some filesystems, report no alignment. btrfs silently buffers I/O smaller than its block.
export function directAlignment(
  facts: FileFacts,
  mount: Mount | undefined,
  sector: number | null | undefined,
): number | null {
  if (facts.direct === false) return null;
  const btrfsBlock = mount?.type === 'btrfs' ? facts.filesystemBlock : 0;
  return Math.max(facts.directAlignment || (sector ?? 512), btrfsBlock);
}
