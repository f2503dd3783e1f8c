// The C++ core's own tests, built under sanitizers.
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { expect } from 'vitest';
import { execute } from './children.ts';
import { PROJECT } from './files.ts';
import { DISK, header, need, program, installable, URING } from './needs.ts';

export const DOCTEST = header('doctest/doctest.h', 'doctest-dev');
export const LIBURING = installable(
  `[ "$(node '${PROJECT}/scripts/has-liburing.cjs')" = 1 ]`,
  'install liburing 2.3 or later (Debian: liburing-dev)',
);
const sanitizer = (name) =>
  installable(
    `program=$(mktemp) && c++ -fsanitize=${name} -x c++ - -o $program && setarch -R $program; status=$?; rm -f $program; exit $status`,
    `install the compiler's ${name} sanitizer`,
    'int main() {}',
  );

export async function succeedInProject(command) {
  const { code, stdout, stderr } = await execute(command, { cwd: PROJECT });
  expect(code, stdout + stderr).toBe(0);
  return stdout;
}

/** Returns the tests' output. `ring` selects the io_uring backend: 'liburing' or 'kernel'. */
export async function runCoreTests(context, ring, sanitizers) {
  const liburing = Number(ring === 'liburing');
  need(context, program('cmake'), DOCTEST, liburing ? LIBURING : [], sanitizer(sanitizers), DISK, URING);
  const build = join('.cache', `${ring}-${sanitizers.replace(',', '-')}`);
  // GCC reports false uninitialised values under sanitizers.
  const flags = `-O0 -g1 -Werror -Wno-maybe-uninitialized -fsanitize=${sanitizers} -fno-sanitize-recover=all`;
  const parallel = ['--parallel', String(availableParallelism())];
  // Most of a unit's time goes to its headers, so few large units build faster than many small ones.
  const unity = ['-DCMAKE_UNITY_BUILD=ON', '-DCMAKE_UNITY_BUILD_BATCH_SIZE=0'];
  const settings = [`-DIODYNO_LIBURING=${liburing}`, `-DCMAKE_CXX_FLAGS=${flags}`, ...unity];
  await succeedInProject(['cmake', '-B', build, ...settings]);
  await succeedInProject(['cmake', '--build', build, '--target', 'core-tests', ...parallel]);
  // Older sanitizers cannot start under the address randomisation of newer kernels.
  return succeedInProject(['setarch', '-R', join(build, 'core-tests')]);
}

export const ALL_PASSED = /test cases: +[1-9]\d+ .* 0 failed \| 0 skipped/;
