// Makes prebuilds/ for `npm pack`: this machine's binary, and the other architecture's where there is a cross compiler.
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { headersEnv, isOnPath, missingTools, ROOT } from './toolchain.cjs';

const TRIPLES = { x64: 'x86_64-linux-gnu', arm64: 'aarch64-linux-gnu' };

// Not stdout, where `npm pack` prints the tarball's name.
const log = (message) => console.error(`iodyno: ${message}`);

function crossEnv(arch) {
  const triple = TRIPLES[arch];
  const liburing = join(ROOT, `.cache/liburing-${arch}/usr`);
  return {
    CC: `${triple}-gcc`,
    CXX: `${triple}-g++`,
    PREBUILD_STRIP_BIN: `${triple}-strip`,
    ...(existsSync(liburing) && { CXXFLAGS: `-I${liburing}/include`, LDFLAGS: `-L${liburing}/lib/${triple}` }),
  };
}

/** Builds in a copy, because prebuildify empties build/. */
function prebuild(arch, toolsEnv) {
  const copy = mkdtempSync(join(tmpdir(), 'iodyno-prebuild-'));
  const defines = `${process.env.GYP_DEFINES ?? ''} old_systems=1`;
  const env = { JOBS: 'max', ...process.env, ...headersEnv(), ...toolsEnv, GYP_DEFINES: defines };
  const options = { cwd: copy, env, encoding: 'utf8', maxBuffer: 2 ** 28 };
  try {
    for (const name of ['binding.gyp', 'package.json', 'native', 'scripts']) {
      cpSync(join(ROOT, name), join(copy, name), { recursive: true });
    }
    symlinkSync(join(ROOT, 'node_modules'), join(copy, 'node_modules'));
    log(`building linux-${arch}`);
    if (spawnSync(process.execPath, ['scripts/has-liburing.cjs'], options).stdout !== '1') {
      const remedy =
        arch === 'arm64' && arch !== process.arch ? 'run scripts/fetch-arm64-liburing.sh' : 'install liburing-dev';
      log(`there is no liburing for ${arch}, so its binary uses the kernel's own interface. To link it in, ${remedy}`);
    }
    const flags = ['--napi', '--strip', '--tag-libc', '--arch', arch, '--target', process.versions.node, '--out', ROOT];
    const { status, stderr, error } = spawnSync('prebuildify', flags, options);
    if (status !== 0) throw error ?? new Error(`The linux-${arch} build failed:\n${stderr}`);
  } finally {
    rmSync(copy, { recursive: true, force: true });
  }
}

if (process.platform !== 'linux' || missingTools().length > 0) {
  log('the binaries need Linux with g++, make and python3. To pack without them, use `npm pack --ignore-scripts`');
  process.exit(1);
}
rmSync(join(ROOT, 'prebuilds'), { recursive: true, force: true });
prebuild(process.arch, {});
for (const [arch, triple] of Object.entries(TRIPLES)) {
  if (arch === process.arch) continue;
  if (isOnPath(`${triple}-g++`)) prebuild(arch, crossEnv(arch));
  else
    log(
      `there is no cross compiler (${triple}-g++), so linux-${arch} is left out, and linux-${process.arch} is packed alone`,
    );
}
