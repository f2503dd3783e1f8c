// Writes synchronously and in full, so that nothing is lost if the process then ends.
import { writeSync } from 'node:fs';
import { printable } from '../util/printable.js';
import { explainFileError } from '../target/failures.js';
import { sleepSync } from '../util/timers.js';

export const STDOUT = 1;

/** A reader that has gone, such as `head`, is not a failure. A slow reader is waited for. */
export function print(text: string, fd: number = STDOUT, name: string = 'the standard output'): void {
  const bytes = Buffer.from(text);
  for (let done = 0; done < bytes.length;) {
    try {
      done += writeSync(fd, bytes, done);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === 'EPIPE') return;
      if (code !== 'EAGAIN') throw explainFileError(error, 'write', name);
      sleepSync(1);
    }
  }
}

export const printError = (message: string): void => print(`fio: ${printable(message)}\n`, 2, 'the standard error');
