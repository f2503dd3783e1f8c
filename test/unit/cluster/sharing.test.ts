// Which hosts are taken to see the same storage. Hosts on this machine share its kernel, so the plans are synthetic.
import { expect, it } from 'vitest';
import { requireSharedSpace, sliceSharedFiles } from '../../../src/cluster/sharing.ts';
import { MiB } from '../../support/files.ts';

/** A host for each filesystem, with a kernel of its own, about to write 600 MiB where 1,000 are free. */
function plansOn(role, filesystems) {
  const plans = filesystems.map((filesystem, i) => {
    const [type, source = '/dev/sda1'] = filesystem.split(' ');
    const space = { key: '8:1', freeBytes: 1000 * MiB, capacityBytes: 1000 * MiB };
    const target = {
      role,
      path: '/mnt/data',
      key: '8:1/data',
      existing: null,
      space,
      info: { filesystem: { type, source } },
    };
    const files = [{ target, action: 'create', size: 600 * MiB, newBytes: 600 * MiB }];
    return [i, { bootId: `boot${i}`, machine: { system: { container: {} } }, schedule: { files } }];
  });
  return new Map(plans);
}

it.for([
  [
    ['nfs4', 'nfs4'],
    [0, 1],
  ],
  [
    ['lustre', 'lustre', 'lustre'],
    [0, 1, 2],
  ],
  // The first one serves it to the second.
  [
    ['xfs', 'nfs4'],
    [0, 1],
  ],
  [['ext4', 'ext4'], []],
])('a named file on %j is divided into the slices %j', ([filesystems, indexes]) => {
  const { slices, layoutHosts } = sliceSharedFiles(plansOn('file', filesystems));
  expect([...slices.values()].flat()).toEqual(
    indexes.map((index) => ({ path: '/mnt/data', index, count: indexes.length })),
  );
  expect([...layoutHosts]).toEqual(indexes.slice(0, 1));
});

it('scratch that fits for each host has to fit for all that mount one export', () => {
  const on =
    (...filesystems) =>
    () =>
      requireSharedSpace(plansOn('scratch', filesystems));
  expect(on('nfs4 server:/a', 'nfs4 server:/a')).toThrow(expect.objectContaining({ code: 'NOT_ENOUGH_SPACE' }));
  expect(on('nfs4 server:/a', 'nfs4 server:/b')).not.toThrow();
  expect(on('ext4', 'ext4')).not.toThrow();
});
