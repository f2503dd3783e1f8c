// The character device has the guards of the block device. The kernel would let each of these writes through.
import { expect } from 'vitest';
import { program } from '../../../support/needs.ts';

const mkfs = (device) => `mkfs.ext4 -qF -O ^has_journal -E nodiscard ${device} 8M >&2`;
const characterOf = (device) => `$(echo ${device} | sed s/nvme/ng/)`;
const SPARE = characterOf('$RIG_SPARE');
const MOUNT = `${mkfs('$RIG_SPARE')}; mount -o ro $RIG_SPARE /mnt`;
const WIPE = 'dd if=/dev/zero of=$RIG_SPARE bs=1M count=9 oflag=direct status=none';
const UNMOUNT = `umount /mnt; ${WIPE}`;

/** `setUp` prints the path to give. `command` holds more options for iodyno-fio, which is tried only where it is set. */
const CASES = {
  'a filesystem, without destroyData': {
    setUp: `${mkfs('$RIG_SPARE')}; echo ${SPARE}`,
    tearDown: WIPE,
    destroyData: false,
    command: '',
    error: ['WOULD_DESTROY_DATA', /holds .*ext/],
  },
  'a mounted device, through a link': {
    setUp: `${MOUNT}; ln -sf ${SPARE} /tmp/link; echo /tmp/link`,
    tearDown: UNMOUNT,
    error: ['DEVICE_IN_USE', /is mounted on \/mnt/],
  },
  "a mounted device, through a copy of its node with another namespace's name": {
    setUp: `${MOUNT}; mkdir /dev/copy; cp -a ${SPARE} /dev/copy/\${RIG_NVME_CHAR##*/}; echo /dev/copy/*`,
    tearDown: `rm -r /dev/copy; ${UNMOUNT}`,
    error: ['DEVICE_IN_USE', /is mounted on \/mnt/],
  },
  'a mounted partition': {
    setUp: `echo , | sfdisk -q $RIG_SPARE; ${mkfs('${RIG_SPARE}p1')}; mount -o ro \${RIG_SPARE}p1 /mnt; echo ${SPARE}`,
    tearDown: `${UNMOUNT}; blockdev --rereadpt $RIG_SPARE`,
    needs: [program('sfdisk', 'fdisk')],
    error: ['DEVICE_IN_USE', /p1 is mounted/],
  },
  'a mounted namespace with two paths': {
    setUp: `${mkfs('$RIG_MULTIPATH')}; mount -o ro $RIG_MULTIPATH /mnt; echo ${characterOf('$RIG_MULTIPATH')}`,
    tearDown: 'umount /mnt',
    error: ['DEVICE_IN_USE', /is mounted on \/mnt/],
  },
  'a member of an array': {
    setUp: `modprobe raid0; mdadm -q --create /dev/md1 --run --force --level=0 -n 1 $RIG_SPARE; echo ${SPARE}`,
    tearDown: `mdadm -q --stop /dev/md1; ${WIPE}`,
    needs: [program('mdadm')],
    error: ['DEVICE_IN_USE', /held by md1/],
  },
  'swap, even with allow_mounted_write': {
    setUp: `mkswap -q $RIG_SPARE; swapon $RIG_SPARE; echo ${SPARE}`,
    tearDown: `swapoff $RIG_SPARE; ${WIPE}`,
    command: '--allow_mounted_write=1',
    error: ['DEVICE_IN_USE', /swap/],
  },
  'a read-only device': {
    setUp: `blockdev --setro $RIG_SPARE; echo ${SPARE}`,
    tearDown: 'blockdev --setrw $RIG_SPARE',
    error: ['PERMISSION_DENIED', /read-only/],
  },
  'a namespace whose block device has no node': {
    setUp: `mv $RIG_SPARE /dev/hidden; echo ${SPARE}`,
    tearDown: 'mv /dev/hidden $RIG_SPARE',
    error: ['TARGET_NOT_FOUND', /mknod \/dev\/nvme\d+n1 b 259 \d+/],
  },
  "a namespace whose block device's name is another device's": {
    setUp: `mv $RIG_SPARE /dev/hidden; cp -a $RIG_NVME $RIG_SPARE; echo ${SPARE}`,
    tearDown: 'mv /dev/hidden $RIG_SPARE',
    error: ['TARGET_NOT_FOUND', /cannot check/],
  },
};

function testRefused(vm, name, { error: [code, message], needs = [], ...rest }) {
  vm.it(
    `refuses ${name}`,
    async ({ iodyno, sh, failure, fio, defer, traced, input }) => {
      const { destroyData } = input;
      const device = sh(`set -e; ${input.setUp}`).trim();
      defer(input.tearDown);
      const args = ['--name=a', '--ioengine=io_uring_cmd', `--filename=${device}`, '--rw=write', '--size=4k'];
      const run = (engine, pattern) =>
        failure(
          iodyno.run({ target: { device, destroyData }, workload: { engine, pattern, blockSize: 4096, ios: 1 } }),
        );
      return traced(async () => ({
        errors: [
          await run('io_uring_cmd', 'write'),
          await run('io_uring_cmd', 'trim'),
          await run('sync', 'write'),
          await failure(iodyno.runFio({ args }, { destroyData })),
        ],
        command: input.command !== undefined && fio(`${args.join(' ')} ${input.command}`),
      }));
    },
    ({ result: { errors, command }, commands }) => {
      const error = { code, message: expect.stringMatching(message) };
      expect(errors).toMatchObject([error, error, error, error]);
      if (rest.command !== undefined) expect(command).toMatchObject({ code: 1, stderr: error.message });
      expect(commands.filter(({ op }) => op === 'write' || op === 'dsm')).toEqual([]);
    },
    { input: { destroyData: true, ...rest }, needs },
  );
}

export function testNamespaceGuards(vm) {
  for (const [name, one] of Object.entries(CASES)) testRefused(vm, name, one);

  vm.it(
    'holds the block device exclusively while it writes, and honours the claim of another',
    async ({ iodyno, fs, env, failure }) => {
      const claim = () => fs.openSync(env.RIG_NVME, fs.constants.O_RDONLY | fs.constants.O_EXCL);
      const tryClaim = () => {
        try {
          return fs.closeSync(claim()) ?? 'free';
        } catch (error) {
          return error.code;
        }
      };
      const target = { device: env.RIG_NVME_CHAR, destroyData: true };
      const workload = { engine: 'io_uring_cmd', pattern: 'randwrite', duration: '1s', rate: { iops: 20 } };
      let during;
      await iodyno.run({ target, workload, interval: '100ms', onProgress: () => (during ??= tryClaim()) });
      const after = tryClaim();
      const held = claim();
      const { code } = await failure(iodyno.run({ target, workload }));
      fs.closeSync(held);
      return { during, after, code };
    },
    (seen) => expect(seen).toEqual({ during: 'EBUSY', after: 'free', code: 'DEVICE_IN_USE' }),
  );

  vm.it(
    'takes the two nodes for one device, and neither for a file to log to',
    async ({ iodyno, env, failure }) => {
      const write = { pattern: 'write', blockSize: 4096, size: '64k', ios: 16 };
      const workloads = (verify) => [
        { ...write, verify, engine: 'io_uring_cmd', target: { device: env.RIG_NVME_CHAR, destroyData: true } },
        { ...write, engine: 'libaio', target: { device: env.RIG_NVME, destroyData: true } },
      ];
      const args = ['--name=a', '--ioengine=null', '--size=4k', `--write_iolog=${env.RIG_NVME_CHAR}`];
      return {
        ios: (await iodyno.run({ workload: workloads(false) })).write.ios,
        overlap: (await failure(iodyno.run({ workload: workloads(true) }))).message,
        log: (await failure(iodyno.runFio({ args }, { destroyData: true }))).message,
      };
    },
    (seen) =>
      expect(seen).toEqual({
        ios: 32,
        overlap: expect.stringContaining('would write over blocks'),
        log: expect.stringContaining('it is a block device'),
      }),
  );

  vm.it(
    "reads a mounted namespace, and a disk from open() takes either node's engines",
    async ({ iodyno, sh, env, defer, input }) => {
      sh(input.mount);
      defer(input.unmount);
      const disk = await iodyno.open({ target: env.RIG_SPARE.replace('nvme', 'ng') });
      const results = [];
      for (const engine of ['io_uring_cmd', 'auto'])
        results.push(await disk.run({ workload: { engine, pattern: 'randread', ios: 4 } }));
      await disk.close();
      return results.map(({ read, target, diagnostics }) => [
        read.ios,
        target.path.replace(/\d+n1/, ''),
        diagnostics.some(({ message }) => message.includes("For passthrough, use engine 'io_uring_cmd'")),
      ]);
    },
    (seen) =>
      expect(seen).toEqual([
        [4, '/dev/ng', false],
        [4, '/dev/nvme', true],
      ]),
    { input: { mount: MOUNT, unmount: UNMOUNT } },
  );
}
