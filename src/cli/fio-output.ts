// Written at once and in full, so that nothing is lost if the process then ends.
import { writeSync } from 'node:fs';
import { sleepSync } from '../util/timers.js';
import { onPath } from '../fio/compile/file-calls.js';
import { printable } from '../util/printable.js';

export const STDOUT = 1;

/** A reader that has gone, such as `head`, is no failure. One that is slow is waited for. */
export function print(text: string, fd: number = STDOUT, name: string = 'the standard output'): void {
  const bytes = Buffer.from(text);
  for (let done = 0; done < bytes.length;) {
    done += onPath('write', name, () => {
      try {
        return writeSync(fd, bytes, done);
      } catch (error) {
        const { code } = error as NodeJS.ErrnoException;
        if (code === 'EPIPE') return bytes.length;
        if (code !== 'EAGAIN') throw error;
        sleepSync(1);
        return 0;
      }
    });
  }
}

export const complain = (message: string): void => print(`fio: ${printable(message)}\n`, 2, 'the standard error');
