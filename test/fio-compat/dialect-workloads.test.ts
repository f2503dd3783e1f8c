import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { parseFio, run } from '../../dist/index.js';
import { cli } from '../support/children.ts';
import { KiB, MiB, scratchDir, scratchFile } from '../support/files.ts';
import { theirs } from '../support/fio.ts';

const jobFile = (settings) => `[a]\n${settings.replaceAll(' ', '\n')}`;
const jobOf = (settings) => parseFio(jobFile(settings)).jobs[0];

describe('parseFio', () => {
  it("keeps fio's defaults, and gives stages and the options as typed", () => {
    const { jobs } = parseFio(
      Buffer.from('[global]\nsize=1m\n[a]\n[b]\n[global]\nblocksize=8k\n[c]\nstonewall', 'utf16le'),
    );
    expect(jobs.map(({ stage }) => stage)).toEqual([0, 0, 1]);
    expect(jobs[2].options).toEqual({ size: '1m', bs: '8k', stonewall: '' });
    expect(jobs[0]).toEqual({
      name: 'a',
      stage: 0,
      options: { size: '1m' },
      workload: {
        name: 'a',
        pattern: 'read',
        blockSize: 4 * KiB,
        engine: 'sync',
        queueDepth: 1,
        jobs: 1,
        direct: false,
        size: MiB,
        bytes: '100%',
      },
      refusal: null,
    });
  });

  it.for([
    [
      'ioengine=io_uring iodepth=8 fixedbufs iodepth_batch=2',
      { queueDepth: 8, tuning: { fixedBuffers: true, submitBatch: 2 } },
    ],
    ['iodepth=8', { engine: 'sync', queueDepth: 1 }],
    ['filename=f numjobs=2 size=1m', { target: { file: 'f' }, size: MiB, sharing: 'overlap' }],
    ['directory=d numjobs=2 size=1m', { target: { dir: 'd' }, size: 2 * MiB }],
    ['time_based runtime=1500ms ramp_time=1', { duration: '1500ms', warmup: '1s' }],
    ['rw=randrw rwmixwrite=30 norandommap', { readPercent: 70, distribution: 'uniform' }],
    ['rw=rw numjobs=2 rate_iops=300,100', { rate: { iops: 800 }, readPercent: 75 }],
    [
      'rw=write fdatasync=1 bs=8k,2300',
      { sync: { call: 'fdatasync', every: 1 }, blockSize: 2300, layout: 'allocated' },
    ],
    ['bsrange=4k-8k', { blockSize: [{ size: 4 * KiB }, { size: 8 * KiB }] }],
    ['rw=randwrite verify=md5 buffer_compress_percentage=50', { verify: true, data: { compressPercent: 50 } }],
  ])('%s', ([settings, expected]) => {
    expect(jobOf(settings).workload).toMatchObject(expected);
  });

  it.for([
    'thinkcycles=5',
    'nrfiles=2',
    'rw=read:4k',
    'ioengine=mmap',
    'write_bw_log=x',
    'rw=rw bs=4k,8k',
    'rw=rw rate=1m,',
    'rw=write sync=1 fsync=1',
    'rw=randread random_distribution=normal:10',
  ])('names the option in the way: %s', (settings) => {
    const line = settings.split(' ').length + 1;
    const option = /(\w+)=\S*$/.exec(settings)[1];
    expect(jobOf(settings)).toMatchObject({
      workload: null,
      refusal: { option, message: expect.stringContaining(`line ${line}: in job 'a', ${option} cannot`) },
    });
  });

  it('names what it leaves out, and throws for what is wrong', () => {
    expect(parseFio(jobFile('scramble_buffers=0')).warnings).toEqual([
      expect.stringMatching(/scramble_buffers is left out/),
    ]);
    expect(() => parseFio('[a]\nbz=1', { path: 'x.fio' })).toThrow(/^x.fio, line 2: .* Did you mean 'bs'/);
    expect(() => parseFio('')).toThrow('There is no job');
    expect(() => parseFio(7)).toThrow('Give its text or its bytes');
    expect(() => parseFio('[a]', { section: ['a'] })).toThrow("Did you mean 'sections'?");
  });

  it.concurrent.for([
    'size=64k numjobs=2 loops=3',
    'size=64k numjobs=2 filename=f rw=randread',
    'size=64k numjobs=2 filename=f offset_increment=64k io_size=128k rw=write',
    'filesize=64k size=16k rw=randwrite',
    'size=64k number_ios=5 loops=2 numjobs=2',
  ])('gives a workload with the I/O count of fio: %s', async (settings, context) => {
    const fio = theirs(context);
    fio.write('a.fio', jobFile(`${settings} group_reporting`));
    const [expected] = (await fio.json('a.fio')).jobs;
    const { read, write } = await run({ workload: { ...jobOf(settings).workload, target: scratchDir(context) } });
    expect([read?.ios ?? 0, write?.ios ?? 0]).toEqual([expected.read.total_ios, expected.write.total_ios]);
  });
});

describe('iodyno run --config with a job file', () => {
  it('runs its jobs, and flags and the path win', async () => {
    const config = scratchFile('; nightly\r\n[global]\r\ndirectory=/nowhere\r\nsize=64k\r\n[a]\r\n[b]\r\nrw=write\r\n');
    const { stdout, stderr } = await cli(['run', scratchDir(), '--config', config, '--bs', '8k', '--json']);
    expect(stderr).toBe('');
    expect(JSON.parse(stdout)).toMatchObject({
      read: { ios: 8 },
      write: { ios: 8 },
      workloads: [{ name: 'a' }, { name: 'b' }],
    });
  });

  it('does not write over a file unasked', async () => {
    const precious = scratchFile('precious');
    const { code, stderr } = await cli([
      'run',
      '--config',
      scratchFile(jobFile(`rw=write size=4k filename=${precious}`)),
    ]);
    expect([code, readFileSync(precious, 'utf8')]).toEqual([2, 'precious']);
    expect(stderr).toMatch(/destroy-data/);
  });

  it.for([
    ['[a]\nthinkcycles=1', /line 2: .*thinkcycles.*Run the file with `iodyno fio`/],
    ['[a]\n[b]\nstonewall', /job 'b' has stonewall/],
  ])('sends the rest to iodyno fio (%#)', async ([text, message]) => {
    expect(await cli(['run', '--config', scratchFile(text)])).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(message),
    });
  });
});
