import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { PROJECT, scratchDir } from './files.ts';

/** The command that runs a TypeScript file of examples/. Node 20 has neither types nor `await using`, so it is compiled. */
export function exampleCommand(name) {
  const app = scratchDir();
  mkdirSync(join(app, 'node_modules'));
  symlinkSync(PROJECT, join(app, 'node_modules/iodyno'));
  const outfile = join(app, 'example.mjs');
  buildSync({ entryPoints: [join(PROJECT, 'examples', name)], outfile, format: 'esm', target: 'node20' });
  return [process.execPath, outfile];
}
