import { sumBy } from '../util/lists.js';
import { createError, IodynoError } from '../model/errors.js';
import type { TargetInfo } from '../model/system.js';
import { size } from '../util/format.js';
import { errnoName } from '../backend/client.js';
import type { JobReport, NativeFailure } from '../backend/operations.js';
import { bufferBytes, type JobSpec } from '../plan/job-spec.js';
import { noDirectIo } from '../workload/rules.js';
import type { Machine } from '../plan/facts.js';
import { explainUnavailableEngine, lockedMemoryLimit } from '../target/engine-availability.js';
import { explainFailure } from '../target/failures.js';
import { readLimits } from '../os/linux/system.js';

export interface JobFailure {
  job: JobSpec;
  error: IodynoError;
  /** Set if it was the engine that could not be had, so that `auto` can move on. */
  unavailable: Machine['unavailable'] | null;
}

export function explainJobFailure(
  failure: NativeFailure,
  job: JobSpec,
  jobs: readonly JobSpec[],
  target: TargetInfo,
): Omit<JobFailure, 'job'> {
  const errno = errnoName(failure.errno);
  const systemCall = { operation: failure.call, errno, offset: failure.offset };
  const path = target.kind === 'dir' ? `the scratch file in ${target.path}` : (target.path ?? 'no target');
  const inAll = (amountOf: (peer: JobSpec) => number): number =>
    sumBy(
      jobs.filter(({ engine }) => engine === job.engine),
      (peer) => amountOf(peer),
    );

  if ((failure.call === 'io_uring_setup' || failure.call === 'io_setup') && errno !== 'EMFILE' && errno !== 'ENFILE') {
    const engine = failure.call === 'io_setup' ? 'libaio' : 'io_uring';
    const obstacle = explainUnavailableEngine(
      engine,
      failure,
      readLimits(),
      inAll(({ queueDepth }) => queueDepth),
    );
    const error = createError('ENGINE_UNAVAILABLE', obstacle.problem, obstacle.remedy, systemCall);
    return { error, unavailable: { [engine]: obstacle } };
  }
  if (failure.call === 'io_uring_register_buffers') {
    const problem = `Fixed buffers need ${size(inAll(bufferBytes))} of locked memory, which was refused (${errno}): ${lockedMemoryLimit(readLimits())}`;
    const remedy = "Raise the limit, or set tuning.fixedBuffers to 'auto' or false";
    return { error: new IodynoError('RESOURCE_LIMIT', problem, remedy, systemCall), unavailable: null };
  }
  const rejectsDirect = failure.call === 'open' && errno === 'EINVAL' && job.direct;
  return {
    error: rejectsDirect ? noDirectIo(path, target.filesystem?.type) : explainFailure(failure, path),
    unavailable: null,
  };
}

/** The first failure among the jobs, in words. */
export function firstFailure(
  jobs: readonly JobSpec[],
  reports: readonly JobReport[],
  targetOf: (job: JobSpec) => TargetInfo,
): JobFailure | null {
  const index = reports.findIndex((report) => report.failure);
  const job = jobs[index];
  return job ? { job, ...explainJobFailure(reports[index]!.failure!, job, jobs, targetOf(job)) } : null;
}
