// Stalls that begin in the warm-up, and pauses, on each engine and in each face.
import { describe, expect, test } from 'vitest';
import { inCgroup, writableCgroup } from '../support/cgroups.ts';
import { execute, inChild, launch, onFaultfs, rig } from '../support/children.ts';
import { scratchDir } from '../support/files.ts';
import { IODYNO_FIO } from '../support/fio.ts';
import { localHosts, words } from '../support/local-hosts.ts';
import { FAULTFS, need, needs, URING } from '../support/needs.ts';
import { diagnosticCodes, expectDiagnostic, findDiagnostic, NATIVE_ENGINES } from '../support/results.ts';
import { callOnFaultfs, EARLY_STALL, interrupt, stopFor, WARMED_READS } from '../support/stalls.ts';

needs(FAULTFS, URING);

const ENGINES = [...NATIVE_ENGINES, 'node-fs'];
const TIME_CODES = ['TIME_MISSING', 'PROCESS_PAUSED'];
const timeCodes = (result) => diagnosticCodes(result).filter((code) => TIME_CODES.includes(code));

describe('a stall that begins in the warm-up', () => {
  test.each(ENGINES)('is measured on %s, and is not taken for a pause', async (engine) => {
    const result = await callOnFaultfs(EARLY_STALL, 'run', { workload: { ...WARMED_READS, engine, queueDepth: 4 } });
    expect(timeCodes(result)).toEqual(['TIME_MISSING']);
    expect(result.read.latency.maxNs).toBeLessThan(300e6);
    const { read } = result.workloads[0].jobs[0].uncountedNs;
    expect(read).toBeGreaterThan(600e6);
    expect(read).toBeLessThan(900e6);
  });

  // Only the 2,000th read is slow, and the others go on around it. The rate keeps the run from reaching the 4,000th.
  test.each([
    ['one I/O of a queue', { engine: 'io_uring', queueDepth: 8 }, /A read that began/],
    ['one job of four', { engine: 'sync', jobs: 4 }, /in 1 of 4 jobs/],
  ])('is found in %s', async (_, shape, wording) => {
    const workload = { ...shape, pattern: 'randread', rate: { iops: 1000 }, warmup: '2500ms', duration: '1200ms' };
    const result = await callOnFaultfs({ SLOW_EVERY: 2000, SLOW_US: 1_000_000 }, 'run', { workload });
    expectDiagnostic(result, 'TIME_MISSING', 'warning', wording);
    const longest = Math.max(...result.workloads[0].jobs.map((job) => job.uncountedNs?.read ?? 0));
    expect(longest).toBeGreaterThan(450e6);
    expect(longest).toBeLessThan(800e6);
  });

  test.each(['io_uring', 'node-fs'])('is found in a sync on %s', async (engine) => {
    const sync = { call: 'fdatasync', every: 1 };
    const workload = { pattern: 'write', blockSize: '4k', engine, sync, warmup: '300ms', duration: '400ms' };
    const limits = [{ metric: 'sync.max', max: '200ms' }];
    const answer = await callOnFaultfs({ FSYNC_US: 1_000_000 }, 'check', { workload, limits });
    expect(answer).toMatchObject({
      verdict: 'fail',
      reason: expect.stringMatching(/^A sync that began in the warm-up/),
    });
  });

  test('is no warning if it also ends there', async () => {
    const result = await callOnFaultfs(EARLY_STALL, 'run', { workload: { ...WARMED_READS, warmup: '1500ms' } });
    expect(timeCodes(result)).toEqual([]);
  });

  test("is found in fio's ramp_time", async () => {
    const { value } = await onFaultfs(EARLY_STALL, async ({ iodyno, fs, env }) => {
      fs.writeFileSync(`${env.RIG_BACKING}/file`, Buffer.alloc(4 << 20, 1));
      const job = 'name=a filename=file rw=randread direct=1 ramp_time=300ms runtime=900ms time_based';
      return (await iodyno.runFio({ args: job.split(' ').map((one) => `--${one}`) }, { cwd: env.RIG_DIR })).results[0];
    });
    expectDiagnostic(value, 'TIME_MISSING', 'warning', /longer ramp_time/);
  });

  test('fails a check on hosts', async (context) => {
    const hosts = localHosts(context);
    const faults = Object.entries(EARLY_STALL).map((pair) => pair.join('='));
    const script = 'head -c 4M /dev/urandom >"$RIG_BACKING/file"; ln -s "$RIG_DIR/file" file; exec "$@"';
    const wrap = ['env', ...faults, ...rig('with-faultfs'), 'sh', '-ec', script, 'sh'];
    const args = words('check file --pattern randread --warmup 300ms --duration 900ms --max read.max=200ms');
    const { code, report } = await hosts.json(args, wrap);
    expect([code, report.reason]).toEqual([20, expect.stringMatching(/^On .*began in the warm-up/)]);
  });
});

describe('a pause', () => {
  const READS = { pattern: 'randread', size: '1MiB', duration: '1s' };
  const onDisk = (workload, more = {}) => ({ target: scratchDir(), workload: { ...READS, ...workload }, ...more });

  test.each(ENGINES)('is named on %s, and is no I/O timeout', async (engine) => {
    const options = { workload: { ...READS, engine }, ioTimeout: '500ms' };
    const result = await interrupt(stopFor(1), 'run', options, { wrap: rig('with-faultfs'), env: { DELAY_US: 5000 } });
    expect(timeCodes(result)).toEqual(['PROCESS_PAUSED']);
  });

  test('by the cgroup freezer is named', async (context) => {
    need(context, writableCgroup('freezer'));
    const own = '/sys/fs/cgroup/freezer$(grep :freezer: /proc/self/cgroup | cut -d: -f3)';
    const script = `own=${own}; echo $$ >$own/../cgroup.procs; echo FROZEN >$own/freezer.state; sleep 0.4; echo THAWED >$own/freezer.state`;
    const result = await interrupt(script, 'run', onDisk({}), { wrap: inCgroup('freezer', {}) });
    expect(timeCodes(result)).toEqual(['PROCESS_PAUSED']);
  });

  test.each(['sync', 'node-fs'])('that outlasts the budget of a check on %s is its reason', async (engine) => {
    const options = onDisk({ engine }, { limits: [{ metric: 'read.max', max: '500ms' }], budget: '2s' });
    const answer = await interrupt(stopFor(2.5), 'check', options);
    expect(answer).toMatchObject({ verdict: 'inconclusive', reason: expect.stringContaining('PROCESS_PAUSED') });
  });

  test('counts only after the warm-up, and is not taken for a stall', async () => {
    const pause = (seconds) => interrupt(stopFor(seconds), 'run', onDisk({ warmup: '1s' }), { phase: 'warmup' });
    expect(timeCodes(await pause(0.3))).toEqual([]);
    expect(timeCodes(await pause(1.4))).toEqual(['PROCESS_PAUSED']);
  });

  test('is named by iodyno-fio', async () => {
    const job = words('--name=a --size=1m --rw=randread --direct=1 --runtime=2 --time_based');
    const prerun = '--exec_prerun=(sleep 0.7; kill -STOP $FIO; sleep 0.4; kill -CONT $FIO) >/dev/null 2>&1 &';
    const command = ['sh', '-c', 'FIO=$$ exec "$@"', 'sh', process.execPath, IODYNO_FIO, ...job, prerun];
    expect((await execute(command, { cwd: scratchDir() })).stdout).toContain('PROCESS_PAUSED');
  });

  test("in an application's test is a finding, and spoils a comparison", async () => {
    const seen = await inChild(
      async ({ iodyno, sh, input: { target, script } }) => {
        let hasRun = false;
        const onProgress = ({ phase }) => {
          if (hasRun || phase !== 'measure') return;
          hasRun = true;
          sh(script);
        };
        const card = await iodyno.suite('dbench', { target, scale: 0.002, runs: 1, only: '12', onProgress });
        return { codes: card.findings.map(({ code }) => code), reason: iodyno.compare(card, card).reason };
      },
      { input: { target: scratchDir(), script: stopFor(0.4) } },
    );
    expect(seen.codes).toContain('PROCESS_PAUSED');
    expect(seen.reason).toContain('PROCESS_PAUSED');
  });

  test('of one host is named', async (context) => {
    const limits = [{ metric: 'read.max', max: '300ms' }];
    const answer = await localHosts(context).inChild(
      ({ iodyno, sh, input: { bin, ...options } }) => {
        let hasRun = false;
        const onProgress = ({ phase }) => {
          if (hasRun || phase !== 'measure') return;
          hasRun = true;
          sh(`group=$(cat ${bin}/b.pid); kill -s STOP -- -$group; sleep 0.5; kill -s CONT -- -$group`);
        };
        return iodyno.check({ target: '.', ...options, onProgress });
      },
      { workload: { ...READS, duration: '3s' }, limits },
    );
    expect(answer).toMatchObject({ verdict: 'inconclusive', reason: expect.stringMatching(/^On b: .*PROCESS_PAUSED/) });
  });

  test.each(['sync', 'node-fs'])('is not seen on %s by a process that waits for a core', async (engine) => {
    const pinned = ['taskset', '-c', '0'];
    for (let i = 0; i < 2; i++) launch([...pinned, 'sh', '-c', 'while :; do :; done']);
    const result = await interrupt('true', 'run', onDisk({ engine, duration: '3s' }), {
      wrap: [...pinned, 'nice', '-n', '8'],
    });
    expect(findDiagnostic(result, 'PROCESS_PAUSED')).toBeUndefined();
  });

  test('is not seen under a CPU quota', async (context) => {
    need(context, writableCgroup('cpu'));
    const wrap = inCgroup('cpu', { 'cpu.cfs_period_us': 400_000, 'cpu.cfs_quota_us': 100_000 });
    const result = await interrupt('true', 'run', onDisk({ engine: 'null', duration: '3s' }), { wrap });
    expect(timeCodes(result)).toEqual([]);
  });
});
