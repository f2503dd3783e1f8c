import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { PROJECT } from '../support/files.ts';

// Folders on one line may use each other's types.
const LAYERS = [
  ['common'],
  ['contract'],
  ['workload'],
  ['plan'],
  ['native', 'portable'],
  ['target'],
  ['result'],
  ['run'],
  ['cluster'],
  ['experiment'],
  ['suites'],
  ['formats'],
  ['fio'],
  ['cli', 'index.ts'],
];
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
