// The library is one copy, in CommonJS: `require` works on every Node 20, and gives the very objects that `import` does.
// Most of an import's time goes to parsing, so what a run does not need is in chunks that load when first called.
import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { build, transform } from 'esbuild';

export const COMMON = { bundle: true, platform: 'node', target: 'node20', packages: 'external', logLevel: 'warning' };

const INDEX = resolve('src/index.ts');

/** These functions return at once, so the source cannot put their loading off with import(). */
const LATE = {
  compare: './analysis/compare.js',
  format: './report/write/format.js',
  parseFio: './fio/parse/parse-fio.js',
  parseReport: './report/read/parse-report.js',
};

const lateLoading = {
  name: 'late loading',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^\./ }, ({ importer, path }) => {
      const name = importer === INDEX && Object.keys(LATE).find((key) => LATE[key] === path);
      return name ? { path: name, namespace: 'late' } : undefined;
    });
    onLoad({ filter: /./, namespace: 'late' }, ({ path: name }) => ({
      contents: `import { createRequire } from 'node:module';
        let loaded;
        export const ${name} = (...all) => (loaded ??= createRequire(import.meta.url)('./${name}.cjs')).${name}(...all);`,
    }));
    // With every module leading back to the index, all that the index needs at once ends up in one chunk.
    onLoad({ filter: /\.ts$/ }, ({ path }) => ({
      contents: `${readFileSync(path, 'utf8')}\nimport ${JSON.stringify(INDEX)};`,
      loader: 'ts',
    }));
  },
};

export async function bundleLibrary() {
  const late = Object.entries(LATE).map(([name, path]) => ({
    in: resolve('src', path.replace(/js$/, 'ts')),
    out: `chunks/${name}`,
  }));
  // esbuild splits only ES modules, so each piece is converted afterwards.
  const { outputFiles } = await build({
    ...COMMON,
    entryPoints: [{ in: INDEX, out: 'index' }, ...late],
    outdir: 'dist',
    chunkNames: 'chunks/[name]-[hash]',
    outExtension: { '.js': '.cjs' },
    format: 'esm',
    splitting: true,
    write: false,
    plugins: [lateLoading],
  });

  for (const { path, text } of outputFiles) {
    const url = text.includes('import.meta.url')
      ? "const importMetaUrl = require('node:url').pathToFileURL(__filename).href;"
      : '';
    const { code } = await transform(text, {
      format: 'cjs',
      target: COMMON.target,
      supported: { 'dynamic-import': false },
      define: { 'import.meta.url': 'importMetaUrl' },
      banner: `'use strict';\n${url}`,
    });
    writeFileSync(path, code);
  }
  const names = Object.keys(createRequire(import.meta.url)('../dist/index.cjs'));
  // An import of the file would have Node scan all of it for exports first.
  const wrapper = `import { createRequire } from 'node:module';

export const { ${names.join(', ')} } = createRequire(import.meta.url)('./index.cjs');
`;
  writeFileSync('dist/index.js', wrapper);
}
