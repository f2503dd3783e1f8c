import { expect } from 'vitest';
import { program } from '../../../support/needs.ts';
import { OF_EMULATION } from './diagnostics.ts';

/** Also, a short run has few I/Os, and an I/O may end before the slow call that submits it returns. */
const OF_SLOWNESS = [...OF_EMULATION, 'TOO_FEW_SAMPLES', 'DEPTH_NOT_REACHED'];

/**
 * Runs the suite, scaled down, on the directory or device that the shell commands `setUp` print. If the target has a
 * `disk` (a variable of the rig, or /tmp), the suite may not report more bytes than the kernel counted there.
 */
export function testQuick(vm, name, { setUp, tearDown = null, disk = null, warnings = [], needs = [] }) {
  vm.it(
    `on ${name}`,
    async ({ iodyno, fs, sh, env, defer, counted, input }) => {
      const path = sh(`set -e; ${input.setUp}`).trim();
      if (input.tearDown) defer(input.tearDown);
      const isDevice = fs.statSync(path).isBlockDevice();
      const list = () => (isDevice ? [] : fs.readdirSync(path));
      const before = list();
      const target = isDevice ? { device: path, destroyData: true } : path;
      const { result, kernel } = await counted(env[input.disk] ?? '/tmp', () =>
        iodyno.suite('quick', { target, size: '8m', duration: '100ms' }),
      );
      const runs = result.tests.flatMap(({ results }) => results);
      const bytesOf = (op) => runs.reduce((sum, run) => sum + (run[op]?.bytes ?? 0), 0);
      return {
        tests: result.tests.map(({ status, error }) => error ?? status),
        diagnostics: runs.flatMap(({ diagnostics }) => diagnostics).filter(({ severity }) => severity === 'warning'),
        bytes: { read: bytesOf('read'), write: bytesOf('write') },
        kernel,
        left: list().filter((entry) => !before.includes(entry)),
      };
    },
    ({ tests, diagnostics, bytes, kernel, left }) => {
      expect({ tests, left }).toEqual({ tests: Array(6).fill('complete'), left: [] });
      const unexplained = diagnostics.filter(({ code }) => !OF_SLOWNESS.includes(code));
      expect(new Set(unexplained.map(({ code }) => code)), JSON.stringify(unexplained)).toEqual(new Set(warnings));
      for (const op of ['read', 'write']) {
        expect(bytes[op]).toBeGreaterThan(0);
        if (disk) expect(bytes[op]).toBeLessThanOrEqual(kernel[op].bytes);
      }
    },
    { input: { setUp, tearDown, disk }, needs },
  );
}

const onFilesystem = (type, flags, device, debianPackage) => ({
  setUp: `mkfs.${type} -q ${flags} $${device} >&2; mount $${device} /mnt; echo /mnt`,
  tearDown: `umount /mnt; wipefs -qa $${device}`,
  disk: device,
  needs: [program(`mkfs.${type}`, debianPackage)],
});

export function testQuickSuite(vm) {
  testQuick(vm, 'ext4', { setUp: 'mktemp -d', disk: '/tmp' });
  testQuick(vm, 'XFS on LVM', onFilesystem('xfs', '-fK', 'RIG_LVM', 'xfsprogs'));
  testQuick(vm, 'btrfs on 4096-byte sectors', onFilesystem('btrfs', '-fK', 'RIG_NVME4K', 'btrfs-progs'));
  testQuick(vm, 'an md array', { setUp: 'echo $RIG_MD', disk: 'RIG_MD' });
  testQuick(vm, 'dm-crypt', { setUp: 'echo $RIG_CRYPT', disk: 'RIG_CRYPT_MEMBER' });
  testQuick(vm, 'NVMe with two paths', { setUp: 'echo $RIG_MULTIPATH' });
  for (const share of ['NFS', 'SMB', '9P'])
    testQuick(vm, share, { setUp: `echo $RIG_${share}`, warnings: ['CACHE_NOT_RULED_OUT'] });
}
