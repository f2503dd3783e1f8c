import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { parseFio, run } from '../../dist/index.js';
import { cli } from '../support/children.ts';
import { scratchDir, scratchFile } from '../support/files.ts';
import { theirs } from '../support/fio.ts';

const jobFile = (settings) => `[a]\n${settings.replaceAll(' ', '\n')}`;
const parseJob = (settings) => parseFio(jobFile(settings)).jobs[0];

describe('parseFio', () => {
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
    const { read, write } = await run({ workload: { ...parseJob(settings).workload, target: scratchDir(context) } });
    expect([read?.ios ?? 0, write?.ios ?? 0]).toEqual([expected.read.total_ios, expected.write.total_ios]);
  });
});

describe('iodyno run --config with a job file', () => {
  it('runs its jobs, and lets flags and the path override it', async () => {
    const config = scratchFile('; nightly\r\n[global]\r\ndirectory=/nowhere\r\nsize=64k\r\n[a]\r\n[b]\r\nrw=write\r\n');
    const { stdout, stderr } = await cli(['run', scratchDir(), '--config', config, '--bs', '8k', '--json']);
    expect(stderr).toBe('');
    expect(JSON.parse(stdout)).toMatchObject({
      read: { ios: 8 },
      write: { ios: 8 },
      workloads: [{ name: 'a' }, { name: 'b' }],
    });
  });

  it('does not overwrite a file without --destroy-data', async () => {
    const precious = scratchFile('precious');
    const { code, stderr } = await cli([
      'run',
      '--config',
      scratchFile(jobFile(`rw=write size=4k filename=${precious}`)),
    ]);
    expect([code, readFileSync(precious, 'utf8')]).toEqual([2, 'precious']);
    expect(stderr).toMatch(/destroy-data/);
  });
});
