// Start-up is timed in the benchmarks. Here: that nothing is loaded which would make it slow.
import { readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { CLI, execute, LIBRARY } from '../../support/children.ts';
import { PROJECT, scratchDir } from '../../support/files.ts';
import { needs, program } from '../../support/needs.ts';

needs(program('strace'));

async function codeLoadedBy(...args) {
  const log = join(scratchDir(), 'log');
  const { code } = await execute(['strace', '-fz', '-e', 'trace=openat', '-o', log, process.execPath, ...args]);
  expect(code).toBe(0);
  const paths = [...readFileSync(log, 'utf8').matchAll(/"(\/[^"]+\.(?:[cm]?js|node))"/g)].map(([, path]) => path);
  return [...new Set(paths)].map((path) => relative(PROJECT, path));
}

const packagesIn = (files) => [...new Set(files.flatMap((file) => /node_modules\/([^/]+)/.exec(file)?.[1] ?? []))];

test('import loads three files: no dependency, and not the addon', async () => {
  const files = await codeLoadedBy('--input-type=module', '-e', `import '${LIBRARY}'`);
  expect(files, 'dist/ must be bundled: npm run build:js').toEqual([
    'dist/index.js',
    'dist/index.cjs',
    expect.stringMatching(/^dist\/chunks\/chunk-\w+\.cjs$/),
  ]);
});

test('--version loads no command and no dependency', async () => {
  const files = await codeLoadedBy(CLI, '--version');
  expect(packagesIn(files)).toEqual([]);
  expect(files.length).toBeLessThanOrEqual(3);
});

test("a run loads only the parser of flags and the addon's finder", async () => {
  const files = await codeLoadedBy(CLI, 'run', '--pattern', 'read', '--engine', 'null', '--ios', '1');
  expect(packagesIn(files)).toEqual(['commander', 'node-gyp-build']);
});
