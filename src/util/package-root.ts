import { createRequire } from 'node:module';
import { dirname } from 'node:path';

/** By the package's own name, which holds wherever a bundler has put this code. */
export const packageRoot = (): string => dirname(createRequire(import.meta.url).resolve('iodyno/package.json'));
