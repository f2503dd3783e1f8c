import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import { PROJECT } from '../../support/files.ts';

const THIS_FILE = relative(PROJECT, fileURLToPath(import.meta.url));
const SOURCES = readdirSync(join(PROJECT, 'test'), { recursive: true, encoding: 'utf8' })
  .map((name) => join('test', name))
  .filter((path) => path.endsWith('.ts') && path !== THIS_FILE);

const findMatching = (paths, pattern) =>
  paths.filter((path) => pattern.test(readFileSync(join(PROJECT, path), 'utf8')));

// Anywhere else, a second attempt could hide a race in the product.
it('only tests in test/timing are retried', () => {
  const paths = [...SOURCES.filter((path) => !path.startsWith('test/timing/')), 'vitest.config.ts', 'package.json'];
  expect(findMatching(paths, /\bretry\s*[:,}]|--retry\b/)).toEqual([]);
});

it('unit tests import no build, and nothing that starts a program', () => {
  const paths = SOURCES.filter((path) => path.startsWith('test/unit/'));
  const forbidden = /from '(iodyno|node:child_process|.*\/dist\/.*|.*\/support\/(children|needs|runs)\.ts)'/;
  expect(findMatching(paths, forbidden)).toEqual([]);
});
