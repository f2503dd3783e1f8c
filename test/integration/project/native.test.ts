import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { ALL_PASSED, DOCTEST, LIBURING, runCoreTests, succeedInProject as succeed } from '../../support/core-tests.ts';
import { PROJECT, scratchDir } from '../../support/files.ts';
import { need, program } from '../../support/needs.ts';

const listSources = (directory) =>
  readdirSync(join(PROJECT, directory), { recursive: true })
    .filter((name) => /\.(c|cc|h)$/.test(name))
    .map((name) => join(directory, name));

describe('the C++ core', { timeout: 900_000 }, () => {
  // The other tests cover liburing: the addon uses it wherever it is installed.
  it("passes its own tests with io_uring's raw system calls, under ASan and UBSan", async (context) => {
    expect(await runCoreTests(context, 'kernel', 'address,undefined')).toMatch(ALL_PASSED);
  });

  it('is formatted', async (context) => {
    need(context, program('clang-format'));
    await succeed(['clang-format', '--dry-run', '--Werror', ...['native', 'bench', 'test'].flatMap(listSources)]);
  });

  it('passes the linter, with and without liburing', async (context) => {
    need(context, program('clang-tidy'), DOCTEST, LIBURING);
    const includes = ['native', 'node_modules/node-addon-api', join(dirname(process.execPath), '../include/node')];
    const flags = ['-std=c++20', '-DNAPI_CPP_EXCEPTIONS', ...includes.map((directory) => `-I${directory}`)];
    const sources = listSources('native').filter((path) => path.endsWith('.cc'));
    // The linter's time goes to the system's headers, so it gets the files that can share a unit together.
    const joinSources = (pattern) => {
      const unit = join(scratchDir(), 'unit.cc');
      const lines = sources.filter((path) => pattern.test(path)).map((path) => `#include "${path}"  // NOLINT\n`);
      writeFileSync(unit, lines.join(''));
      return unit;
    };
    const [core, tests] = [/^native\/(?!bridge\/|test\/).*\//, /^native\/test\/(?!main)/];
    const units = [
      ...sources.filter((path) => !core.test(path) && !tests.test(path)),
      ...[core, tests].map(joinSources),
    ];
    const commands = [
      ...units.map((path) => [path, '--', ...flags, '-I.', '-DIODYNO_LIBURING=1']),
      ['native/engines/io_uring.cc', '--', ...flags, '-DIODYNO_LIBURING=0'],
      ['bench/core.cc', '--', ...flags],
      ...['bench/bare.c', 'test/rigs/no-uring.c'].map((path) => [path, '--']),
    ];
    const worker = async () => {
      while (commands.length > 0)
        await succeed(['clang-tidy', '--quiet', '--config-file=.clang-tidy', ...commands.pop()]);
    };
    await Promise.all(Array.from({ length: availableParallelism() }, worker));
  });

  it('keeps N-API in addon.cc', () => {
    const users = listSources('native').filter((path) =>
      /#include <(napi|node_api)\.h>/.test(readFileSync(join(PROJECT, path), 'utf8')),
    );
    expect(users).toEqual(['native/addon.cc']);
  });
});
