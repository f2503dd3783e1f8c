import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readdirSync, readFileSync } from 'node:fs';
import { IodynoError } from '../../model/errors.js';
import { onPath } from '../compile/file-calls.js';

/** Parents first, so that none starts its next command. A group of their own would cost them the terminal, which sudo needs. */
function endWithDescendants(pid: number): void {
  let children: string[] = [];
  try {
    const tasks = `/proc/${pid}/task`;
    children = readdirSync(tasks).flatMap(
      (task) => readFileSync(`${tasks}/${task}/children`, 'utf8').match(/\d+/g) ?? [],
    );
  } catch {
    // It has just ended, or the kernel does not list children.
  }
  try {
    process.kill(pid);
  } catch {
    // It has just ended, or has become another user's.
  }
  for (const child of children) endWithDescendants(Number(child));
}

/** Runs exec_prerun or exec_postrun. Only the command is shell code: the job's name goes nowhere near the shell. */
export async function runCommand(
  command: string,
  option: string,
  outputPath: string,
  halt: AbortSignal,
): Promise<void> {
  const output = onPath('create', outputPath, () => openSync(outputPath, 'w'));
  const child = spawn('/bin/sh', ['-c', command], { stdio: ['ignore', output, output] });
  closeSync(output);
  const end = (): void => {
    if (child.pid !== undefined) endWithDescendants(child.pid);
    child.unref();
  };
  halt.addEventListener('abort', end);
  const [code, signal] = await once(child, 'exit', { signal: halt }).catch((error: Error) => [null, error.message]);
  halt.removeEventListener('abort', end);
  if (code === 0 || halt.aborted) return;
  throw new IodynoError('PROGRAM_FAILED', `${option} ended with ${code ?? signal}`, `See its output in ${outputPath}`);
}
