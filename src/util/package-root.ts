import { createRequire } from 'node:module';
import { dirname } from 'node:path';

/** Resolved by the package's name, which works wherever a bundler has put this code. */
export const packageRoot = (): string => dirname(createRequire(import.meta.url).resolve('iodyno/package.json'));
