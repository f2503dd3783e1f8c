import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { findDeviceUsers } from '../../../../src/os/linux/device-users.ts';
import { scratchDir } from '../../../support/files.ts';

it('a holder in sysfs (md, dm or LVM) counts as a user, on a partition too', () => {
  const disk = join(scratchDir(), 'sdx');
  mkdirSync(join(disk, 'holders/md0'), { recursive: true });
  mkdirSync(join(disk, 'sdx2/holders/dm-3/dm'), { recursive: true });
  writeFileSync(join(disk, 'sdx2/partition'), '2\n');
  writeFileSync(join(disk, 'sdx2/holders/dm-3/dm/name'), 'vg-root\n');
  expect(findDeviceUsers(disk, [])).toEqual([
    expect.stringContaining('sdx is held by md0'),
    expect.stringContaining('sdx2 is held by vg-root'),
  ]);
});
