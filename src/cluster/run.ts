// `run`, `start` and `plan`, on this machine or on many.
import type { RunOptions, Workload } from '../contract/options.js';
import type { Plan } from '../contract/plan.js';
import type { Progress, Result, ResultOf } from '../contract/result.js';
import { NO_TARGET } from '../plan/site.js';
import { isHalt, unmeasured } from '../run/measure.js';
import { ProgressQueue } from '../run/progress-queue.js';
import { Supervisor } from '../run/supervisor.js';
import { surveyHost } from '../target/machine.js';
import { readRunOptions, together } from '../workload/run-options.js';
import { withVenue } from './venue.js';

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
      return await withVenue(options.via, supervisor, async (venue) => {
        const session = await venue.plan([requests], options.prepare);
        return session.measure(requests);
      });
    } catch (error) {
      // The target hung before it could even be described, or the hosts had yet to start.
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

/** Says what `run` would do with these options, and refuses what it would refuse. It writes nothing. */
export async function plan(options: RunOptions): Promise<Plan> {
  const read = readRunOptions(options, '');
  const requests = together(read.workload, read.target);
  const supervisor = new Supervisor(read);
  return supervisor.oversee(() =>
    withVenue(read.via, supervisor, async (venue) => (await venue.plan([requests], read.prepare)).preview()),
  );
}
