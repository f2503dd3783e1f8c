import { readdirSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { execute } from '../support/children.ts';
import { PROJECT } from '../support/files.ts';
import { DISK, header, need, program, setUp, URING } from '../support/needs.ts';

const DOCTEST = header('doctest/doctest.h', 'doctest-dev');
const LIBURING = setUp(
  `[ "$(node '${PROJECT}/scripts/has-liburing.cjs')" = 1 ]`,
  'install liburing 2.3 or later (Debian: liburing-dev)',
);
const sanitizer = (name) =>
  setUp(
    `program=$(mktemp) && c++ -fsanitize=${name} -x c++ - -o $program && setarch -R $program; status=$?; rm -f $program; exit $status`,
    `install the compiler's ${name} sanitizer`,
    'int main() {}',
  );

const sourcesIn = (folder) =>
  readdirSync(join(PROJECT, folder), { recursive: true })
    .filter((name) => /\.(c|cc|h)$/.test(name))
    .map((name) => join(folder, name));

async function succeed(command) {
  const { code, stdout, stderr } = await execute(command, { cwd: PROJECT });
  expect(code, stdout + stderr).toBe(0);
  return stdout;
}

describe('the C++ core', { timeout: 900_000 }, () => {
  it.for([
    { name: 'liburing-asan-ubsan', liburing: 1, sanitizers: 'address,undefined' },
    // liburing maps its rings with bare system calls, which TSan cannot see: a reused address would look like a race.
    { name: 'kernel-tsan', liburing: 0, sanitizers: 'thread' },
  ])('passes its own tests: $name', async ({ name, liburing, sanitizers }, context) => {
    need(context, program('cmake'), DOCTEST, liburing ? LIBURING : [], sanitizer(sanitizers), DISK, URING);
    const build = join('.cache', name);
    // GCC's guesses about uninitialised values go wrong under sanitizers.
    const flags = `-O1 -g1 -Werror -Wno-maybe-uninitialized -fsanitize=${sanitizers} -fno-sanitize-recover=all`;
    await succeed(['cmake', '-B', build, `-DIODYNO_LIBURING=${liburing}`, `-DCMAKE_CXX_FLAGS=${flags}`]);
    await succeed(['cmake', '--build', build, '--target', 'core-tests', '--parallel', String(availableParallelism())]);
    // Older sanitizers cannot start under the address randomisation of newer kernels.
    expect(await succeed(['setarch', '-R', join(build, 'core-tests')])).toMatch(
      /test cases: +[1-9]\d+ .* 0 failed \| 0 skipped/,
    );
  });

  it('is formatted', async (context) => {
    need(context, program('clang-format'));
    await succeed(['clang-format', '--dry-run', '--Werror', ...['native', 'bench', 'test'].flatMap(sourcesIn)]);
  });

  it('passes the linter, with either body of the ring', async (context) => {
    need(context, program('clang-tidy'), DOCTEST, LIBURING);
    const includes = ['native', 'node_modules/node-addon-api', join(dirname(process.execPath), '../include/node')];
    const flags = ['-std=c++20', '-DNAPI_CPP_EXCEPTIONS', ...includes.map((folder) => `-I${folder}`)];
    const units = sourcesIn('native').filter((path) => path.endsWith('.cc'));
    const commands = [
      ...units.map((path) => [path, '--', ...flags, '-DIODYNO_LIBURING=1']),
      ['native/engines/io_uring.cc', '--', ...flags, '-DIODYNO_LIBURING=0'],
      ...['bench/bare.c', 'test/rigs/no-uring.c'].map((path) => [path, '--']),
    ];
    const worker = async () => {
      while (commands.length > 0) await succeed(['clang-tidy', '--quiet', ...commands.pop()]);
    };
    await Promise.all(Array.from({ length: availableParallelism() }, worker));
  });

  it('keeps N-API in addon.cc', () => {
    const users = sourcesIn('native').filter((path) =>
      /#include <(napi|node_api)\.h>/.test(readFileSync(join(PROJECT, path), 'utf8')),
    );
    expect(users).toEqual(['native/addon.cc']);
  });
});
