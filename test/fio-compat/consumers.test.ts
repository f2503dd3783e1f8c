// How programs that drive fio read its output. Each test also runs on fio, to show that the test is valid.
import { symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { cli, execute } from '../support/children.ts';
import { scratchDir } from '../support/files.ts';
import { IODYNO_FIO, ours, theirs, words } from '../support/fio.ts';
import { need, URING } from '../support/needs.ts';
import { rowsIn } from './shape.ts';

const AIO = '--ioengine=libaio --direct=1';
const POSITIVE = expect.toSatisfy((value) => Number(value) > 0);
const lines = (...all) => `${all.join('\n')}\n`;

/** Go's decoder refuses `12.0` for an integer, which JSON.parse would let through. */
function expectIntegers(text, keys) {
  for (const key of keys) {
    const values = [...text.matchAll(new RegExp(`"${key}" : ([^",\\n]+)`, 'g'))].map(([, value]) => value);
    expect(values.length, key).toBeGreaterThan(0);
    for (const value of values) expect(value, key).toMatch(/^\d+$/);
  }
}

it('a link named fio, found on the PATH, and `iodyno fio` are the same program', async () => {
  const dir = scratchDir();
  symlinkSync(IODYNO_FIO, join(dir, 'fio'));
  const job = words('--name=j --ioengine=null --size=64k --minimal');
  const viaLink = execute(['fio', ...job], { env: { PATH: `${dir}:${dirname(process.execPath)}` } });
  const expected = { code: 0, stdout: expect.stringMatching(/^3;fio-3\.41-iodyno;j;0;0;64;/), stderr: '' };
  expect(await Promise.all([viaLink, cli(['fio', ...job])])).toMatchObject([expected, expected]);
});

describe.concurrent.for([
  { program: 'fio', createRunner: theirs },
  { program: 'iodyno-fio', createRunner: ours },
])('$program', ({ createRunner }) => {
  it('prints its version as KDiskMark, ezfio and bench-fio expect', async (context) => {
    const runner = createRunner(context);
    const [long, short, help] = await Promise.all(['--version', '-v', '--help'].map((flag) => runner.stdout(flag)));
    expect(long.trim().split('-').slice(0, 2)).toEqual(['fio', '3.41']);
    expect(short).toBe(long);
    expect(help).toContain('json+');
  });

  it('kubestr: all of stdout goes into typed fields, and stderr is empty', async (context) => {
    const runner = createRunner(context);
    const section = (name, rw) => [`[${rw}]`, `name=${name}`, 'bs=8K', 'iodepth=16', 'size=1M', `readwrite=${rw}`];
    const common = ['ioengine=libaio', 'direct=1', 'gtod_reduce=1', 'time_based', 'ramp_time=100ms', 'runtime=300ms'];
    runner.write('job', lines('[global]', ...common, ...section('in', 'randread'), ...section('out', 'randwrite')));
    const { code, stdout, stderr } = await runner.run(`--directory ${runner.dir} job --output-format=json`);
    expect([code, stderr]).toEqual([0, '']);
    expect(JSON.parse(stdout)).toMatchObject({
      'global options': { directory: runner.dir, ioengine: 'libaio', gtod_reduce: '1' },
      jobs: [
        {
          'job options': { name: 'in', bs: '8K', iodepth: '16', size: '1M', rw: 'randread' },
          read: { iops: POSITIVE },
        },
        { 'job options': { name: 'out', rw: 'randwrite' }, write: { bw: POSITIVE } },
      ],
    });
    expectIntegers(stdout, [
      'io_bytes',
      'bw',
      'bw_min',
      'bw_max',
      'iops_min',
      'iops_max',
      'runtime',
      'N',
      'ctx',
      'minf',
    ]);
  });

  it('KDiskMark: one call makes the file, and the next ones write over it', async (context) => {
    const runner = createRunner(context);
    await runner.json('--create_only=1 --filename=f --size=1m --zero_buffers=0 --name=make');
    const stdout = await runner.stdout(
      `--output-format=json ${AIO} --refill_buffers=1 --end_fsync=1 --rwmixread=70 --filename=f --name=m --size=1m --runtime=30 --rw=randrw --iodepth=8 --numjobs=2 --group_reporting`,
    );
    const direction = { bw: POSITIVE, iops: POSITIVE, clat_ns: { mean: POSITIVE } };
    expect(JSON.parse(stdout).jobs).toMatchObject([{ error: 0, read: direction, write: direction }]);
    expectIntegers(stdout, ['bw']);
  });

  it("etcd's checks: the 99th percentile of the syncs is a whole number of nanoseconds", async (context) => {
    const stdout = await createRunner(context).stdout(
      '--output-format=json --name=wal --rw=write --ioengine=sync --fdatasync=1 --directory=. --size=80000 --bs=8000',
    );
    expect(JSON.parse(stdout).jobs[0].sync.lat_ns.percentile['99.000000']).toBeGreaterThan(100);
    expectIntegers(stdout, ['99.000000']);
  });

  it('ezfio: the bins of json+ hold every I/O, and nothing follows the JSON', async (context) => {
    const runner = createRunner(context);
    const logs = ['write_iops_log=l', 'write_lat_log=l', 'log_avg_msec=100'];
    const job = ['ioengine=libaio', 'direct=1', 'size=1m', 'rw=randread', 'thread=1', 'exitall=1', 'norandommap=1'];
    runner.write('job', lines('[e]', ...job, ...logs, 'offset=0G', 'time_based=1', 'runtime=500ms'));
    const stdout = await runner.stdout('--output-format=json+ job');
    const { read, usr_cpu, sys_cpu } = JSON.parse(stdout.slice(stdout.indexOf('{'))).jobs[0];
    const binned = Object.values(read.clat_ns.bins).reduce((sum, count) => sum + count);
    expect([binned, read.clat_ns.N]).toEqual([read.total_ios, read.total_ios]);
    expect(usr_cpu + sys_cpu).toBeLessThan(150);
    for (const log of ['iops', 'clat', 'slat']) expect(rowsIn(runner.text(`l_${log}.1.log`))[0][1]).toEqual(POSITIVE);
  });

  it('bench-fio and fio-plot: the options are echoed, and the bands add up', async (context) => {
    const runner = createRunner(context);
    const job = ['[global]', 'rw=randread', 'bs=4k', '[b]', 'iodepth=1', 'numjobs=1', 'size=256k', 'write_bw_log=l'];
    runner.write('job', lines(...job));
    expect(await runner.run('--output-format=json --output=out job')).toMatchObject({ code: 0, stderr: '' });
    const report = JSON.parse(runner.text('out'));
    const [first] = report.jobs;
    const options = { ...report['global options'], ...first['job options'] };
    expect(options).toMatchObject({ iodepth: '1', numjobs: '1', bs: '4k', rw: 'randread' });
    const shares = [first.latency_ns, first.latency_us, first.latency_ms].flatMap((bands) => Object.values(bands));
    expect(shares.reduce((sum, share) => sum + share)).toBeCloseTo(100, 1);
    expect(rowsIn(runner.text('l_bw.1.log'))[0].slice(1)).toEqual([POSITIVE, '0', '4096', '0']);
  });

  it('PerfKitBenchmarker: arithmetic in sizes, and a key for each percentile asked for', async (context) => {
    const runner = createRunner(context);
    const percents = [1, 5, 10, 20, 25, 30, 40, 50, 60, 70, 75, 80, 90, 95, 99, 99.5, 99.9, 99.95, 99.99];
    const job = ['[p]', 'size=10*1000*$mb_memory', 'ioengine=null', 'number_ios=100'];
    runner.write('job', lines(...job, `percentile_list=${percents.join(':')}`));
    const [{ jobname, read }] = (await runner.json('--random_generator=tausworthe64 --directory=. job')).jobs;
    expect([jobname, read.io_bytes]).toEqual(['p', 409_600]);
    expect(Object.keys(read.clat_ns.percentile)).toEqual(percents.map((percent) => percent.toFixed(6)));
    expect(Object.keys(read)).toEqual(expect.arrayContaining(['bw_min', 'bw_max', 'bw_dev', 'bw_agg', 'bw_mean']));
  });

  it('cbt: the JSON lies between the line with "Starting" and the first blank one', async (context) => {
    const runner = createRunner(context);
    runner.write('node-0.0.0', Buffer.alloc(1 << 20, 1));
    const stdout = await runner.stdout(
      `${AIO} --rw=randwrite --size 1M --name=${runner.path('node-0')} --output-format=json,normal`,
    );
    const between = /Starting.*\n([^]*?)\n\n/.exec(stdout)[1];
    expect(JSON.parse(between).jobs[0].write.total_ios).toBe(256);
    expect(runner.names()).toEqual(['node-0.0.0']);
  });

  it('PerfSpect: the JSON is found by its first key and its indent', async (context) => {
    const runner = createRunner(context);
    const common = ['[global]', 'ioengine=libaio', 'size=64k', 'rw=write', 'create_on_open=1', 'unlink=1', 'iodepth=4'];
    runner.write('job', lines(...common, '[one]', '[two]', 'wait_for_previous', 'iodepth_batch_submit=4'));
    const { stdout, stderr } = await runner.run('--output-format=json job');
    const { jobs } = JSON.parse(stdout.slice(stdout.indexOf('{\n  "fio version"')));
    expect(jobs).toMatchObject(['one', 'two'].map((jobname) => ({ jobname, write: { lat_ns: { mean: POSITIVE } } })));
    expect(stdout + stderr).not.toContain('ERROR:');
    expect(runner.names()).toEqual(['job']);
  });

  it('yabs and PiBenchmarks: one line, with the rates in fields 7, 8, 48 and 49', async (context) => {
    const stdout = await createRunner(context).stdout(
      `--name=mix_64k ${AIO} --rw=randrw --bs=64k --iodepth=64 --numjobs=2 --size=4M --runtime=30 --gtod_reduce=1 --filename=f --group_reporting --minimal`,
    );
    expect(stdout).toMatch(/^3;.*;mix_64k;.*\n$/);
    const field = (n) => Number(stdout.split(';')[n - 1]);
    for (const n of [7, 48]) expect(Math.abs(field(n) / 64 - field(n + 1))).toBeLessThan(1.1);
    expect([field(7), field(48)]).toEqual([POSITIVE, POSITIVE]);
  });

  it("the Raspberry Pi's SD card test: a line for each job, in order, whatever --max-jobs says", async (context) => {
    const runner = createRunner(context);
    const names = ['v', 'w', 'x', 'y', 'z'];
    runner.write('job', lines('[global]', 'size=64k', 'filename=f', ...names.map((name) => `[${name}]\nstonewall`)));
    const rows = (await runner.stdout('--output-format=terse --max-jobs=4 job')).trimEnd().split('\n');
    expect(rows.map((row) => row.split(';')[2])).toEqual(names);
  });

  it('the Prometheus exporter: fields of terse version 5 by number', async (context) => {
    const stdout = await createRunner(context).stdout(
      `--name=l ${AIO} --rw=randrw --size=1m --time_based --runtime=1200ms --group_reporting --output-format=terse --terse-version=5 --lat_percentiles=1 --clat_percentiles=0`,
    );
    expect(stdout).toMatch(/^5;fio-.*\n$/);
    const field = (n) => stdout.split(';')[n - 1];
    for (const shift of [0, 47]) {
      for (const n of [7, 8, 39, 40, 43, 45, 49, 50]) expect(field(n + shift), `field ${n + shift}`).toEqual(POSITIVE);
      expect([28, 29, 30].map((n) => field(n + shift).split('='))).toEqual(
        [90, 95, 99].map((percent) => [`${percent}.000000%`, POSITIVE]),
      );
    }
    expect([147, 148, 152, 158].map(field)).toEqual([...Array(2).fill(expect.stringMatching(/%$/)), '100.0%', '0.0%']);
  });

  it('the Phoronix Test Suite: the values after "bw=" and "IOPS="', async (context) => {
    need(context, URING);
    const quiet = '--disk_util=0 --clat_percentiles=0 --disable_lat=1 --disable_clat=1 --disable_slat=1';
    const stdout = await createRunner(context).stdout(
      `--name=t --ioengine=io_uring --force_async=4 --iodepth=64 --direct=1 --rw=randread --size=4m --startdelay=0 ${quiet}`,
    );
    expect(stdout.match(/: bw=\S*/g)).toEqual([expect.stringMatching(/=[\d.]+[KM]iB\/s$/)]);
    expect(stdout.match(/IOPS=\S*/g)).toEqual([expect.stringMatching(/=[\d.]+k?,$/)]);
  });

  // Buffered reads at a depth that psync cannot have, so that iodyno-fio has notes to add.
  it('dbench and LISA: one line matches each pattern', async (context) => {
    const stdout = await createRunner(context).stdout(
      '--name=d --rw=randread --size=256k --iodepth=4 --loops=2 --invalidate=0',
    );
    const matching = (pattern) => stdout.split('\n').filter((line) => pattern.test(line));
    expect(matching(/read:/)).toEqual([expect.stringMatching(/IOPS=[\d.k]+, BW=[\dGMKiBs/.]+ /)]);
    expect(matching(/READ:/)).toEqual([expect.stringMatching(/bw=[\dGMKiBs/.]+ /)]);
    expect(matching(/ lat.*avg/)).toEqual([expect.stringMatching(/^ +lat \([num]sec\): .*avg= ?[\d.]+,/)]);
    expect(matching(/write:|WRITE:/)).toEqual([]);
  });
});
