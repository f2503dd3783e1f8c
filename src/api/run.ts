// `run`, `start` and `plan`, on this machine or on many.
import { withExecutor } from '../cluster/with-executor.js';
import { RunController } from '../exec/run-controller.js';
import { measure, type Measurement, startMeasuring } from '../exec/running.js';
import type { Checked, Input, WithWorkload } from '../model/checked.js';
import type { RunOptions, Workloads } from '../model/options.js';
import type { Plan } from '../model/plan.js';
import type { RunResult } from '../model/result-of.js';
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
export async function run<const W extends Input<Workloads>, Given = never>(
  options: Checked<RunOptions, Given> & WithWorkload<W, Given>,
): Promise<RunResult<W, Given>> {
  return (await measure(readMeasurement(options))) as RunResult<W, Given>;
}

/** The same as `run`, with progress to iterate over and a way to stop early and keep the figures. */
export function start<const W extends Input<Workloads>, Given = never>(
  options: Checked<RunOptions, Given> & WithWorkload<W, Given>,
): Running<RunResult<W, Given>> {
  return startMeasuring(() => readMeasurement(options)) as Running<RunResult<W, Given>>;
}

/** Says what `run` would do with these options, and refuses what it would refuse. It writes nothing. */
export async function plan<Given>(options: Checked<RunOptions, Given>): Promise<Plan> {
  const measurement = readMeasurement(options);
  const { controls, requests, prepare } = measurement;
  const controller = new RunController(controls);
  return controller.run(() =>
    measurement.withExecutor(controller, async (executor) => (await executor.plan([requests], prepare)).preview()),
  );
}
