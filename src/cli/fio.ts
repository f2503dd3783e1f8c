// iodyno-fio: fio's arguments in, fio's formats and exit codes out.
import { IodynoError } from '../model/errors.js';
import { setSpelling } from '../model/remedy.js';
import { readInvocation } from '../fio/parse/invocation.js';
import { fioSpelling } from '../fio/report/spelling.js';
import { printError, print } from './fio-output.js';

export async function main(args: string[]): Promise<number> {
  setSpelling(fioSpelling);
  // Until there is a report to print. With no listener, Node would open its debugger's port.
  process.on('SIGUSR1', () => {});
  try {
    const invocation = await readInvocation({ args }, { cwd: '.', env: process.env, allowsStdin: true });
    if (invocation.text !== null) print(invocation.text);
    if (invocation.text !== null || invocation.flags.parseOnly) return 0;
    const { runJobs } = await import('./fio-jobs.js');
    return await runJobs(invocation);
  } catch (error) {
    if (!(error instanceof IodynoError)) throw error;
    printError(error.message);
    return 1;
  }
}
