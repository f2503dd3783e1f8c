import { readFileSync } from 'node:fs';

/** The calling thread's total time on a core or waiting for one. 0 where the kernel does not report it. */
export function readRunnableNs(): number {
  try {
    const [running = 0, waiting = 0] = readFileSync('/proc/thread-self/schedstat', 'latin1').split(' ').map(Number);
    return running + waiting;
  } catch {
    return 0;
  }
}
