import { describe, expect } from 'vitest';
import { VARIANTS } from './engines.ts';

/** The guest's CPU is its limit, its speed changes as QEMU translates code, and a busy host pauses it. */
export const OF_EMULATION = ['CPU_BOUND', 'UNSTABLE', 'PROCESS_PAUSED'];

/** Reads and writes that the disk really does, at depth 1 and with enough I/Os for a p99. */
function testHonestRun(vm, name, device, keys) {
  vm.it(
    name,
    async ({ iodyno, env, dir, input }) => {
      const { diagnostics } = await iodyno.run({
        target: input.device ? { device: env[input.device], destroyData: true } : dir,
        prepare: input.device ? { pattern: 'write', size: '2m', bytes: '100%' } : undefined,
        workload: { ...input.keys, pattern: 'randrw', size: '2m', ios: 300, queueDepth: 1, seed: 1 },
      });
      return diagnostics;
    },
    (diagnostics) =>
      expect(
        diagnostics.filter(({ severity, code }) => severity === 'warning' && !OF_EMULATION.includes(code)),
      ).toEqual([]),
    { input: { device, keys } },
  );
}

/** Runs the workload on the file that the shell command makes. */
function testWarning(vm, code, name, makeFile, workload) {
  vm.it(
    `${code}: ${name}`,
    async ({ iodyno, sh, dir, input }) => {
      sh(`cd ${dir}; ${input.makeFile}; sync file`);
      const target = { file: `${dir}/file`, destroyData: true };
      return (await iodyno.run({ target, workload: { ios: 600, ...input.workload } })).diagnostics;
    },
    (diagnostics) => expect(diagnostics).toContainEqual(expect.objectContaining({ code, severity: 'warning' })),
    { input: { makeFile, workload } },
  );
}

const WRITTEN = 'head -c 256k /dev/zero >file';

export function testDiagnostics(vm) {
  describe('an honest run raises no warning', () => {
    for (const [name, variant] of Object.entries(VARIANTS)) {
      // The guest's ext4 is on virtio-blk, which has no poll queues.
      if (variant.tuning?.ioPoll) testHonestRun(vm, `${name}, on NVMe`, 'RIG_NVME', variant);
      else testHonestRun(vm, `${name}, on ext4`, null, variant);
    }
    for (const device of ['NVME', 'NVME4K', 'MULTIPATH', 'MD', 'LINEAR', 'CRYPT', 'LVM'])
      testHonestRun(vm, `on RIG_${device}`, `RIG_${device}`, {});
  });

  for (const engine of ['io_uring', 'sync'])
    testWarning(vm, 'READS_NOT_FROM_DEVICE', `${engine} rereads the page cache`, WRITTEN, {
      pattern: 'randread',
      direct: false,
      engine,
    });
  testWarning(vm, 'UNWRITTEN_BLOCKS', 'reads of holes', 'truncate -s 4M file', { pattern: 'randread' });
  testWarning(vm, 'FIRST_WRITE_ALLOCATION', 'writes to reserved blocks', 'fallocate -l 4M file', {
    pattern: 'randwrite',
  });
  testWarning(vm, 'WRITES_NOT_DURABLE', 'buffered writes', WRITTEN, { pattern: 'randwrite', direct: false });
  testWarning(vm, 'DEPTH_NOT_REACHED', 'libaio without O_DIRECT', WRITTEN, {
    pattern: 'randread',
    direct: false,
    engine: 'libaio',
    queueDepth: 8,
  });

  vm.it(
    'OTHER_IO: another program reads the drive',
    async ({ iodyno, sh, env, defer }) => {
      const reader = sh(
        'setsid sh -c "while :; do dd if=$RIG_NVME of=/dev/null bs=4M iflag=direct; done" >/dev/null 2>&1 & echo $!',
      );
      defer(`bash -c 'kill -- -${reader.trim()}'`);
      const workload = { pattern: 'randread', duration: '2s', rate: { iops: 100 } };
      return (await iodyno.run({ target: env.RIG_NVME, workload })).diagnostics;
    },
    (diagnostics) => expect(diagnostics).toContainEqual(expect.objectContaining({ code: 'OTHER_IO' })),
  );

  // The setting came with Linux 6.6.
  if (vm.kernel === '6.12')
    vm.it(
      'ENGINE_FALLBACK: kernel.io_uring_disabled is set',
      ({ sh, cli, defer }) => {
        sh('echo 2 >/proc/sys/kernel/io_uring_disabled');
        defer('echo 0 >/proc/sys/kernel/io_uring_disabled');
        return JSON.parse(cli('run $RIG_NVME --pattern randread --ios 100 --json').stdout);
      },
      ({ workloads, diagnostics }) => {
        expect(workloads[0].settings.engine).toBe('libaio');
        expect(diagnostics).toContainEqual(
          expect.objectContaining({ code: 'ENGINE_FALLBACK', message: expect.stringContaining('io_uring_disabled') }),
        );
      },
    );
}
