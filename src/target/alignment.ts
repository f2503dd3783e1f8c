// What O_DIRECT needs on a target.
import type { FileFacts } from '../backend/operations.js';
import type { TargetInfo } from '../model/system.js';
import type { Mount } from '../os/linux/mounts.js';
import { readPageSize } from '../os/linux/system.js';

/** They need their block size, whatever the device's sector is, and buffer anything smaller. */
const NEEDS_WHOLE_BLOCKS = /^(btrfs|f2fs)$/;

/**
 * Only XFS can report a need of more than a page or a sector. From others that is a preference: OpenZFS reports its
 * record size, also through an overlay, and needs a page.
 */
const REPORTS_LARGE_NEEDS = /^xfs$/;

export function describeAlignment(
  facts: FileFacts,
  mount: Mount | undefined,
  sectorBytes: number | null | undefined,
): Pick<TargetInfo, 'directAlignment' | 'directReadAlignment' | 'atomicWriteUnit'> {
  if (facts.direct === false) return { directAlignment: null };
  const type = mount?.type ?? '';
  const sector = sectorBytes ?? 512;
  const most = !mount || REPORTS_LARGE_NEEDS.test(type) ? Infinity : Math.max(readPageSize(), sector);
  const least = NEEDS_WHOLE_BLOCKS.test(type) ? facts.filesystemBlock : 0;
  const needed = (reported: number): number => Math.max(least, Math.min(reported, most));
  // Kernels before 6.1, and some filesystems, report no alignment.
  const directAlignment = needed(facts.directAlignment || sector);
  const directReadAlignment = needed(facts.directReadAlignment || directAlignment);
  const { atomicWriteMin: minBytes = 0, atomicWriteMax: maxBytes = 0 } = facts;
  return {
    directAlignment,
    ...(directReadAlignment < directAlignment && { directReadAlignment }),
    ...(maxBytes > 0 && { atomicWriteUnit: { minBytes, maxBytes } }),
  };
}
