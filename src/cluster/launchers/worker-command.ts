import { join } from 'node:path';
import { packageRoot } from '../../util/package-root.js';
import { shellQuote } from '../../util/shell.js';

/** On a shared home folder, the copy that is running now is on every host, though seldom on the PATH of a batch login. */
const THIS_COPY_OR_ANY = 'if [ -x "$0" ] && [ -r "$1" ]; then exec "$0" "$@"; else exec iodyno "$2"; fi';

/** What a host's shell runs. Nothing of the run is in it: targets and workloads go over the worker's streams. */
export function workerCommand(remoteCommand: string | readonly string[] | null): string {
  if (typeof remoteCommand === 'string') return `${remoteCommand.trimEnd()} worker`;
  const words = remoteCommand ?? [
    '/bin/sh',
    '-c',
    THIS_COPY_OR_ANY,
    process.execPath,
    join(packageRoot(), 'dist/cli/main.js'),
  ];
  return `exec ${words.map(shellQuote).join(' ')} worker`;
}
