import { CLI, execute } from './children.ts';
import { scratchDir } from './files.ts';
import { IODYNO_FIO } from './fio.ts';

const PRELUDE = `
  fio() { $AS "$NODE" "$FIO" --name=a "$@"; }
  iodyno() { $AS "$NODE" "$CLI" "$@"; }
  try() { label=$1; shift; status=0; errors=$("$@" 2>&1 >/dev/null) || status=$?; printf '%s\\0' "$label" $status "$errors"; }
`;

/**
 * Runs a bash script in a new directory, with the commands `fio` and `iodyno`, which run under the wrapper in $AS.
 * Returns, by label, the exit code and stderr of each `try LABEL COMMAND...`. Any other failure throws.
 */
export async function tryInScript(context, script, wrap = []) {
  const env = { NODE: process.execPath, FIO: IODYNO_FIO, CLI, AS: '' };
  const options = { cwd: scratchDir(context), env, context };
  const { code, stdout, stderr } = await execute([...wrap, 'bash', '-ec', PRELUDE + script], options);
  if (code !== 0) throw new Error(`The script ended with ${code}:\n${stderr}`);
  const tries = [...stdout.matchAll(/([^\0]*)\0(\d+)\0([^\0]*)\0/g)];
  return Object.fromEntries(tries.map(([, label, status, errors]) => [label, `${status} ${errors}`.trim()]));
}
