import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { IodynoError } from '../../contract/errors.js';
import { onPath } from '../plan/file-calls.js';

/** Runs exec_prerun or exec_postrun. Only the command is shell code: the job's name goes nowhere near the shell. */
export async function runCommand(
  command: string,
  option: string,
  outputPath: string,
  halt: AbortSignal,
): Promise<void> {
  const output = onPath('create', outputPath, () => openSync(outputPath, 'w'));
  const child = spawn('/bin/sh', ['-c', command], { stdio: ['ignore', output, output], signal: halt });
  closeSync(output);
  const [code, signal] = await once(child, 'exit').catch((error: Error) => [null, error.message]);
  if (code === 0 || halt.aborted) return;
  throw new IodynoError('PROGRAM_FAILED', `${option} ended with ${code ?? signal}`, `See its output in ${outputPath}`);
}
