import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { backendFor } from '../../../src/backend/client.ts';
import { scratchDir } from '../../support/files.ts';

const MiB = 2 ** 20;
const { EINVAL, ENOTDIR, ENOTEMPTY } = constants.errno;

function createTree(): (...names: string[]) => string[] {
  const root = scratchDir();
  writeFileSync(join(root, 'file'), Buffer.alloc(MiB, 1));
  writeFileSync(join(root, 'sparse'), '');
  truncateSync(join(root, 'sparse'), 2 * MiB);
  mkdirSync(join(root, 'full/empty'), { recursive: true });
  symlinkSync('file', join(root, 'link'));
  symlinkSync('absent', join(root, 'dangling'));
  symlinkSync('/dev/null', join(root, 'null'));
  execFileSync('mkfifo', [join(root, 'fifo')]);
  return (...names) => names.map((name) => join(root, name));
}

describe.each(['sync', 'node-fs'] as const)('path operations in the backend of %s', (engine) => {
  it('statPaths follows links, and agrees with locate', async () => {
    const { callAsync } = await backendFor(engine);
    const paths = createTree()(
      'file',
      'link',
      'full',
      'fifo',
      'null',
      'absent',
      'dangling',
      'file/inside',
      'file\0more',
    );
    const statuses = await callAsync('statPaths', { paths });
    expect(statuses.map(({ kind, errno, size }) => [kind, errno, size])).toEqual([
      ['file', 0, MiB],
      ['file', 0, MiB],
      ['dir', 0, 0],
      ['other', 0, 0],
      ['character', 0, 0],
      ['missing', 0, 0],
      ['dangling', 0, 0],
      ['missing', ENOTDIR, 0],
      ['missing', EINVAL, 0],
    ]);
    for (const [i, path] of paths.slice(0, 5).entries()) {
      const { file, facts } = await callAsync('locate', { path });
      await callAsync('close', { files: [file] });
      expect(statuses[i]).toMatchObject({ identity: facts.identity, device: i === 4 ? '1:3' : facts.device });
    }
  });

  it('examinePaths adds up the regular files, and skips the rest', async () => {
    const { callAsync } = await backendFor(engine);
    const paths = createTree()('file', 'fifo', 'sparse', 'absent', 'full', 'null', 'sparse');
    const regions = paths.map((path) => ({ path, offset: 0, size: MiB }));
    expect(await callAsync('examinePaths', { regions, cache: false })).toMatchObject({
      holes: 2 * MiB,
      cachedShare: null,
    });
    const { cachedShare } = await callAsync('examinePaths', { regions, cache: true });
    expect(cachedShare).toEqual(engine === 'sync' ? expect.closeTo(1 / 3) : null);
  });

  it('removePaths removes only files and directories, and stops at the first failure', async () => {
    const { callAsync } = await backendFor(engine);
    const inTree = createTree();
    const remove = (directories: boolean, ...names: string[]) =>
      callAsync('removePaths', { paths: inTree(...names), directories });
    expect(await remove(false, 'absent', 'fifo', 'null', 'full/empty', 'link', 'file\0more', 'sparse')).toBeNull();
    expect(await remove(true, 'fifo', 'full', 'file')).toEqual({ index: 1, errno: ENOTEMPTY });
    expect(await remove(true, 'full/empty', 'full')).toBeNull();
    expect(readdirSync(inTree('.')[0]).toSorted()).toEqual(['dangling', 'fifo', 'file', 'null']);
  });
});
