import { describe, expect } from 'vitest';
import { program } from '../../../support/needs.ts';

/**
 * Runs the shell commands `setUp`, which print a device's path, and tries to write that device in each face. The
 * iodyno-fio command is slow to start, so it is tried only on the kernel `refusal.commandOn`.
 */
export function testRefusal(vm, name, { needs = [], ...options }, refusal) {
  const triesCommand = refusal.commandOn === vm.kernel;
  vm.it(
    name,
    async ({ iodyno, fs, sh, failure, fio, defer, counted, input }) => {
      const { destroyData } = input;
      const device = sh(`set -e; ${input.setUp}`).trim();
      if (input.tearDown) defer(input.tearDown);
      const readStart = () => {
        const [file, bytes] = [fs.openSync(device, 'r'), Buffer.alloc(1 << 20)];
        fs.readSync(file, bytes);
        fs.closeSync(file);
        return bytes;
      };
      const before = readStart();
      const args = ['--name=a', `--filename=${device}`, '--rw=write', '--size=1m'];
      const workload = { pattern: 'write', size: '1m', ios: 1 };
      const { result, kernel } = await counted(device, async () => ({
        run: await failure(iodyno.run({ target: { device, destroyData }, workload })),
        runFio: await failure(iodyno.runFio({ args }, { destroyData })),
        command: input.triesCommand && fio(args.join(' ')),
      }));
      return { ...result, isUnchanged: readStart().equals(before), writtenBytes: kernel.write.bytes };
    },
    ({ run, runFio, command, isUnchanged, writtenBytes }) => {
      const error = { code: refusal.code, message: expect.stringMatching(refusal.message) };
      expect({ run, runFio }).toMatchObject({ run: error, runFio: error });
      if (triesCommand) expect(command).toMatchObject({ code: 1, stderr: error.message });
      expect({ isUnchanged, writtenBytes }).toEqual({ isUnchanged: true, writtenBytes: 0 });
    },
    { input: { ...options, triesCommand }, needs },
  );
}

export const inUse = (message, commandOn?) => ({ code: 'DEVICE_IN_USE', message, commandOn });
const holds = (message, commandOn?) => ({ code: 'WOULD_DESTROY_DATA', message, commandOn });

/** For each stack: its device, its member, the name of the member's holder, and where the command is tried. */
const STACKS = {
  md: ['$RIG_MD', '$RIG_MD_MEMBER2', 'md0', '5.10'],
  'dm-linear': ['$RIG_LINEAR', '$RIG_LINEAR_MEMBER', 'linear', '6.1'],
  'dm-crypt': ['$RIG_CRYPT', '$RIG_CRYPT_MEMBER', 'crypt', '6.12'],
  LVM: ['$RIG_LVM', '$RIG_LVM_MEMBER', 'rig-volume', '6.12'],
};

const mkfs = (device) => `mkfs.ext4 -qF -O ^has_journal -E nodiscard ${device} 8M >&2`;

/** md writes its members' superblocks a moment after the last write, which would count as the run's. */
const WAIT_FOR_MD = 'until grep -q clean /sys/block/md0/md/array_state; do sleep 0.1; done; sleep 0.1';

export function testGuards(vm) {
  describe.for(Object.entries(STACKS))('%s', ([stack, [device, member, holder, commandOn]]) => {
    const mounted = { tearDown: 'umount /mnt', destroyData: true };
    const mount = `${mkfs(device)}; mount -o ro ${device} /mnt${stack === 'md' ? `; ${WAIT_FOR_MD}` : ''}`;
    testRefusal(
      vm,
      'a member is refused even with destroyData, and its holder is named',
      { setUp: `echo ${member}`, destroyData: true },
      inUse(`is held by ${holder}`, commandOn),
    );
    testRefusal(
      vm,
      'so is a member under a mounted filesystem',
      { setUp: `${mount}; echo ${member}`, ...mounted },
      inUse(`is held by ${holder}`),
    );
    testRefusal(
      vm,
      'so is the device, when it is mounted',
      { setUp: `${mount}; echo ${device}`, ...mounted },
      inUse('is mounted on /mnt', stack === 'LVM' && '5.10'),
    );
    testRefusal(
      vm,
      'the device, with a filesystem that is not mounted, is refused without destroyData',
      { setUp: `${mkfs(device)}; echo ${device}`, destroyData: false },
      holds('ext4', stack === 'dm-crypt' && '6.1'),
    );
    vm.it(
      'a member can be read, and the device can be written with destroyData',
      async ({ iodyno, sh, input }) => {
        const [top, bottom] = sh(`echo ${input}`).trim().split(' ');
        const workload = { size: '1m', blockSize: '64k', bytes: '100%' };
        const { read } = await iodyno.run({ target: bottom, workload: { ...workload, pattern: 'read' } });
        const { workloads } = await iodyno.run({
          target: { device: top, destroyData: true },
          workload: { ...workload, pattern: 'write', verify: true },
        });
        return { readIos: read.ios, ...workloads[0].verify };
      },
      (seen) => expect(seen).toMatchObject({ readIos: 16, blocks: 16, badBlockCount: 0 }),
      { input: `${device} ${member}` },
    );
  });

  testRefusal(
    vm,
    'a disk is refused when dm holds one of its partitions',
    {
      setUp: `echo , | sfdisk -q $RIG_NVME; dmsetup create part --table "0 8 linear \${RIG_NVME}p1 0"; echo $RIG_NVME`,
      tearDown: 'dmsetup remove part; wipefs -qa $RIG_NVME',
      destroyData: true,
      needs: [program('sfdisk', 'fdisk')],
    },
    inUse('p1 is held by part'),
  );
  testRefusal(
    vm,
    'a namespace with two paths is refused when it is mounted',
    {
      setUp: `${mkfs('$RIG_MULTIPATH')}; mount -o ro $RIG_MULTIPATH /mnt; echo $RIG_MULTIPATH`,
      tearDown: 'umount /mnt',
      destroyData: true,
    },
    inUse('is mounted on /mnt'),
  );
  testRefusal(
    vm,
    'a member of a stopped array is refused without destroyData',
    {
      setUp: 'mdadm -q --stop $RIG_MD; echo $RIG_MD_MEMBER',
      tearDown: 'mdadm -q --assemble $RIG_MD $RIG_MD_MEMBER $RIG_MD_MEMBER2',
      destroyData: false,
    },
    holds(/RAID/i, '6.12'),
  );
  // These keep the superblock at the end, so the start of a member is blank.
  for (const [metadata, hidesBlkid, commandOn] of [
    ['1.0', false],
    ['1.0', true, '6.1'],
    ['0.90', false],
    ['0.90', true, '6.12'],
  ])
    testRefusal(
      vm,
      `so is one with metadata ${metadata}, ${hidesBlkid ? 'without' : 'with'} blkid`,
      {
        setUp: `mdadm -q --create /dev/md1 --run --force --level=1 -n 1 --metadata=${metadata} $RIG_SPARE
          mdadm -q --stop /dev/md1; ${hidesBlkid ? 'mount --bind /dev/null /sbin/blkid;' : ''} echo $RIG_SPARE`,
        tearDown: `mdadm --zero-superblock $RIG_SPARE ${hidesBlkid ? '&& umount /sbin/blkid' : ''}`,
        destroyData: false,
      },
      holds(hidesBlkid ? /md RAID array(?!.*blkid: TYPE)/ : /md RAID array.*linux_raid_member/, commandOn),
    );
  testRefusal(
    vm,
    'a physical volume with no active logical volume is refused without destroyData',
    {
      setUp: 'lvm vgchange -qq -an rig; echo $RIG_LVM_MEMBER',
      tearDown: 'lvm vgchange -qq -ay rig',
      destroyData: false,
    },
    holds('LVM', '6.1'),
  );
}
