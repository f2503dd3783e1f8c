import { readdirSync, truncateSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { run } from '../../../src/index.ts';
import { CLI, inChild, onFaultfs, rig, withMounts } from '../../support/children.ts';
import { MiB, scratchDir, scratchFile } from '../../support/files.ts';
import { DISK, FAULTFS, LOOP, MOUNTS, need, needs, URING } from '../../support/needs.ts';
import { diagnosticCodes, findDiagnostic, REAL_ENGINES, rejection } from '../../support/results.ts';

needs(DISK, URING);

const attemptOnFaultfs = (faults, options) =>
  onFaultfs(
    faults,
    async ({ iodyno, fs, env, failure, input }) => {
      fs.writeFileSync(`${env.RIG_BACKING}/file`, Buffer.alloc(4 << 20, 1));
      const running = iodyno.start({ target: { file: `${env.RIG_DIR}/file`, destroyData: true }, ...input });
      const error = await failure(running.result);
      return error.code === 'did not fail' ? running.result : error;
    },
    options,
  );

describe.for(REAL_ENGINES)('%s', (engine) => {
  describe('on a failing disk', () => {
    needs(FAULTFS);

    it.for(['read', 'write'])(
      'names the %s, offset and errno of an EIO, and keeps what was measured',
      async (pattern) => {
        const { value } = await attemptOnFaultfs({ EIO_AT: 100 }, { workload: { pattern, engine, blockSize: '4k' } });
        expect(value).toMatchObject({
          code: 'IO_ERROR',
          message: expect.stringMatching(new RegExp(`^${pattern} at offset ${99 * 4096} of .*file failed with EIO`)),
          systemCall: { operation: pattern, errno: 'EIO', offset: 99 * 4096 },
          result: { status: 'failed', [pattern]: { ios: 99 } },
        });
      },
    );

    it('drains a deep queue after an EIO, and counts all that succeeded', async () => {
      const { value, truth } = await attemptOnFaultfs(
        { EIO_AT: 200, DELAY_US: 500 },
        { workload: { pattern: 'randread', engine, queueDepth: 16, jobs: 2 } },
      );
      expect(value.result.read.ios).toBe(truth.reads - 1);
    });

    it.for(['read', 'write'])('finishes a short %s, and counts it once', async (pattern) => {
      const { value, truth } = await attemptOnFaultfs(
        { SHORT_AT: 5 },
        { workload: { pattern, engine, blockSize: '8k', ios: 10 } },
      );
      // FUSE hands an asynchronous write that came up short to its caller as EIO.
      if (pattern === 'write' && engine !== 'sync') {
        expect(value).toMatchObject({ code: 'IO_ERROR', result: { write: { ios: 4 } } });
        return;
      }
      expect(value[pattern]).toMatchObject({ ios: 10, bytes: 81_920 });
      expect([truth.ops, truth[`${pattern}_bytes`]]).toEqual([11, 81_920]);
    });

    it.for(['stop', 'abort', 'ioTimeout'])(
      'gets away from a hung read within 2 s by %s, and leaves the kernel its buffer',
      async (way) => {
        const { value } = await onFaultfs(
          { HANG_AT: 50 },
          async ({ iodyno, fs, env, sleep, failure, input }) => {
            fs.writeFileSync(`${env.RIG_BACKING}/file`, Buffer.alloc(4 << 20, 1));
            const jobThreads = () =>
              fs
                .readdirSync('/proc/self/task')
                .filter((id) => fs.readFileSync(`/proc/self/task/${id}/comm`, 'utf8') === 'iodyno-job\n');
            const controller = new AbortController();
            const workload = { pattern: 'read', blockSize: '4k', engine: input.engine, duration: '1h' };
            const ioTimeout = input.way === 'ioTimeout' ? '500ms' : undefined;
            const running = iodyno.start({
              target: `${env.RIG_DIR}/file`,
              workload,
              signal: controller.signal,
              ioTimeout,
            });
            for await (const { outstandingNs } of running) if (outstandingNs > 100e6) break;
            const since = performance.now();
            if (input.way === 'abort') controller.abort();
            const outcome = input.way === 'stop' ? { result: await running.stop() } : await failure(running.result);
            const tookMs = performance.now() - since;
            const threads = [jobThreads().length];
            process.kill(Number(env.RIG_PID), 'SIGTERM');
            await sleep(500);
            return { ...outcome, tookMs, threads: [...threads, jobThreads().length] };
          },
          { engine, way },
        );
        expect(value.code).toBe({ abort: 'ABORT_ERR', ioTimeout: 'IO_TIMEOUT' }[way]);
        expect(value.tookMs).toBeLessThan(2000);
        expect(value.threads).toEqual([1, 0]);
        expect(value.result.read.ios).toBe(49);
        expect(findDiagnostic(value.result, 'IO_STUCK').message).toContain(`read at offset ${49 * 4096}`);
      },
    );

    it('has the command print what it has when hung, and exit once the kernel lets it', async () => {
      const { value } = await onFaultfs(
        { HANG_AT: 50 },
        async ({ fs, env, sleep, once, input }) => {
          fs.writeFileSync(`${env.RIG_BACKING}/file`, Buffer.alloc(4 << 20, 1));
          const args = [input.cli, 'run', `${env.RIG_DIR}/file`, '--pattern', 'randread', '--engine', input.engine];
          const child = process.getBuiltinModule('node:child_process').spawn(process.execPath, args);
          const exited = once(child, 'exit');
          const tasks = `/proc/${child.pid}/task`;
          const hasStarted = (id) =>
            fs.existsSync(`${tasks}/${id}`) && fs.readFileSync(`${tasks}/${id}/comm`, 'utf8') === 'iodyno-job\n';
          while (!fs.readdirSync(tasks).some(hasStarted)) await sleep(100);
          await sleep(500);
          child.kill('SIGINT');
          const [printed] = await once(child.stdout, 'data');
          process.kill(Number(env.RIG_PID), 'SIGTERM');
          return { printed: String(printed), code: (await exited)[0] };
        },
        { engine, cli: CLI },
      );
      expect(value).toEqual({ printed: expect.stringMatching(/^read .*Stopped early.*IO_STUCK/ms), code: 130 });
    });
  });

  it.for(['randread', 'randwrite'])('says so when the file is cut short under %s', async (pattern) => {
    const file = scratchFile(8 * MiB);
    const workload = { pattern, engine, queueDepth: 4, duration: '300ms' };
    const error = await rejection(
      run({
        target: { file, destroyData: true },
        workload,
        interval: '50ms',
        onProgress: () => truncateSync(file, 1000),
      }),
    );
    expect(error).toMatchObject({ code: 'TARGET_TRUNCATED', result: { status: 'failed' } });
  });

  it('says so when the disk fills, and gives the space back', async (context) => {
    need(context, LOOP);
    const seen = await inChild(
      async ({ iodyno, fs, sh, env, failure, input }) => {
        const workload = {
          pattern: 'write',
          engine: input,
          blockSize: '64k',
          size: '32m',
          layout: 'none',
          rate: { bandwidth: '40MB/s' },
        };
        const onProgress = () => fs.existsSync(`${env.RIG_DIR}/hog`) || sh('fallocate -l 40M $RIG_DIR/hog');
        const error = await failure(iodyno.run({ target: env.RIG_DIR, workload, interval: '20ms', onProgress }));
        sh('rm $RIG_DIR/hog; sync -f $RIG_DIR');
        return { error, freeBlocks: fs.statfsSync(env.RIG_DIR).bavail };
      },
      { wrap: rig('with-loop', '--mount'), input: engine },
    );
    expect(seen.error).toMatchObject({ code: 'DISK_FULL', systemCall: { errno: 'ENOSPC' } });
    expect(seen.error.result.write.ios).toBeGreaterThan(0);
    expect(seen.freeBlocks * 4096).toBeGreaterThan(45 * MiB);
  });

  it('refuses O_DIRECT where the filesystem does, and runs buffered when told to', async (context) => {
    need(context, MOUNTS);
    const dir = scratchDir();
    const [error, result] = await inChild(
      async ({ iodyno, failure, input }) => [
        await failure(iodyno.run(input)),
        await iodyno.run({ ...input, workload: { ...input.workload, direct: false } }),
      ],
      {
        wrap: withMounts(`mount -t ramfs none ${dir}`),
        input: { target: dir, workload: { pattern: 'randread', engine, size: '2m', ios: 10 } },
      },
    );
    expect(error).toMatchObject({
      code: 'DIRECT_IO_UNSUPPORTED',
      message: expect.stringMatching(/ramfs.*--no-direct/),
    });
    expect(diagnosticCodes(result)).toContain('READS_NOT_FROM_DEVICE');
  });
});

describe('ioTimeout', () => {
  needs(FAULTFS);

  it('catches an I/O that is only a little over it, and lets one that is under it be', async () => {
    const options = { workload: { pattern: 'randread', ios: 600 }, ioTimeout: '1s' };
    expect((await attemptOnFaultfs({ STALL_AT: 300, STALL_US: 1_100_000 }, options)).value.code).toBe('IO_TIMEOUT');
    expect((await attemptOnFaultfs({ STALL_AT: 300, STALL_US: 600_000 }, options)).value.status).toBe('complete');
  });

  it('covers the calls outside the measurement too', async () => {
    const options = { workload: { pattern: 'write', ios: 2, verify: true }, ioTimeout: '200ms' };
    expect((await attemptOnFaultfs({ FSYNC_US: 2e6 }, options)).value).toMatchObject({
      code: 'IO_TIMEOUT',
      result: { write: { ios: 2 } },
    });
  });
});

it('a file that was cut short and then written back to its length is noticed', async () => {
  const file = scratchFile(8 * MiB);
  const workload = { pattern: 'write', bytes: '100%', rate: { iops: 16 } };
  let isCut = false;
  const onProgress = () => isCut || ((isCut = true), truncateSync(file, 0));
  const error = await rejection(run({ target: { file, destroyData: true }, workload, interval: '100ms', onProgress }));
  expect(error).toMatchObject({ code: 'TARGET_TRUNCATED', message: expect.stringContaining('new holes') });
});

describe('a layout that fails', () => {
  needs(FAULTFS);

  it('leaves no file for the next run to take as written', async () => {
    const { value } = await onFaultfs({ EIO_AT: 3 }, async ({ iodyno, fs, env, failure, sleep }) => {
      const { code } = await failure(
        iodyno.run({ target: { file: `${env.RIG_DIR}/new` }, workload: { pattern: 'read', size: '16m' } }),
      );
      await sleep(200);
      return [code, fs.readdirSync(env.RIG_BACKING)];
    });
    expect(value).toEqual(['IO_ERROR', []]);
  });

  it('by hanging can be stopped within 2 s', async () => {
    const { value } = await onFaultfs({ HANG_AT: 3 }, async ({ iodyno, env }) => {
      const running = iodyno.start({ target: env.RIG_DIR, workload: { pattern: 'read', size: '16m' } });
      for await (const { outstandingNs } of running) if (outstandingNs > 100e6) break;
      const since = performance.now();
      const { status, read } = await running.stop();
      const tookMs = performance.now() - since;
      process.kill(Number(env.RIG_PID), 'SIGTERM');
      return { status, read, tookMs };
    });
    expect(value).toMatchObject({ status: 'stopped', read: null });
    expect(value.tookMs).toBeLessThan(2000);
  });
});

it('a file size limit is named, and leaves nothing', async () => {
  const dir = scratchDir();
  const error = await inChild(
    ({ iodyno, failure, input }) =>
      failure(iodyno.run({ target: { dir: input, keep: 'kept' }, workload: { pattern: 'read', size: '8m' } })),
    {
      wrap: ['prlimit', `--fsize=${MiB}`],
      input: dir,
    },
  );
  expect(error).toMatchObject({ code: 'DISK_FULL', message: expect.stringContaining('ulimit -f') });
  expect(readdirSync(dir)).toEqual([]);
});
