/** Enough of a device's start to hold every signature below. */
export const SIGNATURE_BYTES = 256 * 1024;

// Offsets, and magic bytes as Latin-1. The first match wins, so the boot signature that several share comes last.
const SIGNATURES: readonly (readonly [what: string, magic: string, ...offsets: number[]])[] = [
  ['a LUKS encrypted volume', 'LUKS\xba\xbe', 0],
  ['an LVM physical volume', 'LABELONE', 0, 512, 1024, 1536],
  ['a member of an md RAID array', '\xfc\x4e\x2b\xa9', 0, 4096],
  ['a bcache or bcachefs volume', '\xc6\x85\x73\xf6', 4120],
  ['a Ceph BlueStore volume', 'bluestore block device', 0],
  ['a GPT partition table', 'EFI PART', 512, 4096],
  ['an XFS filesystem', 'XFSB', 0],
  ['a btrfs filesystem', '_BHRfS_M', 65_600],
  ['an F2FS filesystem', '\x10\x20\xf5\xf2', 1024],
  ['a member of a ZFS pool', '\x0c\xb1\xba\x00\x00\x00\x00\x00', 131_072, 135_168],
  ['an NTFS filesystem', 'NTFS    ', 3],
  ['an exFAT filesystem', 'EXFAT   ', 3],
  ['a FAT filesystem', 'FAT1', 54],
  ['a FAT filesystem', 'FAT32', 82],
  ['an ISO 9660 filesystem', 'CD001', 32_769],
  ['a SquashFS filesystem', 'hsqs', 0],
  ['a swap area', 'SWAPSPACE2', 4086, 16_374, 65_526],
  ['an ext4 (or ext2 or ext3) filesystem', '\x53\xef', 1080],
  ['an MBR (DOS) partition table', '\x55\xaa', 510],
];

/** Names the format whose signature is in a device's first bytes. Null if there is no known signature. */
export function findSignature(start: Uint8Array): string | null {
  const text = Buffer.from(start).toString('latin1');
  const match = SIGNATURES.find(([, magic, ...offsets]) => offsets.some((offset) => text.startsWith(magic, offset)));
  return match?.[0] ?? null;
}

/** Like `findSignature`, but also describes a device that has no known signature. */
export function identifyContents(start: Uint8Array): string {
  const isBlank = start.every((byte) => byte === 0);
  return (
    findSignature(start) ??
    `no filesystem or partition table that iodyno knows, and starts with ${isBlank ? 'zeros' : 'data'}`
  );
}
