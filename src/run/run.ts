import type { RunOptions, Workload } from '../contract/options.js';
import type { Progress, Result, ResultOf } from '../contract/result.js';
import { NO_TARGET } from '../plan/site.js';
import { surveyHost } from '../target/machine.js';
import { readRunOptions, together } from '../workload/run-options.js';
import { isHalt, unmeasured } from './measure.js';
import { ProgressQueue } from './progress-queue.js';
import { Session, withHandles } from './session.js';
import { Supervisor } from './supervisor.js';

/** A run that has started. Iterate over it for progress; leaving the loop does not stop it. */
export interface Running extends AsyncIterable<Progress> {
  result: Promise<Result>;
  /** Ends the run, and resolves with what was measured. */
  stop(): Promise<Result>;
}

function execute(options: ReturnType<typeof readRunOptions>, supervisor: Supervisor): Promise<Result> {
  const work = async (): Promise<Result> => {
    const requests = together(options.workload, options.target);
    try {
      return await withHandles(supervisor, async (handles) => {
        const session = await Session.plan([requests], options.prepare, handles, supervisor);
        return session.measure(requests);
      });
    } catch (error) {
      // The target hung before it could even be described.
      if (isHalt(error)) return unmeasured([], () => NO_TARGET, await surveyHost());
      throw error;
    }
  };
  return supervisor.oversee(work, (result) => result);
}

/**
 * Runs one workload, or several together, and resolves with the result. The event loop stays free meanwhile.
 * An abort rejects with an `AbortError`, and any other failure with an `IodynoError`.
 */
export async function run<const W extends Workload | readonly Workload[]>(
  options: RunOptions<W>,
): Promise<ResultOf<W>> {
  const read = readRunOptions(options, '');
  return (await execute(read, new Supervisor(read))) as ResultOf<W>;
}

/** The same as `run`, with progress to iterate over and a way to stop early and keep the figures. */
export function start(options: RunOptions): Running {
  const queue = new ProgressQueue();
  let supervisor: Supervisor | undefined;
  const result = (async () => {
    const read = readRunOptions(options, '');
    const onProgress = (progress: Progress): unknown => {
      queue.push(progress);
      return read.onProgress?.(progress);
    };
    supervisor = new Supervisor({ ...read, onProgress });
    return execute(read, supervisor);
  })();
  // This also marks a failure as handled: the caller may be watching only the iterator.
  result.then(queue.end, queue.end);
  return {
    result,
    stop() {
      supervisor?.stop();
      return result;
    },
    async *[Symbol.asyncIterator]() {
      yield* queue.drain();
      await result;
    },
  };
}
