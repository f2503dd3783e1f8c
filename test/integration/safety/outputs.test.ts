import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { check, format, run } from '../../../dist/index.js';
import { cli, rig } from '../../support/children.ts';
import { KiB, scratchDir } from '../../support/files.ts';
import { expectSame, ours } from '../../support/fio.ts';
import { LOOP, need } from '../../support/needs.ts';

describe.concurrent("fio's jobs", () => {
  it('may share logs of one kind, and the output of their commands', async (context) => {
    const names = await expectSame(context, async (runner) => {
      const shared = '--per_job_logs=0 --write_lat_log=l --write_iolog=trace --exec_prerun=true';
      await runner.stdout(`--size=16k --filename=f ${shared} --name=a --numjobs=2 --name=a --stonewall`);
      return runner.names();
    });
    expect(names).toEqual(['a.prerun.txt', 'f', 'l_clat.log', 'l_lat.log', 'l_slat.log', 'trace']);
  });

  it.for(['--filename=new/f', '--filename=f --exec_prerun=mkdir${IFS}new'])(
    'may log to a directory that the run makes: %s',
    async (args, context) => {
      const runner = ours(context);
      await runner.stdout(`--name=a --size=16k --write_bw_log=new/l ${args}`);
      expect(runner.names()).toContain('new/l_bw.1.log');
    },
  );

  it.for([
    ['--write_lat_log=absent/l', 'its directory does not exist'],
    ['--write_iolog=.', 'it is a directory'],
    ['--rw=write --verify=md5 --aux-path=absent', 'verify_state_save=0'],
    ['--rw=trim', 'cannot be trimmed'],
  ])('fail before the layout: %s', async ([args, words], context) => {
    const runner = ours(context);
    const { code, stderr } = await runner.run(`--name=a --size=16k ${args}`);
    expect([code, stderr, runner.names()]).toEqual([1, expect.stringContaining(words), []]);
  });

  it('keep the verify state that they load from the report', async (context) => {
    const runner = ours(context);
    const job = '--name=a --size=16k --rw=write --verify=md5';
    await runner.stdout(job);
    const state = runner.bytes('local-a-0-verify.state');
    const { code } = await runner.run(`${job} --verify_only=1 --verify_state_load=1 --output=local-a-0-verify.state`);
    expect([code, runner.bytes('local-a-0-verify.state')]).toEqual([1, state]);
    await runner.stdout(`${job} --verify_state_load=1`);
  });

  it('keep a job file that is standard input', async (context) => {
    const runner = ours(context);
    runner.write('job', '[a]\nsize=16k\n');
    const { code } = await runner.run('--output=job -', { wrap: ['sh', '-c', 'exec "$@" < job', 'sh'] });
    expect([code, runner.text('job')]).toEqual([1, '[a]\nsize=16k\n']);
  });

  it('keep an input that a link would reach once the layout has made a directory', async (context) => {
    const runner = ours(context);
    runner.write('job', '[a]\nsize=16k\nfilename=new/f\nwrite_iolog=link\n');
    symlinkSync('new/../job', runner.path('link'));
    expect((await runner.run('job')).stderr).toContain('the run itself uses that file');
  });
});

describe.concurrent('the iodyno command saves no report', () => {
  it('over kept scratch', async (context) => {
    const cwd = scratchDir(context);
    const args = ['run', '.', '--pattern', 'read', '--size', '1m', '--keep', 'kept', '--output', `${cwd}/kept`];
    const { code, stdout } = await cli([...args, '--json'], { cwd, context });
    expect([code, JSON.parse(stdout).code, existsSync(join(cwd, 'kept'))]).toEqual([2, 'INVALID_OPTION', false]);
  });

  it('on a block device, or over the file behind one', async (context) => {
    need(context, LOOP);
    const script = 'for to in $RIG_DEV $(losetup -nO BACK-FILE $RIG_DEV); do "$@" $RIG_DEV --output $to; echo $?; done';
    const wrap = [...rig('with-loop', '--size', '8M'), 'sh', '-c', script, 'sh'];
    const { stdout, stderr } = await cli(['info'], { wrap, context });
    expect([stdout, stderr]).toEqual(['2\n2\n', expect.stringMatching(/is a block device[^]*is in use/)]);
  });
});

describe('a saved report is not measured', async () => {
  const result = await run({ workload: { engine: 'null', pattern: 'read', ios: 100 } });
  const json = JSON.stringify(result, null, 2);
  const workload = { pattern: 'read', blockSize: 64, ios: 1, direct: false, engine: 'sync' };
  const save = (name, contents) => {
    const path = join(scratchDir(), name);
    writeFileSync(path, contents);
    return path;
  };

  it.for([
    ['result.json', json.padEnd(64 * KiB)],
    ['utf16', Buffer.from(`\ufeff${json}`.padEnd(9999), 'utf16le')],
    ...['text', 'markdown', 'csv', 'html', 'prometheus', 'pts-xml'].map((as) => [as, format(result, as).padEnd(9999)]),
  ])('as %s', async ([name, contents]) => {
    const limits = [{ metric: 'read.iops', min: 1 }];
    await expect(check({ target: save(name, contents), workload, limits })).rejects.toThrow(/is a saved report/);
  });

  it('by the command, whatever else is wrong with it as a target', async () => {
    const path = save('result.json', json);
    const { code, stderr } = await cli(['check', path, '--preset', 'wal']);
    expect([code, stderr, readFileSync(path, 'utf8')]).toEqual([2, expect.stringContaining('is a saved report'), json]);
  });

  it('but other JSON and odd-sized data are', async () => {
    for (const contents of [JSON.stringify({ kind: 'Pod', pad: 'x'.repeat(999) }), randomBytes(999)])
      expect((await run({ target: save('data.json', contents), workload })).read.ios).toBe(1);
  });
});
