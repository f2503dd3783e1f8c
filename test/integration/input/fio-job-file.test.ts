// The parts of the job file parser that are checked against other programs. The rest is in test/unit/fio.
import { execFileSync } from 'node:child_process';
import { cpus, totalmem } from 'node:os';
import { describe, expect, it } from 'vitest';
import { readInvocation } from '../../../src/fio/parse/invocation.ts';
import { KiB, MiB, scratchDir, scratchFile } from '../../support/files.ts';
import { words } from '../../support/fio.ts';

const readArgs = (args, env = {}) => readInvocation({ args }, { cwd: '.', env, allowsStdin: false });
const fromFile = (contents, line = '', env = {}) =>
  readArgs(['--parse-only', ...words(line), scratchFile(contents, 'job.fio')], env);
const firstJob = async (invocation) => (await invocation).jobs[0];
const all = (value) => [value, value, value];

describe('a job file', () => {
  it('has variables, keywords and arithmetic', async () => {
    const text = '[a]\n${KEY}=${N}k\nsize=$mb_memory/7*4096\nnumjobs=$ncpus\nbs=$pagesize\ndirectory=/mnt/$ncpus';
    expect((await firstJob(fromFile(text, '', { KEY: 'offset', N: '8' }))).options).toMatchObject({
      offset: { bytes: 8 * KiB },
      size: { bytes: Math.floor(totalmem() / MiB / 7) * 4096 },
      numjobs: cpus().length,
      bs: all(Number(execFileSync('getconf', ['PAGESIZE']))),
      directory: [`/mnt/${cpus().length}`],
    });
  });

  it('becomes a command line that a shell turns into the same jobs', async () => {
    const text =
      "[global]\nbs=8k\n[a b]\nexec_prerun=echo 'x' $y > z\ndescription=`id`\n[global]\nrw=write\n[c]\nthread";
    const { text: command } = await fromFile(text, '--showcmd');
    const args = execFileSync('sh', ['-c', `fio() { printf '%s\\0' "$@"; }; ${command}`], {
      encoding: 'utf8',
      cwd: scratchDir(),
    });
    const again = await readArgs(args.split('\0').slice(0, -1));
    expect(again.jobs.map(({ options }) => options)).toEqual((await fromFile(text)).jobs.map(({ options }) => options));
  });
});
