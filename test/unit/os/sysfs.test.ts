// Links that neither a test machine nor QEMU has, laid out as the kernel documents them.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { describeDevice } from '../../../src/os/linux/device.ts';
import { scratchDir } from '../../support/files.ts';

function tree(files) {
  const root = scratchDir();
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), `${String(text)}\n`);
  }
  return root;
}

it('a partition of an NVMe drive is described by its disk and its PCIe link', () => {
  const disk = 'bridge/card/nvme/nvme0/nvme0n1';
  const root = tree({
    'bridge/current_link_speed': '32.0 GT/s PCIe',
    'bridge/card/current_link_speed': '16.0 GT/s PCIe',
    'bridge/card/current_link_width': 4,
    [`${disk}/device/model`]: 'Fast Drive 2TB      ',
    [`${disk}/queue/scheduler`]: '[none] mq-deadline',
    [`${disk}/queue/write_cache`]: 'write back',
    [`${disk}/queue/nr_requests`]: 1023,
    [`${disk}/nvme0n1p2/size`]: 2048,
  });
  expect(describeDevice({ own: join(root, disk, 'nvme0n1p2'), disk: join(root, disk) })).toMatchObject({
    name: 'nvme0n1p2',
    disk: 'nvme0n1',
    model: 'Fast Drive 2TB',
    sizeBytes: 2 ** 20,
    scheduler: 'none',
    writeCache: 'write back',
    queueSize: 1023,
    rotational: null,
    link: { kind: 'pcie', speed: '16.0 GT/s PCIe', lanes: 4 },
  });
});

it.for([
  [
    'card/ata3/host2/block/sda',
    { 'card/ata3/link3/ata_link/link3/sata_spd': '3.0 Gbps' },
    { kind: 'sata', speed: '3.0 Gbps' },
  ],
  [
    'card/usb2/2-1/host0/block/sda',
    { 'card/usb2/2-1/idVendor': '0', 'card/usb2/2-1/speed': 5000 },
    { kind: 'usb', speed: '5000 Mbps' },
  ],
])("the link of %s is its own, not its controller's", ([path, files, link]) => {
  const disk = join(tree({ 'card/current_link_speed': '8.0 GT/s PCIe', ...files }), path);
  expect(describeDevice({ own: disk, disk }).link).toMatchObject(link);
});
