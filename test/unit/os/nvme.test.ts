// Layouts of sysfs that QEMU's drives do not give.
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { describeNamespace, findBlockNode, findCharacterNode } from '../../../src/os/linux/nvme.ts';
import { readPageSize } from '../../../src/os/linux/system.ts';
import { scratchDir } from '../../support/files.ts';

/** Each device's directory, with its kind and number. `files` are more files, by their paths. */
function sysfs(devices, files = {}) {
  const root = scratchDir();
  const write = (path, text) => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), `${String(text)}\n`);
  };
  for (const [directory, link] of Object.entries<string>(devices)) {
    write(`${directory}/dev`, link.split('/')[1]);
    mkdirSync(dirname(join(root, 'dev', link)), { recursive: true });
    symlinkSync(join(root, directory), join(root, 'dev', link));
  }
  for (const [path, text] of Object.entries(files)) write(path, text);
  return root;
}

it("the nodes of a namespace are paired by their controller, though the block device has the subsystem's number", () => {
  const root = sysfs({
    'a/nvme0/ng0n1': 'char/240:0',
    'a/nvme0/nvme1n1': 'block/259:0',
    'a/nvme0/ng0n11': 'char/240:1',
    'a/nvme0/nvme1n11': 'block/259:1',
    'b/nvme1/ng1n1': 'char/240:2',
    'b/nvme1/nvme0n1': 'block/259:2',
  });
  expect(['240:0', '240:1', '240:2'].map((number) => findBlockNode(number, root))).toEqual([
    { path: '/dev/nvme1n1', number: '259:0' },
    { path: '/dev/nvme1n11', number: '259:1' },
    { path: '/dev/nvme0n1', number: '259:2' },
  ]);
  expect(findCharacterNode('259:2', root)).toEqual({ path: '/dev/ng1n1', number: '240:2' });
});

it('a controller, a partition, and a namespace with a hidden block device have no other node', () => {
  const root = sysfs(
    {
      nvme0: 'char/241:0',
      'nvme0/ng0n1': 'char/240:0',
      'nvme0/nvme0n1': 'block/259:0',
      'nvme0/nvme0n1/nvme0n1p1': 'block/259:1',
      'nvme0/ng0n2': 'char/240:1',
    },
    { 'nvme0/nvme0n2/hidden': 1 },
  );
  expect(['241:0', '240:1', '1:3'].map((number) => findBlockNode(number, root))).toEqual([null, null, null]);
  expect(findCharacterNode('259:1', root)).toBeNull();
});

it.for([
  ['the controller', 128, 1000, 128 * 1024],
  ['the segments', 1 << 20, 33, 33 * readPageSize()],
  ["a command's count of sectors", 1 << 20, 65_535, 65_536 * 512],
])('a transfer is limited by %s', ([, kb, segments, maxTransferBytes]) => {
  const root = sysfs(
    { disk: 'block/259:0' },
    { 'disk/queue/max_hw_sectors_kb': kb, 'disk/queue/max_segments': segments },
  );
  expect(describeNamespace('259:0', root)).toMatchObject({ maxTransferBytes, hasMetadata: false });
});
