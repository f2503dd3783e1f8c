import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { run, start } from '../../../src/index.ts';
import { writableCgroup, inCgroup } from '../../support/cgroups.ts';
import { inChild, onFaultfs, rig, withMounts } from '../../support/children.ts';
import { MiB, scratchDir, scratchFile } from '../../support/files.ts';
import { DISK, FAULTFS, LOOP, MOUNTS, need, needs, program, ROOT, URING } from '../../support/needs.ts';
import { diagnosticCodes, findDiagnostic, REAL_ENGINES } from '../../support/results.ts';

needs(DISK, URING);

const onScratch = (workload) => run({ target: scratchDir(), workload: { size: '16m', ios: 2000, ...workload } });
const runInChild = (options, input) =>
  inChild(({ iodyno, env, input: given }) => iodyno.run({ target: env.RIG_DIR, ...given }), { ...options, input });
const warningsOf = (result) =>
  result.diagnostics.filter(({ severity }) => severity === 'warning').map(({ code }) => code);

function expectDiagnostic(result, code, severity, wording) {
  expect(findDiagnostic(result, code), JSON.stringify(result.diagnostics)).toMatchObject({
    severity,
    message: expect.stringMatching(wording),
  });
}

describe('an honest O_DIRECT run raises no warning', () => {
  // On a filesystem of its own, where nothing else does I/O, and slow enough that no CPU can be the limit.
  it.for(REAL_ENGINES)('on %s', { retry: 1 }, async (engine, context) => {
    need(context, LOOP);
    const common = {
      engine,
      queueDepth: engine === 'sync' ? 1 : 8,
      size: '16m',
      rate: { iops: 4000 },
      duration: '600ms',
    };
    const workloads = [
      { pattern: 'randread', warmup: '100ms' },
      { pattern: 'randrw', jobs: 2 },
      { pattern: 'write', blockSize: '16k' },
      {
        pattern: 'randwrite',
        queueDepth: 1,
        rate: undefined,
        duration: undefined,
        ios: 300,
        sync: { call: 'fdatasync', every: 1 },
      },
    ].map((workload) => ({ ...common, ...workload }));
    const results = await inChild(
      async ({ iodyno, env, input }) => {
        const all = [];
        for (const workload of input) all.push(await iodyno.run({ target: env.RIG_DIR, workload }));
        return all;
      },
      { wrap: rig('with-loop', '--mount'), input: workloads },
    );
    expect(results.map(warningsOf)).toEqual([[], [], [], []]);
  });

  it.for(REAL_ENGINES)('at full speed on %s, bar what the machine may truly cause', async (engine) => {
    const result = await onScratch({ pattern: 'randrw', engine, queueDepth: engine === 'sync' ? 1 : 16, ios: 20_000 });
    expect(warningsOf(result).filter((code) => code !== 'OTHER_IO' && code !== 'CPU_BOUND')).toEqual([]);
  });

  it.for([{ forceAsync: 1 }, { sqPoll: true }])(
    "when io_uring's own threads do the I/O (%j), in a container too",
    async (tuning, context) => {
      need(context, LOOP);
      const workload = { pattern: 'randread', size: '16m', queueDepth: 8, jobs: 2, ios: 4000, tuning };
      const result = await runInChild({ wrap: rig('with-loop', '--mount') }, { workload });
      expect(diagnosticCodes(result)).not.toContain('READS_NOT_FROM_DEVICE');
    },
  );

  it('at a rate, with a slow sync at its end', async (context) => {
    need(context, FAULTFS);
    const { value } = await onFaultfs({ FSYNC_US: 300_000 }, ({ iodyno, env }) =>
      iodyno.run({
        target: env.RIG_DIR,
        workload: {
          pattern: 'randwrite',
          size: '4m',
          rate: { iops: 100 },
          ios: 100,
          sync: { call: 'fsync', every: 'end' },
        },
      }),
    );
    expect(warningsOf(value)).toEqual([]);
  });

  it("in a host that has dropped root, and can no longer read its threads' accounts", async (context) => {
    need(context, ROOT);
    const dir = scratchDir();
    chmodSync(dir, 0o777);
    const result = await inChild(
      async ({ iodyno, input }) => {
        await iodyno.info();
        process.setuid(65_534);
        return iodyno.run({
          target: input,
          workload: { pattern: 'randread', size: '4m', ios: 500, tuning: { forceAsync: 1 } },
        });
      },
      { input: dir },
    );
    expect(diagnosticCodes(result)).not.toContain('READS_NOT_FROM_DEVICE');
  });

  it('on a filesystem that keeps no account of its reads', async (context) => {
    need(context, FAULTFS);
    const { value } = await onFaultfs({ DELAY_US: 2000 }, ({ iodyno, env }) =>
      iodyno.run({ target: env.RIG_DIR, workload: { pattern: 'randread', size: '4m', queueDepth: 8, duration: '2s' } }),
    );
    expect(diagnosticCodes(value)).toEqual(['LAYERED_STORAGE']);
  });
});

it("CPU time includes io_uring's threads", async () => {
  const { ours, process: whole } = await inChild(
    async ({ iodyno, input }) => {
      await iodyno.run({ target: input, workload: { pattern: 'read', ios: 1 } });
      const before = process.cpuUsage();
      const { cpu } = await iodyno.run({
        target: input,
        workload: { pattern: 'read', direct: false, queueDepth: 4, duration: '1s', tuning: { forceAsync: 1 } },
      });
      const { user, system } = process.cpuUsage(before);
      return { ours: cpu.userNs + cpu.systemNs, process: (user + system) * 1e3 };
    },
    { input: scratchFile(16 * MiB) },
  );
  expect(ours / whole).toBeGreaterThan(0.85);
  expect(ours / whole).toBeLessThanOrEqual(1);
});

describe('READS_NOT_FROM_DEVICE', () => {
  it.for(REAL_ENGINES)('for the page cache under %s, once blocks are read twice', async (engine) => {
    const buffered = { pattern: 'randread', engine, direct: false, size: '4m', ios: undefined };
    expect(diagnosticCodes(await onScratch({ ...buffered, bytes: '100%' }))).not.toContain('READS_NOT_FROM_DEVICE');
    expectDiagnostic(
      await onScratch({ ...buffered, bytes: '400%' }),
      'READS_NOT_FROM_DEVICE',
      'warning',
      /^75% of the 16 MiB.*direct I\/O/,
    );
  });

  it('for the null engine', async () => {
    expectDiagnostic(
      await onScratch({ pattern: 'read', engine: 'null' }),
      'READS_NOT_FROM_DEVICE',
      'warning',
      /null engine/,
    );
  });

  it('and WRITES_NOT_DURABLE for tmpfs, syncs or no syncs', async (context) => {
    need(context, MOUNTS);
    const target = scratchDir();
    const workload = { pattern: 'randrw', size: '4m', ios: 100, direct: false, sync: { call: 'fsync', every: 1 } };
    const result = await runInChild({ wrap: withMounts(`mount -t tmpfs none ${target}`) }, { target, workload });
    for (const code of ['READS_NOT_FROM_DEVICE', 'WRITES_NOT_DURABLE'])
      expectDiagnostic(result, code, 'warning', /memory \(tmpfs\)/);
  });

  it('for buffered reads on a filesystem that keeps no account', async (context) => {
    need(context, FAULTFS);
    const { value } = await onFaultfs({}, ({ iodyno, env }) =>
      iodyno.run({ target: env.RIG_DIR, workload: { pattern: 'read', size: '4m', bytes: '400%', direct: false } }),
    );
    expectDiagnostic(value, 'READS_NOT_FROM_DEVICE', 'warning', /About 75%/);
  });
});

describe('UNWRITTEN_BLOCKS and FIRST_WRITE_ALLOCATION', () => {
  it.for(['allocated', 'sparse'])('for a file that is %s, though its pages are cached', async (kind) => {
    const file = scratchFile(4 * MiB);
    if (kind === 'sparse') truncateSync(file, 16 * MiB);
    else execFileSync('fallocate', ['-l', '16M', file]);
    readFileSync(file);
    const result = await run({ target: { file, destroyData: true }, workload: { pattern: 'randrw', ios: 100 } });
    expectDiagnostic(result, 'UNWRITTEN_BLOCKS', 'warning', /^75% .*Write the file in full/);
    expectDiagnostic(result, 'FIRST_WRITE_ALLOCATION', 'warning', /^75% /);
    expect(
      diagnosticCodes(await run({ target: file, workload: { pattern: 'randread', size: '4m', ios: 100 } })),
    ).not.toContain('UNWRITTEN_BLOCKS');
  });

  it.for(['allocated', 'none'])('for scratch with layout %s', async (layout) => {
    const result = await onScratch({ pattern: 'randrw', layout });
    expectDiagnostic(result, 'UNWRITTEN_BLOCKS', 'warning', /^100% /);
    expectDiagnostic(result, 'FIRST_WRITE_ALLOCATION', 'info', /^100% /);
  });

  it('for trims, once they meet blocks that are already gone', async () => {
    const trims = { pattern: 'randtrim', size: '1m', ios: undefined };
    expect(diagnosticCodes(await onScratch({ ...trims, bytes: '100%' }))).not.toContain('UNWRITTEN_BLOCKS');
    expectDiagnostic(await onScratch({ ...trims, bytes: '400%' }), 'UNWRITTEN_BLOCKS', 'warning', /^75% of the trims/);
  });

  it('not for data that is still on its way to the disk', async () => {
    const file = join(scratchDir(), 'fresh');
    execFileSync('sh', [
      '-c',
      `fallocate -l 4M ${file}; dd if=/dev/urandom of=${file} bs=1M count=4 conv=notrunc status=none`,
    ]);
    expect(diagnosticCodes(await run({ target: file, workload: { pattern: 'randread', ios: 10 } }))).not.toContain(
      'UNWRITTEN_BLOCKS',
    );
  });
});

describe('WRITES_NOT_DURABLE', () => {
  it('for buffered writes that no sync follows', async () => {
    const buffered = { pattern: 'randwrite', direct: false };
    expectDiagnostic(await onScratch(buffered), 'WRITES_NOT_DURABLE', 'warning', /page cache.*--fsync end/);
    expectDiagnostic(
      await onScratch({ ...buffered, sync: { call: 'fsync', every: 5000 } }),
      'WRITES_NOT_DURABLE',
      'warning',
      /before its first fsync/,
    );
    expect(diagnosticCodes(await onScratch({ ...buffered, sync: { call: 'fsync', every: 'end' } }))).not.toContain(
      'WRITES_NOT_DURABLE',
    );
  });

  it.for([
    ['mount -t tmpfs none .', true],
    [':', false],
  ])('for an overlay only if it is on memory (%s)', async ([under, isMemory], context) => {
    need(context, MOUNTS);
    const dir = scratchDir();
    const wrap = withMounts(
      `cd ${dir}; ${under}; cd ${dir}; mkdir l u w m; mount -t overlay -o lowerdir=l,upperdir=u,workdir=w none m`,
    );
    const workload = {
      pattern: 'randwrite',
      size: '1m',
      ios: 20,
      direct: false,
      sync: { call: 'fdatasync', every: 1 },
    };
    expect(
      diagnosticCodes(await runInChild({ wrap }, { target: `${dir}/m`, workload })).includes('WRITES_NOT_DURABLE'),
    ).toBe(isMemory);
  });

  it('as a note for a volatile write cache', async (context) => {
    need(context, LOOP);
    const result = await runInChild(
      { wrap: rig('with-loop', '--mount') },
      { workload: { pattern: 'write', size: '4m', ios: 4 } },
    );
    expectDiagnostic(result, 'WRITES_NOT_DURABLE', 'info', /volatile write cache/);
  });
});

describe('DEPTH_NOT_REACHED', () => {
  it('for a synchronous engine', async () => {
    const result = await onScratch({ pattern: 'randread', engine: 'sync', queueDepth: 32 });
    expectDiagnostic(result, 'DEPTH_NOT_REACHED', 'warning', /io_uring or libaio, or more jobs/);
    expect(result.workloads[0].meanQueueDepth).toBeLessThanOrEqual(1);
  });

  it('for libaio without O_DIRECT', async () => {
    expectDiagnostic(
      await onScratch({ pattern: 'randread', engine: 'libaio', queueDepth: 32, direct: false }),
      'DEPTH_NOT_REACHED',
      'warning',
      /O_DIRECT.*io_uring/,
    );
  });

  it('for direct I/Os that finish inside their call', async () => {
    expectDiagnostic(
      await onScratch({ pattern: 'randread', engine: 'libaio', queueDepth: 32, layout: 'none' }),
      'DEPTH_NOT_REACHED',
      'warning',
      /never queued/,
    );
  });
});

describe('CPU_BOUND', () => {
  it('for a thread that is saturated', async () => {
    const result = await run({
      target: scratchFile(4 * MiB),
      workload: { pattern: 'randread', direct: false, duration: '300ms' },
    });
    expectDiagnostic(result, 'CPU_BOUND', 'warning', /thread was busy .*CPU set the pace/);
  });

  it('for a thread that has to share its core', async () => {
    const cpus = [Number(/Cpus_allowed_list:\s+(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1])];
    const workload = { pattern: 'randread', direct: false, duration: '400ms', cpus };
    const target = scratchFile(4 * MiB);
    const [result] = await Promise.all([run({ target, workload }), run({ target, workload })]);
    expectDiagnostic(result, 'CPU_BOUND', 'warning', /waited for a core/);
  });

  it('for a cgroup that is throttled', async (context) => {
    need(context, writableCgroup('cpu'));
    const wrap = inCgroup('cpu', { 'cpu.cfs_quota_us': 30_000 });
    const result = await runInChild(
      { wrap },
      { target: scratchFile(4 * MiB), workload: { pattern: 'randread', direct: false, duration: '600ms' } },
    );
    expectDiagnostic(result, 'CPU_BOUND', 'warning', /quota/);
    expect(result.system.container.cpus).toBe(0.3);
  });
});

it('OTHER_IO for a neighbour on the same disk', async () => {
  const neighbour = start({
    target: scratchFile(16 * MiB),
    workload: { pattern: 'read', duration: '1h' },
    interval: '20ms',
  });
  await neighbour[Symbol.asyncIterator]().next();
  const result = await onScratch({ pattern: 'randread', rate: { iops: 4000 } }).finally(() => neighbour.stop());
  expectDiagnostic(result, 'OTHER_IO', 'warning', /also served .* quiet/);
});

it('TOO_FEW_SAMPLES for percentiles that are just the slowest I/O', async () => {
  const one = await onScratch({ pattern: 'randread', ios: 1 });
  expectDiagnostic(one, 'TOO_FEW_SAMPLES', 'warning', /only 1 read,/);
  expect(new Set(['minNs', 'p50Ns', 'p99Ns', 'maxNs'].map((key) => one.read.latency[key])).size).toBe(1);
  expectDiagnostic(await onScratch({ pattern: 'randread', ios: 500 }), 'TOO_FEW_SAMPLES', 'info', /p99\.9/);
  expect(diagnosticCodes(await onScratch({ pattern: 'randread', ios: 1000 }))).not.toContain('TOO_FEW_SAMPLES');
});

it('UNSTABLE for a speed that falls off a cliff', async (context) => {
  need(context, FAULTFS);
  // Part of the way through, the filesystem starts to run for only a fifth of the time.
  const { value } = await onFaultfs({ DELAY_US: 1000 }, async ({ iodyno, env, sleep }) => {
    const running = iodyno.start({
      target: env.RIG_DIR,
      workload: { pattern: 'randread', size: '4m', duration: '3s' },
    });
    for await (const { phase, elapsedNs } of running) if (phase === 'measure' && elapsedNs > 1.2e9) break;
    for (let turn = 0; turn < 40; turn++) {
      process.kill(Number(env.RIG_PID), 'SIGSTOP');
      await sleep(40);
      process.kill(Number(env.RIG_PID), 'SIGCONT');
      await sleep(10);
    }
    return running.result;
  });
  expectDiagnostic(value, 'UNSTABLE', 'warning', /read speed fell from .* after about 1\.\d+ s.*warmup/);
});

it('LAYERED_STORAGE for copy-on-write, compression and a loop device', async (context) => {
  need(context, LOOP, program('mkfs.btrfs', 'btrfs-progs'));
  const result = await inChild(
    ({ iodyno, sh, input }) => {
      sh(`mkfs.btrfs -q $RIG_DEV; mount -o compress=zstd $RIG_DEV ${input}`);
      return iodyno.run({ target: input, workload: { pattern: 'randread', size: '4m', ios: 100 } });
    },
    { wrap: rig('with-loop', '--size', '256M'), input: scratchDir() },
  );
  expectDiagnostic(result, 'LAYERED_STORAGE', 'info', /copy-on-write \(btrfs\), compression and a loop device/);
  expect(result.target.directAlignment).toBe(4096);
});

it('RATE_NOT_REACHED for a rate that is out of reach', async () => {
  const result = await onScratch({ pattern: 'randread', rate: { iops: 1e9 }, ios: undefined, duration: '200ms' });
  expectDiagnostic(result, 'RATE_NOT_REACHED', 'warning', /reached .* IOPS.*lower the rate/);
});

it('OPTION_UNUSED for a key that the pattern has no use for', async () => {
  expectDiagnostic(
    await onScratch({ pattern: 'read', ios: 1, distribution: 'uniform', sync: 'O_SYNC' }),
    'OPTION_UNUSED',
    'info',
    /sync or distribution/,
  );
});
