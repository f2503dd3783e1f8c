// Another program changes a file after the run was planned: before its layout, during it, or before its job.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { runFio } from '../../../dist/index.js';
import { inChild, onFaultfs } from '../../support/children.ts';
import { KiB, MiB, scratchDir } from '../../support/files.ts';
import { words } from '../../support/fio.ts';
import { FAULTFS, needs } from '../../support/needs.ts';

const head = (path, bytes) => fs.readFileSync(path).subarray(0, bytes).toString('latin1');
const hasZeroBlock = (path) => fs.readFileSync(path).includes(Buffer.alloc(512));

/** Runs `job` after a first job, and calls `change` when that one's file has been laid out. Resolves with the error's code. */
function changeAfterPlanning(cwd, job, change, destroyData = true) {
  let isChanged = false;
  const onProgress = () => void (isChanged ||= change() ?? true);
  const args = words(`--name=first --size=4k --name=j --filename=f ${job}`);
  return runFio({ args }, { cwd, destroyData, onProgress }).then(
    () => null,
    ({ code }) => code,
  );
}

describe('a layout by path', () => {
  it.for([64 * KiB, 17 * MiB])('to %i bytes goes on after what was appended', async (size) => {
    const cwd = scratchDir();
    const path = join(cwd, 'f');
    fs.writeFileSync(path, 'old ');
    expect(await changeAfterPlanning(cwd, `--size=${size}`, () => fs.appendFileSync(path, 'new'))).toBe(null);
    expect([head(path, 7), fs.statSync(path).size, hasZeroBlock(path)]).toEqual(['old new', size, false]);
  });

  it('leaves no hole in a file that was shortened', async () => {
    const cwd = scratchDir();
    const path = join(cwd, 'f');
    fs.writeFileSync(path, 'x'.repeat(32 * KiB));
    expect(await changeAfterPlanning(cwd, '--size=64k', () => fs.truncateSync(path, 1))).toBe(null);
    expect([fs.statSync(path).size, hasZeroBlock(path)]).toEqual([64 * KiB, false]);
  });

  it.for([
    { destroyData: true, bytes: 100, code: null, size: 64 * KiB },
    { destroyData: false, bytes: 100, code: 'WOULD_DESTROY_DATA', size: 100 },
    { destroyData: false, bytes: 128 * KiB, code: null, size: 128 * KiB },
  ])('keeps the $bytes bytes of a file that appeared (destroyData $destroyData)', async (row) => {
    const cwd = scratchDir();
    const [path, text] = [join(cwd, 'f'), 'x'.repeat(row.bytes)];
    const appear = () => fs.writeFileSync(path, text);
    expect(await changeAfterPlanning(cwd, '--size=64k', appear, row.destroyData)).toBe(row.code);
    expect([head(path, row.bytes), fs.statSync(path).size]).toEqual([text, row.size]);
  });
});

describe('during a layout by path', () => {
  needs(FAULTFS);

  /** Lays out the files a, b and c, of which b exists. `script` runs while the first write stalls. */
  async function changeDuringLayout(faults, script) {
    const { value } = await onFaultfs(
      { STALL_AT: '1', STALL_US: '400000', ...faults },
      async ({ iodyno, fs: files, sh, sleep, failure, env, input }) => {
        process.chdir(env.RIG_BACKING);
        files.writeFileSync('b', 'old ');
        const args = ['--name=j', '--filename=a:b:c', '--filesize=8k', '--fallocate=none'];
        const running = failure(iodyno.runFio({ args }, { cwd: env.RIG_DIR, destroyData: true }));
        while (!files.statSync('a', { throwIfNoEntry: false })?.size) await sleep(1);
        sh(input);
        const { code } = await running;
        const texts = files.readdirSync('.').map((name) => [name, files.readFileSync(name, 'latin1')]);
        return { code, ...Object.fromEntries(texts) };
      },
      script,
    );
    return value;
  }

  it('bytes that are added to this file and to later ones stay', async () => {
    const { code, a, b, c } = await changeDuringLayout({}, 'for f in a b c; do printf new >>$f; done');
    expect([code, a.slice(8 * KiB), b.slice(0, 7), c.slice(0, 3)]).toEqual(['did not fail', 'new', 'old new', 'new']);
    expect([b.length, c.length]).toEqual([8 * KiB, 8 * KiB]);
  });

  it("a failure takes back the layout's own bytes, and no others", async () => {
    const outcome = await changeDuringLayout({ EIO_AT: '2' }, 'printf new >>b; printf mine >c');
    expect(outcome).toEqual({ code: 'IO_ERROR', b: 'old new', c: 'mine' });
  });

  it('a failure does not delete a file that has replaced one of its own', async () => {
    const outcome = await changeDuringLayout({ EIO_AT: '1' }, 'printf mine >x; mv x a');
    expect(outcome).toEqual({ code: 'IO_ERROR', a: 'mine', b: 'old ' });
  });
});

describe('without destroyData, a file that is renamed onto the path of a fio job', () => {
  it.for([
    ['--rw=write', 'WOULD_DESTROY_DATA'],
    ['--rw=write --create_on_open=1', 'WOULD_DESTROY_DATA'],
    ['--rw=read --unlink_each_loop=1 --loops=2', 'WOULD_DESTROY_DATA'],
    ['--ioengine=filedelete', 'WOULD_DESTROY_DATA'],
    ['--rw=read --unlink=1', undefined],
  ])('is left alone: %s', async ([job, code]) => {
    const cwd = scratchDir();
    const text = 'x'.repeat(8 * KiB);
    fs.writeFileSync(join(cwd, 'mine'), text);
    const args = words(`--name=j --filename=f --size=8k --exec_prerun='mv mine f' ${job}`);
    const outcome = await runFio({ args }, { cwd, env: process.env, allowExec: true }).catch((error) => error);
    expect([outcome.code, fs.readFileSync(join(cwd, 'f'), 'utf8')]).toEqual([code, text]);
  });

  it.for([
    '--rw=write --numjobs=4 --create_on_open=1 --unlink_each_loop=1 --loops=500',
    '--ioengine=filecreate --name=then --filename=f --size=8k --rw=write --stonewall',
  ])('is not mistaken for one that the run made: %s', async (job) => {
    const cwd = scratchDir();
    await runFio({ args: words(`--name=j --filename=f --size=8k ${job} --unlink=1`) }, { cwd });
    expect(fs.readdirSync(cwd)).toEqual([]);
  });
});

it.for([{}, { IODYNO_NO_ADDON: '1' }])(
  'a layout by descriptor keeps what was added since planning: %o',
  async (env) => {
    const outcomes = await inChild(
      async ({ iodyno, fs: files, failure, input: dir }) => {
        const small = { pattern: 'read', blockSize: '4KiB', size: '64KiB', ios: 1, direct: false };
        const runWithChange = async (target, size, change) => {
          let isChanged = false;
          const onProgress = () => void (isChanged ||= change() ?? true);
          const workload = [
            { ...small, target: dir },
            { ...small, pattern: 'write', size, offset: size, target },
          ];
          return (await failure(iodyno.run({ workload, onProgress }))).code;
        };
        const [file, kept] = [`${dir}/f`, { dir, keep: 'kept' }];
        files.writeFileSync(file, 'old ');
        await iodyno.run({ target: kept, workload: small });
        return [
          await runWithChange({ file, destroyData: true }, '64KiB', () => files.appendFileSync(file, 'new')),
          files.readFileSync(file, 'latin1').slice(0, 7),
          await runWithChange(kept, '128KiB', () => files.writeFileSync(`${dir}/kept`, 'mine')),
          files.readFileSync(`${dir}/kept`, 'latin1').slice(0, 7),
          files.readdirSync(dir),
        ];
      },
      { env, input: scratchDir() },
    );
    expect(outcomes).toEqual(['did not fail', 'old new', 'WOULD_DESTROY_DATA', 'mine', ['f', 'kept']]);
  },
);
