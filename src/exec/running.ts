// One measurement, awaited or started. `run` and `start` are this, with a disk or without.
import { buildResult } from '../analysis/build.js';
import type { Read } from '../input/readers.js';
import { AbortError } from '../model/errors.js';
import type { Progress, Result } from '../model/result.js';
import type { Running } from '../model/running.js';
import { inspectHost } from '../target/machine.js';
import { warn } from '../util/warn.js';
import { WatchedPromise } from '../util/watched-promise.js';
import type { CONTROL_KEYS } from '../workload/run-options.js';
import type { WorkloadRequest } from '../workload/workload.js';
import type { ExecutorProvider } from './executor.js';
import { ProgressQueue } from './progress-queue.js';
import { isStopError, RunController } from './run-controller.js';

/** A run whose options have been read. */
export interface Measurement {
  controls: Read<typeof CONTROL_KEYS>;
  requests: WorkloadRequest[];
  prepare: WorkloadRequest[];
  withExecutor: ExecutorProvider['use'];
}

export function measure(
  { controls, requests, prepare, withExecutor }: Measurement,
  controller: RunController = new RunController(controls),
): Promise<Result> {
  const work = async (): Promise<Result> => {
    try {
      return await withExecutor(controller, async (executor) => {
        const session = await executor.plan([requests], prepare);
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

/** An error from `readOptions` rejects the result, as any other does. */
export function startMeasuring(readOptions: () => Measurement): Running {
  const queue = new ProgressQueue();
  let controller: RunController | undefined;
  let readers = 0;
  const begin = async (): Promise<Result> => {
    const measurement = readOptions();
    const onProgress = (progress: Progress): unknown => {
      queue.push(progress);
      return measurement.controls.onProgress?.(progress);
    };
    controller = new RunController({ ...measurement.controls, onProgress });
    return measure(measurement, controller);
  };
  // An unhandled rejection would end a host that means to await the result later. An abort was the caller's own doing.
  const result = WatchedPromise.watch(begin().finally(queue.end), (error) => {
    if (readers === 0 && !(error instanceof AbortError)) warn(error);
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
