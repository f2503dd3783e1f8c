import { Command } from 'commander';
import { Worker } from '../cluster/worker/worker.js';
import { IodynoError } from '../model/errors.js';
import { EXIT } from './exit-codes.js';

/** Longer than a hung I/O is waited for. */
const LONGEST_LEAVING_MS = 3000;

export async function main(args: string[]): Promise<number> {
  new Command('iodyno worker')
    .description('Serves one host of a run on many, in JSON lines on its standard streams. --via starts it.')
    .exitOverride()
    .configureOutput({ outputError: () => {} })
    .helpOption('-h, --help', 'show this help')
    .addHelpText('after', '\nExamples:\n  iodyno worker </dev/null   # says hello, with its version')
    .parse(args, { from: 'user' });
  if (process.stdin.isTTY) {
    const remedy = 'Give --via to run, suite or check, with a --remote-command that does not ask for a terminal';
    throw new IodynoError('INVALID_OPTION', 'The worker talks to another iodyno, not to a terminal', remedy);
  }
  const ending = new AbortController();
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => ending.abort());
  const worker = new Worker(process.stdout);
  await worker.listen(process.stdin, ending.signal);
  // Output that nobody reads any more would keep the process alive.
  setTimeout(() => process.exit(EXIT.failed), LONGEST_LEAVING_MS).unref();
  await worker.close();
  return ending.signal.aborted ? EXIT.interrupted : EXIT.done;
}
