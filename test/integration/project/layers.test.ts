import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { PROJECT } from '../../support/files.ts';

const ARCHITECTURE = readFileSync(join(PROJECT, 'docs/architecture.md'), 'utf8');

/** The folders below `root` that each row of the page's table names. */
const rowsOf = (root) =>
  [...ARCHITECTURE.matchAll(new RegExp(`^\\| \`${root}/[^|]*`, 'gm'))].map(([cell]) =>
    [...cell.matchAll(/\/(\w+)\//g)].map(([, name]) => name),
  );

const LAYERS = [...rowsOf('src'), ['index.ts']];
const layerOf = (path) => LAYERS.findIndex((names) => names.includes(path.split('/')[0]));

it('imports point one way', () => {
  const sources = readdirSync(join(PROJECT, 'src'), { recursive: true, encoding: 'utf8' }).filter((path) =>
    path.endsWith('.ts'),
  );
  const upward = sources.flatMap((path) =>
    [...readFileSync(join(PROJECT, 'src', path), 'utf8').matchAll(/(?:from |import\()'(\.[^']+)'/g)]
      .filter(([, imported]) => layerOf(join(dirname(path), imported)) > layerOf(path))
      .map(([, imported]) => `${path} imports ${imported}`),
  );
  expect(sources.filter((path) => layerOf(path) < 0)).toEqual([]);
  expect(upward).toEqual([]);
});

it.for(['src', 'native'])('docs/architecture.md has each folder of %s once', (root) => {
  const folders = readdirSync(join(PROJECT, root), { withFileTypes: true }).filter((entry) => entry.isDirectory());
  const named: string[] = rowsOf(root).flat();
  expect(named.toSorted()).toEqual(folders.map(({ name }) => name).toSorted());
});
