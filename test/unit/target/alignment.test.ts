import { expect, it } from 'vitest';
import { readPageSize } from '../../../src/os/linux/system.ts';
import { describeAlignment } from '../../../src/target/alignment.ts';

const PAGE = readPageSize();

it.for([
  ['OpenZFS 2.3.2, which reports its record size', 'zfs', 131_072, 131_072, null, PAGE],
  ['an overlay on it', 'overlay', 131_072, 131_072, null, PAGE],
  ['an older OpenZFS, which reports nothing', 'zfs', 0, 131_072, null, 512],
  ['a shared file on XFS with 128 KiB allocation units', 'xfs', 131_072, 4096, 512, 131_072],
  ['f2fs before Linux 6.1', 'f2fs', 0, 4096, 512, 4096],
  ['ext4 before Linux 6.1', 'ext4', 0, 4096, 512, 512],
  ['ext4 on 4 KiB sectors before Linux 6.1', 'ext4', 0, 4096, 4096, 4096],
])('the alignment from stand-in facts of %s', ([, type, directAlignment, filesystemBlock, sector, needed]) => {
  const facts = { direct: true, directAlignment, directReadAlignment: 0, filesystemBlock };
  expect(describeAlignment(facts, { type }, sector)).toEqual({ directAlignment: needed });
});
