import { execFileSync } from 'node:child_process';
import { expect, it } from 'vitest';
import { info } from '../../../src/index.ts';
import { scratchDir } from '../../support/files.ts';
import { DISK, need, program } from '../../support/needs.ts';

it('info agrees with findmnt and lsblk', async (context) => {
  need(context, DISK, program('lsblk', 'util-linux'));
  const dir = scratchDir();
  const { filesystem, device } = await info(dir);
  const ask = (command, ...args) =>
    Object.values(JSON.parse(execFileSync(command, ['--json', ...args], { encoding: 'utf8' })))[0].at(-1);
  const mount = ask('findmnt', '--target', dir, '--output', 'TARGET,FSTYPE,OPTIONS,MAJ:MIN');
  expect(filesystem).toMatchObject({
    type: mount.fstype,
    mountPoint: mount.target,
    options: expect.arrayContaining(mount.options.split(',')),
  });
  const disk = ask('lsblk', '--nodeps', '--bytes', '--output', 'MAJ:MIN,SIZE,LOG-SEC,PHY-SEC', `/dev/${device.name}`);
  expect(disk).toEqual({
    'maj:min': mount['maj:min'],
    size: device.sizeBytes,
    'log-sec': device.logicalSectorBytes,
    'phy-sec': device.physicalSectorBytes,
  });
});
