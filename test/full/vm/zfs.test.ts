// OpenZFS, built from Debian's zfs-dkms. stack.test.ts has the tests of its ARC.
import { describe, expect } from 'vitest';
import { createVm } from '../../support/vm.ts';
import { inUse, testRefusal } from './cases/guards.ts';
import { testQuick } from './cases/quick.ts';

const vm = createVm({ kernel: '6.1', devices: ['zfs'], flags: ['--cpus', '1'] });

describe.for(['io_uring', 'libaio', 'posixaio', 'sync'])('%s', (engine) => {
  vm.it(
    'verifies what it wrote to a dataset and to a volume',
    async ({ iodyno, env, input }) => {
      const workload = { engine: input, pattern: 'randwrite', size: '256k', ios: 64, verify: true };
      const readBack = async (target) => (await iodyno.run({ target, workload })).workloads[0].verify;
      return [await readBack(env.RIG_ZFS), await readBack({ device: env.RIG_ZVOL, destroyData: true })];
    },
    (readBacks) => {
      const sound = { complete: true, blocks: 64, badBlockCount: 0 };
      expect(readBacks).toMatchObject([sound, sound]);
    },
    { input: engine },
  );
});

testRefusal(
  vm,
  "a pool's disk is refused even with destroyData",
  { setUp: 'zpool sync; echo $RIG_ZFS_MEMBER', destroyData: true },
  inUse('held by the kernel'),
);
testRefusal(
  vm,
  'so is a volume that is mounted',
  {
    setUp: 'mkfs.ext4 -qF $RIG_ZVOL 8M >&2; mount -o ro $RIG_ZVOL /mnt; echo $RIG_ZVOL',
    tearDown: 'umount /mnt',
    destroyData: true,
  },
  inUse('is mounted on /mnt'),
);

describe('the quick suite', () => {
  // The ARC answers every read and takes every write.
  const warnings = ['READS_NOT_FROM_DEVICE', 'WRITES_NOT_DURABLE'];
  testQuick(vm, 'a dataset', { setUp: 'echo $RIG_ZFS', warnings });
});
