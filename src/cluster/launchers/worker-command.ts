import { join } from 'node:path';
import { packageRoot } from '../../util/package-root.js';
import { shellQuote } from '../../util/shell.js';

/** With a shared home directory, the running copy is on every host, though seldom on the PATH of a batch login. */
const THIS_COPY_OR_PATH = 'if [ -x "$0" ] && [ -r "$1" ]; then exec "$0" "$@"; else exec iodyno "$2"; fi';

/** The command for a host's shell. It has no targets or workloads: those are sent over the worker's streams. */
export function workerCommand(remoteCommand: string | readonly string[] | null): string {
  if (typeof remoteCommand === 'string') return `${remoteCommand.trimEnd()} worker`;
  const words = remoteCommand ?? [
    '/bin/sh',
    '-c',
    THIS_COPY_OR_PATH,
    process.execPath,
    join(packageRoot(), 'dist/cli/main.js'),
  ];
  return `exec ${words.map(shellQuote).join(' ')} worker`;
}
