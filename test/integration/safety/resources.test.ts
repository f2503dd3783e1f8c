// Kernel limits that a run can hit, and resources that it could leak.
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { run } from '../../../src/index.ts';
import { writableCgroup, inCgroup } from '../../support/cgroups.ts';
import { CLI, inChild, launch, rig, withMounts } from '../../support/children.ts';
import { MiB, scratchDir, scratchFile } from '../../support/files.ts';
import { DISK, MOUNTS, need, needs, machineFeature, URING } from '../../support/needs.ts';
import { findDiagnostic, REAL_ENGINES, rejection } from '../../support/results.ts';

needs(DISK, URING);

/** The result, or the error, of each workload in turn. */
const attemptEach = (workloads, options) =>
  inChild(
    async ({ iodyno, failure, input }) => {
      const outcomes = [];
      for (const workload of input.workloads) {
        const running = iodyno.run({
          target: input.dir,
          workload: { pattern: 'randread', size: '8m', ios: 100, ...workload },
        });
        outcomes.push(await running.catch(() => failure(running)));
      }
      return outcomes;
    },
    { ...options, input: { dir: scratchDir(), workloads } },
  );

const chosenEngine = (result) => result.workloads[0].settings.engine;

describe('where io_uring is forbidden', () => {
  it.for([
    ['1', /seccomp.*kernel\.io_uring_disabled.*libaio/],
    ['38', /ENOSYS.*libaio/],
  ])('with errno %s, auto falls back and says so, and asking by name explains the remedy', async ([errno, wording]) => {
    const [direct, buffered, named] = await attemptEach([{}, { direct: false }, { engine: 'io_uring' }], {
      wrap: rig('without-uring'),
      env: { NO_URING_ERRNO: errno },
    });
    expect([direct, buffered].map(chosenEngine)).toEqual(['libaio', 'sync']);
    expect(findDiagnostic(direct, 'ENGINE_FALLBACK').message).toMatch(/io_uring.*chose libaio/);
    expect(named).toMatchObject({ code: 'ENGINE_UNAVAILABLE', message: expect.stringMatching(wording) });
  });

  it('by the sysctl, the error names the sysctl', async (context) => {
    need(context, MOUNTS, machineFeature('[ -e /proc/sys/kernel/io_uring_disabled ]', 'run on Linux 6.6 or later'));
    // The real setting is machine-wide, so the child sees a fake one, and gets the same EPERM from seccomp.
    const wrap = [
      ...withMounts(`mount --bind ${scratchFile('2\n')} /proc/sys/kernel/io_uring_disabled`),
      ...rig('without-uring'),
    ];
    expect((await attemptEach([{ engine: 'io_uring' }], { wrap }))[0].message).toMatch(
      /kernel\.io_uring_disabled is 2.*sysctl/,
    );
  });
});

describe('at a system limit', () => {
  const lowMemlock = (bytes) => [
    'prlimit',
    `--memlock=${bytes}`,
    ...(process.getuid() === 0 ? ['setpriv', '--bounding-set=-ipc_lock'] : []),
  ];

  it('auto drops fixed buffers, and requesting them fails with the locked-memory limit and the amount needed', async () => {
    const large = { engine: 'io_uring', blockSize: '1m', queueDepth: 8 };
    const [auto, requested] = await attemptEach([large, { ...large, tuning: { fixedBuffers: true } }], {
      wrap: lowMemlock(2 * MiB),
    });
    expect(auto.workloads[0].settings.tuning.fixedBuffers).toBe(false);
    expect(requested).toMatchObject({
      code: 'RESOURCE_LIMIT',
      message: expect.stringMatching(/need 8 MiB.*RLIMIT_MEMLOCK.*2 MiB/),
    });
  });

  it('auto still runs when locked memory is too scarce for a ring', async () => {
    const outcomes = await attemptEach([{ queueDepth: 4096 }, { engine: 'libaio' }, { engine: 'sync' }], {
      wrap: lowMemlock(65_536),
    });
    expect(outcomes.map(({ read }) => read.ios)).toEqual([100, 100, 100]);
  });

  it.for(REAL_ENGINES)('%s names the limit on open files, and the next run works', async (engine) => {
    const [tooMany, few] = await attemptEach([{ engine, jobs: 200 }, { engine }], {
      wrap: ['prlimit', '--nofile=128'],
    });
    expect(tooMany).toMatchObject({ code: 'RESOURCE_LIMIT', message: expect.stringMatching(/RLIMIT_NOFILE.* 128/) });
    expect(few.read.ios).toBe(100);
  });

  it('libaio names fs.aio-max-nr, what is in use and what is needed', async (context) => {
    need(
      context,
      machineFeature('[ $(cat /proc/sys/fs/aio-max-nr) = 65536 ]', 'set fs.aio-max-nr to its default, 65536'),
    );
    const target = scratchFile(MiB);
    const half = {
      pattern: 'randread',
      engine: 'libaio',
      blockSize: 512,
      queueDepth: 20_000,
      jobs: 2,
      ios: 2,
      direct: false,
    };
    const atPlanning = await rejection(run({ target, workload: { ...half, jobs: 4 } }));
    const atStart = await rejection(run({ target, workload: [half, half] }));
    for (const error of [atPlanning, atStart]) {
      expect(error).toMatchObject({
        code: 'ENGINE_UNAVAILABLE',
        message: expect.stringMatching(/needs 80,000 .*fs\.aio-max-nr allows 65,536.* in use/),
      });
    }
  });

  it("buffers are limited to half of the cgroup's memory", async (context) => {
    need(context, writableCgroup('memory'));
    const wrap = inCgroup('memory', { 'memory.limit_in_bytes': 256 * MiB });
    const [large, small] = await attemptEach(
      [
        { blockSize: '4m', queueDepth: 40 },
        { blockSize: '4m', queueDepth: 4 },
      ],
      { wrap },
    );
    expect(large).toMatchObject({
      code: 'NOT_ENOUGH_MEMORY',
      message: expect.stringMatching(/160 MiB.*limit of 256 MiB/),
    });
    expect(small.system.container.memoryBytes).toBe(256 * MiB);
  });

  it('a failure to start a thread, at any step, is RESOURCE_LIMIT and never an I/O error', async (context) => {
    need(context, writableCgroup('pids'));
    const wrap = inCgroup('pids', {});
    const codes = await inChild(
      async ({ iodyno, fs, failure, sleep, input }) => {
        const cgroup = `/sys/fs/cgroup/pids${/:pids:(.*)/.exec(fs.readFileSync('/proc/self/cgroup', 'utf8'))[1]}`;
        const workload = { pattern: 'randwrite', size: '4m', jobs: 3, ios: 60, tuning: { forceAsync: 1 } };
        const seen = [(await failure(iodyno.run({ target: input, workload }))).code];
        for (let spare = 0; spare < 8; spare++) {
          await sleep(100);
          fs.writeFileSync(`${cgroup}/pids.max`, String(Number(fs.readFileSync(`${cgroup}/pids.current`)) + spare));
          seen.push((await failure(iodyno.run({ target: input, workload }))).code);
        }
        return seen;
      },
      { wrap, input: scratchDir() },
    );
    expect(new Set(codes)).toEqual(new Set(['did not fail', 'RESOURCE_LIMIT']));
  });

  it('too many threads fail with an error that names pids.max', async (context) => {
    need(context, writableCgroup('pids'));
    const [tooMany, few] = await attemptEach([{ jobs: 100, engine: 'sync' }, { engine: 'sync' }], {
      wrap: inCgroup('pids', { 'pids.max': 40 }),
    });
    expect(tooMany).toMatchObject({ code: 'RESOURCE_LIMIT', message: expect.stringContaining('pids.max') });
    expect(few.read.ios).toBe(100);
  });
});

describe('nothing is leaked', () => {
  it(
    'by 1,000 runs that succeed, fail or are aborted: descriptors, threads and memory stay flat',
    { timeout: 240_000 },
    async () => {
      const dir = scratchDir();
      const { early, late, outcomes } = await inChild(
        async ({ iodyno, fs, sleep, failure, input }) => {
          const seen = new Set();
          const runOnce = async (i) => {
            const controller = new AbortController();
            const engine = i % 50 === 0 ? 'libaio' : ['io_uring', 'sync'][i % 2];
            const workload = { pattern: 'randrw', engine, size: '256k', queueDepth: 8, jobs: 2, ios: 16 };
            const options = {
              target: i % 10 === 0 ? input.dir : { file: input.file, destroyData: true },
              workload,
              signal: controller.signal,
            };
            if (i % 7 === 0) setTimeout(() => controller.abort(), i % 5);
            if (i % 11 === 0) options.target = input.file;
            seen.add((await failure(iodyno.run(options))).code);
          };
          const sampleUsage = async () => {
            await sleep(200);
            globalThis.gc();
            const field = (name) =>
              Number(new RegExp(`${name}:\\s+(\\d+)`).exec(fs.readFileSync('/proc/self/status', 'utf8'))[1]);
            return {
              fds: fs.readdirSync('/proc/self/fd').length,
              threads: field('Threads'),
              pinnedKiB: field('VmPin') + field('VmLck'),
              rssKiB: field('VmRSS'),
            };
          };
          // Resident memory varies by a few megabytes, so compare the lowest samples.
          const samples = [];
          for (let i = 0; i < 1600; i++) {
            await runOnce(i);
            if (i >= 200 && i % 100 === 99) samples.push(await sampleUsage());
          }
          const lowest = (some) => some.toSorted((a, b) => a.rssKiB - b.rssKiB)[0];
          return { early: lowest(samples.slice(0, 4)), late: lowest(samples.slice(-4)), outcomes: [...seen] };
        },
        { env: { NODE_OPTIONS: '--expose-gc --max-semi-space-size=1' }, input: { dir, file: scratchFile(MiB) } },
      );
      expect(outcomes.toSorted((a, b) => a.localeCompare(b))).toEqual([
        'ABORT_ERR',
        'did not fail',
        'WOULD_DESTROY_DATA',
      ]);
      expect(late).toMatchObject({ fds: early.fds, threads: early.threads, pinnedKiB: 0 });
      expect(late.rssKiB - early.rssKiB).toBeLessThan(8 * 1024);
      expect(readdirSync(dir)).toEqual([]);
    },
  );

  it.for([
    ['SIGTERM', []],
    ['SIGKILL', []],
    ['SIGTERM', ['--keep', 'kept']],
    ['SIGKILL', ['--keep', 'kept']],
  ])('by %s during a layout %j', async ([signal, flags]) => {
    const dir = scratchDir();
    const { child, done } = launch(
      [process.execPath, CLI, 'run', dir, '--pattern=randread', '--size=4g'].concat(flags),
    );
    const writtenBytes = () => Number(/^write_bytes: (\d+)/m.exec(readFileSync(`/proc/${child.pid}/io`, 'utf8'))[1]);
    while (writtenBytes() < MiB) await pause(5);
    expect(
      readdirSync(`/proc/${child.pid}/fd`)
        .map((fd) => readlinkSync(`/proc/${child.pid}/fd/${fd}`))
        .join(),
    ).toContain('(deleted)');
    child.kill(signal);
    expect(await done).toMatchObject(signal === 'SIGKILL' ? { signal } : { code: 130 });
    expect(readdirSync(dir)).toEqual([]);
  });
});
