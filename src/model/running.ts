import type { Progress, Result } from './result.js';

/** A run that has started. Iterate over it for progress; leaving the loop does not stop it. */
export interface Running extends AsyncIterable<Progress> {
  /** If the run fails while nothing awaits this or reads the progress, the error is also a process warning. */
  result: Promise<Result>;
  /** Ends the run, and resolves with what was measured. */
  stop(): Promise<Result>;
}
