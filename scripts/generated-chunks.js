// The modules that src/util/built-chunk.ts loads from dist/chunks. Even the unbundled source needs them.
import { mkdirSync } from 'node:fs';
import { build } from 'esbuild';
import { COMMON } from './bundle-library.js';
import { compileValidators } from './validators.js';

/** Packages that are ESM only, which `require` cannot load on Node 20.12. Their licences are in THIRD-PARTY-NOTICES. */
const ESM_ONLY = {
  'east-asian-width': "export { eastAsianWidth } from 'get-east-asian-width';",
  encoding: "export { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js';",
};

async function bundleEsmOnly([name, contents]) {
  await build({
    ...COMMON,
    stdin: { contents, resolveDir: '.' },
    packages: 'bundle',
    format: 'cjs',
    minify: true,
    outfile: `dist/chunks/${name}.cjs`,
  });
}

export async function generateChunks() {
  mkdirSync('dist/chunks', { recursive: true });
  await Promise.all([...Object.entries(ESM_ONLY).map(bundleEsmOnly), compileValidators()]);
}
