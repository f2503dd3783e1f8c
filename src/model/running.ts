import type { Progress, Result } from './result.js';

/** A run that has started. Iterate over it for progress; leaving the loop does not stop it. */
export interface Running<R extends Result = Result> extends AsyncIterable<Progress> {
  /**
   * Typed as the result of a run that reaches its end. After `stop()`, use what that returns. If the run fails while
   * nothing awaits this or reads the progress, the error is also a process warning.
   */
  result: Promise<R>;
  /** Ends the run, and resolves with what was measured. Before the first I/O that is nothing, so any figure may be null. */
  stop(): Promise<Result>;
}
