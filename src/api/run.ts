// `run`, `start` and `plan`, on this machine or on many.
import { AbortError } from '../model/errors.js';
import type { RunOptions, Workload } from '../model/options.js';
import type { Plan } from '../model/plan.js';
import type { Progress, Result, ResultOf } from '../model/result.js';
import { buildResult } from '../analysis/build.js';
import { ProgressQueue } from '../exec/progress-queue.js';
import { isStopError, RunController } from '../exec/run-controller.js';
import { inspectHost } from '../target/machine.js';
import { readRunOptions, resolveWorkloads } from '../workload/run-options.js';
import { WatchedPromise } from '../util/watched-promise.js';
import { withExecutor } from '../cluster/with-executor.js';

/** A run that has started. Iterate over it for progress; leaving the loop does not stop it. */
export interface Running extends AsyncIterable<Progress> {
  /** If the run fails while nothing awaits this or reads the progress, the error is also a process warning. */
  result: Promise<Result>;
  /** Ends the run, and resolves with what was measured. */
  stop(): Promise<Result>;
}

function runWorkloads(options: ReturnType<typeof readRunOptions>, controller: RunController): Promise<Result> {
  const work = async (): Promise<Result> => {
    const requests = resolveWorkloads(options.workload, options.target);
    try {
      return await withExecutor(options.via, controller, async (executor) => {
        const session = await executor.plan([requests], options.prepare);
        return session.measure(requests);
      });
    } catch (error) {
      // The target hung before it could even be described, or the hosts had yet to start.
      if (isStopError(error)) return buildResult((await inspectHost()).system, [], []);
      throw error;
    }
  };
  return controller.run(work, (result) => result);
}

/**
 * Runs one workload, or several together, and resolves with the result. The event loop stays free meanwhile.
 * An abort rejects with an `AbortError`, and any other failure with an `IodynoError`.
 */
export async function run<const W extends Workload | readonly Workload[]>(
  options: RunOptions<W>,
): Promise<ResultOf<W>> {
  const read = readRunOptions(options, '');
  return (await runWorkloads(read, new RunController(read))) as ResultOf<W>;
}

/** The same as `run`, with progress to iterate over and a way to stop early and keep the figures. */
export function start(options: RunOptions): Running {
  const queue = new ProgressQueue();
  let controller: RunController | undefined;
  let readers = 0;
  const measure = async (): Promise<Result> => {
    const read = readRunOptions(options, '');
    const onProgress = (progress: Progress): unknown => {
      queue.push(progress);
      return read.onProgress?.(progress);
    };
    controller = new RunController({ ...read, onProgress });
    return runWorkloads(read, controller);
  };
  // An unhandled rejection would end a host that means to await the result later. An abort was the caller's own doing.
  const result = WatchedPromise.watch(measure().finally(queue.end), (error) => {
    if (readers === 0 && !(error instanceof AbortError))
      process.emitWarning(error instanceof Error ? error : String(error));
  });
  return {
    result,
    stop() {
      controller?.stop();
      return result;
    },
    async *[Symbol.asyncIterator]() {
      readers++;
      try {
        yield* queue.drain();
        await result;
      } finally {
        readers--;
      }
    },
  };
}

/** Says what `run` would do with these options, and refuses what it would refuse. It writes nothing. */
export async function plan(options: RunOptions): Promise<Plan> {
  const read = readRunOptions(options, '');
  const requests = resolveWorkloads(read.workload, read.target);
  const controller = new RunController(read);
  return controller.run(() =>
    withExecutor(read.via, controller, async (executor) => (await executor.plan([requests], read.prepare)).preview()),
  );
}
