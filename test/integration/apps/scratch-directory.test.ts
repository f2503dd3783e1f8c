import { once } from 'node:events';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, it } from 'vitest';
import { readLimits } from '../../../src/os/linux/system.ts';
import { requireResources } from '../../../src/target/resources.ts';
import { removeAbandonedScratch, makeScratchDirectory } from '../../../src/target/scratch-directory.ts';
import { execute, launch, withMounts } from '../../support/children.ts';
import { PROJECT, scratchDir } from '../../support/files.ts';
import { MOUNTS, need } from '../../support/needs.ts';

const MODULE = JSON.stringify(pathToFileURL(join(PROJECT, 'dist/target/scratch-directory.js')).href);
const node = (script, ...args) => [
  process.execPath,
  '--input-type=module',
  '--eval',
  `import * as scratch from ${MODULE}; const [, dir] = process.argv; ${script}`,
  ...args,
];

/** A process that holds a scratch directory with a file in it. */
async function startOwner(dir, wrap = []) {
  const script = `process.stdout.write((await scratch.makeScratchDirectory(dir)).path); setInterval(() => {}, 1e3)`;
  const { child, output, done } = launch([...wrap, ...node(script, dir)]);
  await once(child.stdout, 'data');
  const work = output.stdout;
  fs.writeFileSync(join(work, 'data'), 'x');
  return { work, directory: dirname(work), kill: async () => child.kill('SIGKILL') && (await done) };
}

async function abandoned(dir) {
  const held = await startOwner(dir);
  await held.kill();
  return held;
}

function editOwnerRecord(directory, change, ownerChange = {}) {
  const path = join(directory, 'owner.json');
  const record = JSON.parse(fs.readFileSync(path, 'utf8'));
  fs.writeFileSync(path, JSON.stringify({ ...record, ...change, owner: { ...record.owner, ...ownerChange } }));
}

describe('a scratch directory', () => {
  it('is removed with its contents, but not the targets of its links', async () => {
    const [dir, theirs] = [scratchDir(), scratchDir()];
    fs.writeFileSync(join(theirs, 'precious'), 'x');
    const { path, remove } = await makeScratchDirectory(dir);
    expect(fs.readdirSync(path)).toEqual([]);
    fs.mkdirSync(join(path, 'a/é/c'), { recursive: true });
    fs.writeFileSync(Buffer.concat([Buffer.from(`${path}/a/`), Buffer.from([0xff])]), 'x');
    fs.symlinkSync(theirs, join(path, 'a/link'));
    await remove();
    expect([fs.readdirSync(dir), fs.readdirSync(theirs)]).toEqual([[], ['precious']]);
  });

  it('is removed even if it is deeper than the limit on open files', async () => {
    const dir = scratchDir();
    const { work } = await abandoned(dir);
    fs.mkdirSync(join(work, 'a/'.repeat(300)), { recursive: true });
    await execute(['prlimit', '--nofile=100', ...node('await scratch.removeAbandonedScratch(dir)', dir)]);
    expect(fs.readdirSync(dir)).toEqual([]);
  });

  it('names a target that does not exist', async () => {
    await expect(makeScratchDirectory(join(scratchDir(), 'absent'))).rejects.toMatchObject({
      code: 'TARGET_NOT_FOUND',
    });
  });

  it("is removed after a kill by concurrent runs, which keep each other's", async () => {
    const dir = scratchDir();
    const { directory } = await abandoned(dir);
    // A reused process id does not keep it.
    editOwnerRecord(directory, {}, { pid: process.pid });
    const made = await Promise.all([1, 2, 3, 4].map(() => makeScratchDirectory(dir)));
    expect(await removeAbandonedScratch(dir)).toEqual([]);
    expect(fs.readdirSync(dir).map((name) => join(dir, name, 'work'))).toEqual(made.map(({ path }) => path).toSorted());
    await Promise.all(made.map((one) => one.remove()));
    expect(fs.readdirSync(dir)).toEqual([]);
  });

  it('stays while its owner lives in another PID namespace, and no longer', async (context) => {
    need(context, MOUNTS);
    const dir = scratchDir();
    const { directory, kill } = await startOwner(dir, ['unshare', '--pid', '--kill-child', '--mount-proc']);
    expect(await removeAbandonedScratch(dir)).toEqual([]);
    await kill();
    await expect.poll(() => removeAbandonedScratch(dir), { timeout: 10_000 }).toEqual([directory]);
  });

  it.for([
    ['the filesystem has no sockets', (directory) => editOwnerRecord(directory, { hasSocket: false })],
    ['its socket was unlinked', (directory) => fs.unlinkSync(join(directory, 'alive'))],
  ])('falls back to the pid if %s', async ([, change]) => {
    const dir = scratchDir();
    const { directory, kill } = await startOwner(dir);
    change(directory);
    expect(await removeAbandonedScratch(dir)).toEqual([]);
    await kill();
    expect(await removeAbandonedScratch(dir)).toEqual([directory]);
  });

  it("stays if it is another host's, in use, added to, a copy, a link, or only named like ours", async () => {
    const [dir, elsewhere] = [scratchDir(), scratchDir()];
    const [remote, used, added, original] = await Promise.all(
      [dir, dir, dir, elsewhere].map((at) => startOwner(at)),
    ).then(async (all) => (await Promise.all(all.map(({ kill }) => kill()))) && all);
    editOwnerRecord(remote.directory, {}, { boot: 'another', isLocal: false });
    launch(['sleep', '60'], { cwd: used.work });
    fs.writeFileSync(join(added.directory, 'notes.txt'), 'mine');
    await execute(['cp', '-a', original.directory, dir]);
    fs.symlinkSync(original.directory, join(dir, 'iodyno-scratch-000000000000'));
    fs.mkdirSync(join(dir, 'iodyno-scratch-111111111111/work'), { recursive: true });
    const before = fs.readdirSync(dir, { recursive: true });
    expect(await removeAbandonedScratch(dir)).toEqual([]);
    expect(fs.readdirSync(dir, { recursive: true })).toEqual(before);
    expect(await removeAbandonedScratch(elsewhere)).toEqual([original.directory]);
  });

  it('never empties what is mounted in it', async (context) => {
    need(context, MOUNTS);
    const [dir, theirs] = [scratchDir(), scratchDir()];
    fs.writeFileSync(join(theirs, 'precious'), 'x');
    const { work } = await abandoned(dir);
    const script = `
      const { path, remove } = await scratch.makeScratchDirectory(dir);
      (await import('node:child_process')).execSync('mkdir m && mount --bind ${theirs} m', { cwd: path });
      await remove().catch((error) => console.log(error.message));`;
    const { stdout } = await execute([...withMounts(`mount --bind ${theirs} ${work}`), ...node(script, dir)]);
    expect(stdout).toMatch(/could not be removed \(EBUSY\)/);
    expect([fs.readdirSync(theirs), fs.readdirSync(work)]).toEqual([['precious'], ['data']]);
  });
});

it.for([
  ['NOT_ENOUGH_SPACE', (scale) => ({ diskBytes: scale * 2 ** 46 })],
  ['NOT_ENOUGH_MEMORY', (scale) => ({ diskBytes: 0, memoryBytes: scale * 2 ** 46 })],
  ['RESOURCE_LIMIT', (scale) => ({ diskBytes: 0, openFiles: scale * 2 * (readLimits().openFiles ?? 0) })],
])('%s names a scale that fits, and not a much smaller one', async ([code, needsAt]) => {
  const dir = scratchDir();
  const error = await requireResources('It', dir, 1, needsAt).catch((refusal) => refusal);
  expect(error.code).toBe(code);
  const scale = Number(/scale:? ([\d.]+)\.$/.exec(error.message)[1]);
  await requireResources('It', dir, scale * 0.9, needsAt);
  await expect(requireResources('It', dir, scale * 2, needsAt)).rejects.toMatchObject({ code });
});
