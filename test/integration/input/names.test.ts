// A name is used as it was given, or refused. It is never changed.
import { readdirSync } from 'node:fs';
import { plan, runFio } from 'iodyno';
import { describe, expect, it } from 'vitest';
import { scratchDir } from '../../support/files.ts';
import { ours } from '../../support/fio.ts';
import { tryInScript } from '../../support/scripts.ts';

const latin1 = (text) => Buffer.from(text, 'latin1');
const STRAY = latin1('; größe\n');
const trace = (name) => `fio version 2 iolog\n${name} add\n${name} open\n${name} write 0 4096\n`;

describe.concurrent('a name', () => {
  it('in UTF-8 is kept beside a stray byte in a comment, also in an include', async (context) => {
    const runner = ours(context);
    runner.write('job', Buffer.concat([STRAY, Buffer.from('[a]\nsize=8k\nfilename=café.dat\ninclude more\n')]));
    runner.write('more', Buffer.concat([STRAY, Buffer.from('filename=naïve.dat\n')]));
    await runner.stdout('job');
    expect(runner.names()).toEqual(['café.dat', 'job', 'more', 'naïve.dat']);
  });

  it('is not affected by such a byte in a description', async (context) => {
    const runner = ours(context);
    runner.write('job', latin1('[a]\ndescription=café\nsize=4k\nfilename=x\n'));
    expect((await runner.json('job')).jobs[0].desc).toBe('caf\ufffd');
  });

  it('in a trace must be UTF-8, unless the replay is redirected', async (context) => {
    const runner = ours(context);
    const replay = (options) => runFio(`[a]\n${options}`, { cwd: runner.dir });
    runner.write('bad', latin1(trace('café')));
    runner.write('good', trace('caf\ufffd'));
    await expect(replay('read_iolog=bad')).rejects.toThrow(/bad has a byte on line 2 that is not UTF-8/);
    expect(runner.names()).toEqual(['bad', 'good']);
    await replay('read_iolog=bad\nreplay_redirect=other');
    await replay('read_iolog=good');
    expect(runner.names()).toEqual(['bad', 'caf\ufffd', 'good', 'other']);
  });

  it('in an argument, a variable or a directory must be UTF-8', async (context) => {
    const script = String.raw`
      bad=$'caf\xe9'; mkdir below "in$bad"; touch "below/$bad"; printf '[a]\nsize=4k\nfilename=%s\n' '$''{NAME}' >job
      try argument fio --size=4k --filename=$bad
      try output iodyno run --engine null --pattern read --ios 1 --format json --output $bad
      NAME=$bad try variable "$NODE" "$FIO" job
      NAME=$bad try command fio --ioengine=null --size=4k --exec_prerun='touch $NAME'
      try opendir fio --opendir=below --size=4k --rw=write
      (cd "in$bad"; try directory iodyno run . --pattern read)
      try changed test -z "$(find . -name $'*\xef\xbf\xbd*')"
      OTHER=$bad NAME=$'x\xef\xbf\xbd' try intact "$NODE" "$FIO" job --output=$'y\xef\xbf\xbd'`;
    expect(await tryInScript(context, script)).toEqual({
      argument: expect.stringMatching(/^1 .*"--filename=caf." is not UTF-8/),
      output: expect.stringMatching(/^2 .*"caf." is not UTF-8/),
      variable: expect.stringMatching(/^1 .*line 3: the environment variable NAME is not UTF-8/),
      command: expect.stringMatching(/^1 .*NAME is not UTF-8/),
      opendir: expect.stringMatching(/^1 .*below\/caf. is not UTF-8/),
      directory: expect.stringMatching(/^2 .*current directory is not UTF-8/),
      changed: '0',
      intact: '0',
    });
  });

  it('with a lone surrogate is refused by the library', async (context) => {
    const cwd = scratchDir(context);
    const name = 'caf\udce9';
    const attempts = [
      () => runFio(`[a]\nsize=4k\nfilename=${name}`, { cwd }),
      () => runFio({ args: ['--name=a', '--size=4k', `--filename=${name}`] }, { cwd }),
      () => runFio('[a]\nsize=4k\nfilename=${NAME}', { cwd, env: { NAME: name } }),
      () => plan({ target: { file: `${cwd}/${name}` }, workload: { pattern: 'write', size: '1m' } }),
      () => plan({ target: { dir: cwd, keep: name }, workload: { pattern: 'write', size: '1m' } }),
    ];
    for (const attempt of attempts) await expect(attempt()).rejects.toThrow(/UTF-8/);
    expect(readdirSync(cwd)).toEqual([]);
  });
});
