import { join } from 'node:path';
import { packageRoot } from './package-root.js';

const quoted = (path: string): string => (/^[\w@%+=:,./-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`);

/** Why there is no addon, and the one command that mends it. */
export function explainMissingAddon({ message }: Error): { problem: string; remedy: string } {
  if (process.platform !== 'linux') {
    const problem = `iodyno's native engines need Linux, and this is ${process.platform}`;
    return { problem, remedy: "Use engine 'node-fs'" };
  }
  if (message.startsWith('IODYNO_NO_ADDON')) {
    return { problem: "iodyno's native addon is turned off", remedy: 'Unset IODYNO_NO_ADDON' };
  }
  // Not `npm rebuild`, which needs other flags for a global install, and for each npm that holds scripts back.
  const remedy = `Build it with \`node ${quoted(join(packageRoot(), 'scripts/build-addon.js'))}\``;
  return message.startsWith('No native build was found')
    ? { problem: "iodyno's native addon is not built: npm skipped its install script, or the build failed", remedy }
    : { problem: `iodyno's native addon did not load (${message.trim().split('\n')[0]})`, remedy };
}
