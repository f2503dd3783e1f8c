import { createRequire } from 'node:module';
import type { Backend } from '../operations.js';
import { packageRoot } from '../../util/package-root.js';

let attempt: { addon: Backend } | { error: Error } | undefined;

/** Loads the addon on first use, and caches the outcome. */
export function loadAddon(): NonNullable<typeof attempt> {
  try {
    if (process.env.IODYNO_NO_ADDON) throw new Error('IODYNO_NO_ADDON is set');
    attempt ??= { addon: createRequire(import.meta.url)('node-gyp-build')(packageRoot()) };
  } catch (error) {
    attempt ??= { error: error as Error };
  }
  return attempt;
}
