import { createRequire } from 'node:module';
import { join } from 'node:path';
import { lazy } from './lazy.js';
import { packageRoot } from './package-root.js';

/** Returns a function that loads, on its first call, a module that scripts/generated-chunks.js writes to dist/chunks. */
// oxlint-disable-next-line typescript/no-unnecessary-type-parameters -- the caller knows the chunk's type
export function lazyChunk<T extends object>(name: string): () => T {
  return lazy(() => createRequire(import.meta.url)(join(packageRoot(), `dist/chunks/${name}.cjs`)) as T);
}
