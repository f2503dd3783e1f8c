import { IodynoError, isRefusal, withResult } from '../model/errors.js';
import type { Result, Status } from '../model/result.js';
import type { TargetInfo } from '../model/system.js';
import { exactSize } from '../util/format.js';
import { OperationAbandoned } from '../backend/client.js';
import type { RegionState } from '../backend/operations.js';
import type { PlannedWorkload } from '../workload/schedule.js';
import { type Machine, NO_TARGET } from '../plan/facts.js';
import { compileJobs, planVerifyRun } from '../workload/compile-jobs.js';
import { buildResult } from '../analysis/build.js';
import type { MeasuredWorkload } from '../analysis/measurement.js';
import { Timeline } from '../analysis/timeline.js';
import type { Host } from '../target/machine.js';
import { changesData, directionShares } from '../workload/workload.js';
import { RunStopped, type OpenTarget } from './setup.js';
import { firstFailure } from './job-failures.js';
import { launch } from './launch.js';
import { freshStamp, readBack, seal, trailsOf, verifyFailed } from './read-back.js';
import type { RunController } from './run-controller.js';
import { watchSystemCounters } from './system-counters.js';

export const isStopError = (error: unknown): boolean =>
  error instanceof RunStopped || error instanceof OperationAbandoned;

/** An engine that `auto` chose was refused at set-up, so the workloads should be planned again without it. */
export class EngineRefused extends Error {
  readonly unavailable: Machine['unavailable'];

  constructor(unavailable: Machine['unavailable']) {
    super();
    this.unavailable = unavailable;
  }
}

type Measuring = MeasuredWorkload & { planned: PlannedWorkload };

export interface Stage {
  /** One for each of the schedule's files. */
  benches: readonly OpenTarget[];
  host: Host;
  controller: RunController;
}

async function examine(bench: OpenTarget | undefined, { settings }: PlannedWorkload): Promise<RegionState | null> {
  if (!bench || bench.site.role === 'device') return null;
  const { offset, size, direct } = settings;
  return bench.handles.act('examine', { file: bench.handle.file, offset, size, cache: !direct }, bench.site.path);
}

// Reads meet the new end by themselves, but writes quietly grow the file again, and leave holes behind them.
async function requireWhole(bench: OpenTarget, { planned, before }: Measuring, isTrimmed: boolean): Promise<void> {
  const { role, path } = bench.site;
  if ((role !== 'file' && role !== 'kept') || !changesData(planned.settings)) return;
  const refuse = (sign: string): never => {
    throw new IodynoError(
      'TARGET_TRUNCATED',
      `${path} was cut short during the run: ${sign}`,
      'Keep other programs away from it',
    );
  };
  const size = await bench.handles.act('sizeOf', { file: bench.handle.file }, path);
  const end = planned.settings.offset + planned.settings.size;
  if (size < end) refuse(`it holds ${exactSize(size)}, and the region ends at ${exactSize(end)}`);
  // Some filesystems turn zeros into holes, and looking at buffered writes would flush them.
  if (isTrimmed || planned.settings.data !== 'random' || !planned.settings.direct || !before) return;
  const holes = (await examine(bench, planned))?.holes ?? 0;
  if (holes > before.holes) refuse(`it has ${exactSize(holes - before.holes)} of new holes`);
}

async function inspectAfterwards(workloads: Measuring[], stamps: readonly number[], { benches }: Stage): Promise<void> {
  for (const [group, workload] of workloads.entries()) {
    const { settings, file } = workload.planned;
    const bench = benches[file ?? -1];
    if (!bench) continue;
    const isTrimmed = workloads.some(
      ({ planned }) => planned.file === file && directionShares(planned.settings).trim > 0,
    );
    await requireWhole(bench, workload, isTrimmed);
    if (!settings.verify) continue;
    const trails = trailsOf(planVerifyRun(settings, stamps[group]!), workload.reports);
    const { found, ending } = await readBack(bench, trails);
    workload.readBack = found;
    if (ending) throw ending;
    await seal(bench, trails, found);
  }
}

/** The result of a run that was stopped before it measured anything. */
export function emptyResult(
  planned: readonly PlannedWorkload[],
  targetOf: (workload: PlannedWorkload) => TargetInfo,
  host: Host,
): Promise<Result> {
  return buildResult({
    status: 'stopped',
    startedAt: new Date(),
    system: host.system,
    clock: null,
    workloads: planned.map((one) => ({
      planned: one,
      target: targetOf(one),
      reports: [],
      before: null,
      readBack: null,
    })),
    timeline: new Timeline(1),
    ...watchSystemCounters(host, [])(),
  });
}

/** Runs workloads together on files that are ready. A failure carries what was measured. */
export async function measure(
  planned: readonly PlannedWorkload[],
  phase: 'prepare' | 'measure',
  stage: Stage,
): Promise<Result> {
  const { benches, host, controller } = stage;
  const workloads: Measuring[] = [];
  for (const one of planned) {
    const bench = benches[one.file ?? -1];
    workloads.push({
      planned: one,
      target: bench?.site.info ?? NO_TARGET,
      reports: [],
      before: await examine(bench, one),
      readBack: null,
    });
  }
  const stamps = planned.map(freshStamp);
  const jobs = planned.flatMap(({ settings, file }, group) => compileJobs(settings, file, group, stamps[group]!));

  const startedAt = new Date();
  const surroundingsSince = watchSystemCounters(
    host,
    workloads.map(({ target }) => target),
  );
  const { reports, timeline, clock } = await launch(
    jobs,
    benches.map(({ handle }) => handle),
    phase,
    controller,
  );
  const surroundings = surroundingsSince();
  for (const [i, report] of reports.entries()) workloads[jobs[i]!.series]!.reports.push(report);

  const failure = firstFailure(jobs, reports, ({ series }) => workloads[series]!.target);
  if (failure?.unavailable && planned[failure.job.series]!.request.engine === 'auto')
    throw new EngineRefused(failure.unavailable);
  if (failure && isRefusal(failure.error)) throw failure.error;

  let error = failure?.error;
  let status: Status = reports.some((report) => report.cutShort) ? 'stopped' : 'complete';
  try {
    if (!error && status === 'complete') await inspectAfterwards(workloads, stamps, stage);
  } catch (thrown) {
    if (thrown instanceof IodynoError) error = thrown;
    else if (isStopError(thrown)) status = 'stopped';
    else throw thrown;
  }
  // Bad data outranks whatever else went wrong while it was being found.
  const spoilt = workloads.find((workload) => workload.readBack?.badBlockCount);
  if (spoilt) error = verifyFailed(spoilt.readBack!, spoilt.target.path!);
  const result = await buildResult({
    status: error ? 'failed' : status,
    startedAt,
    system: host.system,
    clock,
    workloads,
    timeline,
    ...surroundings,
  });
  if (error) throw withResult(error, result);
  return result;
}
