import { createRequire } from 'node:module';
import { join } from 'node:path';
import { packageRoot } from '../../util/package-root.js';

interface Toolchain {
  whyNotBuilt(): string;
  remedy(): string;
}

/** Why there is no addon, and the one command that mends it. `error` is what loading it gave. */
export function explainMissingAddon({ message }: Error): { problem: string; remedy: string } {
  if (process.platform !== 'linux') {
    const problem = `iodyno's native addon needs Linux, and this is ${process.platform}`;
    return { problem, remedy: "Use engine 'node-fs'" };
  }
  if (message.startsWith('IODYNO_NO_ADDON')) {
    return { problem: "iodyno's native addon is turned off", remedy: 'Unset IODYNO_NO_ADDON' };
  }
  const toolchain: Toolchain = createRequire(import.meta.url)(join(packageRoot(), 'scripts/toolchain.cjs'));
  const problem = message.startsWith('No native build was found')
    ? `iodyno's native addon is not built: ${toolchain.whyNotBuilt()}`
    : `iodyno's native addon did not load (${message.trim().split('\n')[0]})`;
  return { problem, remedy: toolchain.remedy() };
}
