// `run`, `start` and `plan`, on this machine or on many.
import { withExecutor } from '../cluster/with-executor.js';
import { RunController } from '../exec/run-controller.js';
import { measure, type Measurement, startMeasuring } from '../exec/running.js';
import type { RunOptions, Workload } from '../model/options.js';
import type { Plan } from '../model/plan.js';
import type { ResultOf } from '../model/result.js';
import type { Running } from '../model/running.js';
import { readRunOptions, resolveWorkloads } from '../workload/run-options.js';

function readMeasurement(options: unknown): Measurement {
  const { target, workload, prepare, via, ...controls } = readRunOptions(options, '');
  return {
    controls,
    requests: resolveWorkloads(workload, target),
    prepare,
    withExecutor: (controller, work) => withExecutor(via, controller, work),
  };
}

/**
 * Runs one workload, or several together, and resolves with the result. The event loop stays free meanwhile.
 * An abort rejects with an `AbortError`, and any other failure with an `IodynoError`.
 */
export async function run<const W extends Workload | readonly Workload[]>(
  options: RunOptions<W>,
): Promise<ResultOf<W>> {
  return (await measure(readMeasurement(options))) as ResultOf<W>;
}

/** The same as `run`, with progress to iterate over and a way to stop early and keep the figures. */
export function start(options: RunOptions): Running {
  return startMeasuring(() => readMeasurement(options));
}

/** Says what `run` would do with these options, and refuses what it would refuse. It writes nothing. */
export async function plan(options: RunOptions): Promise<Plan> {
  const measurement = readMeasurement(options);
  const { controls, requests, prepare } = measurement;
  const controller = new RunController(controls);
  return controller.run(() =>
    measurement.withExecutor(controller, async (executor) => (await executor.plan([requests], prepare)).preview()),
  );
}
