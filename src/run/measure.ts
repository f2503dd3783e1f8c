import { IodynoError, isRefusal, withResult } from '../contract/errors.js';
import type { Result, Status } from '../contract/result.js';
import type { TargetInfo } from '../contract/system.js';
import { exactSize } from '../contract/words.js';
import { Abandoned } from '../native/addon.js';
import type { Examination } from '../native/operations.js';
import type { PlannedWorkload } from '../plan/schedule.js';
import { type Machine, NO_TARGET } from '../plan/site.js';
import { jobsOf, writingOf } from '../plan/workload-jobs.js';
import { buildResult } from '../result/build.js';
import type { MeasuredWorkload } from '../result/measurement.js';
import { Timeline } from '../result/timeline.js';
import type { Host } from '../target/machine.js';
import { Halted, type Workbench } from './chores.js';
import { firstFailure } from './job-failures.js';
import { launch } from './launch.js';
import { checkAndSeal, freshStamp, verifyFailed } from './read-back.js';
import type { Supervisor } from './supervisor.js';
import { watchSurroundings } from './surroundings.js';

export const isHalt = (error: unknown): boolean => error instanceof Halted || error instanceof Abandoned;

/** An engine that `auto` chose was refused at set-up, so the workloads should be planned again without it. */
export class EngineRefused extends Error {
  readonly unavailable: Machine['unavailable'];

  constructor(unavailable: Machine['unavailable']) {
    super();
    this.unavailable = unavailable;
  }
}

export interface Stage {
  /** One for each of the schedule's files. */
  benches: readonly Workbench[];
  host: Host;
  supervisor: Supervisor;
}

async function examine(bench: Workbench | undefined, { settings }: PlannedWorkload): Promise<Examination | null> {
  if (!bench || bench.site.role === 'device') return null;
  const { offset, size, direct } = settings;
  return bench.handles.act('examine', { file: bench.handle.file, offset, size, cache: !direct }, bench.site.path);
}

// Reads meet the new end by themselves, but writes would quietly grow the file again.
async function requireWhole(bench: Workbench, { planned: { settings } }: MeasuredWorkload): Promise<void> {
  if (bench.site.role !== 'file' && bench.site.role !== 'kept') return;
  const { path } = bench.site;
  const size = await bench.handles.act('sizeOf', { file: bench.handle.file }, path);
  const end = settings.offset + settings.size;
  if (size >= end) return;
  const problem = `${path} was cut short during the run: it holds ${exactSize(size)}, and the region ends at ${exactSize(end)}`;
  throw new IodynoError('TARGET_TRUNCATED', problem, 'Keep other programs away from it');
}

async function inspectAfterwards(
  workloads: MeasuredWorkload[],
  stamps: readonly number[],
  { benches }: Stage,
): Promise<void> {
  let failure: IodynoError | null = null;
  for (const [group, workload] of workloads.entries()) {
    const { settings, file } = workload.planned;
    const bench = benches[file ?? -1];
    if (bench) await requireWhole(bench, workload);
    if (!bench || !settings.verify) continue;
    workload.readBack = await checkAndSeal(bench, writingOf(settings, stamps[group]!), workload.reports);
    if (workload.readBack.badBlockCount > 0) failure ??= verifyFailed(workload.readBack, bench.site.path);
  }
  if (failure) throw failure;
}

/** The result of a run that was stopped before it measured anything. */
export function unmeasured(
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
    ...watchSurroundings(host, [])(),
  });
}

/** Runs workloads together on files that are ready. A failure carries what was measured. */
export async function measure(
  planned: readonly PlannedWorkload[],
  phase: 'prepare' | 'measure',
  stage: Stage,
): Promise<Result> {
  const { benches, host, supervisor } = stage;
  const workloads: MeasuredWorkload[] = [];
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
  const jobs = planned.flatMap(({ settings, file }, group) => jobsOf(settings, file, group, stamps[group]!));

  const startedAt = new Date();
  const surroundingsSince = watchSurroundings(
    host,
    workloads.map(({ target }) => target),
  );
  const { reports, timeline, clock } = await launch(
    jobs,
    benches.map(({ handle }) => handle),
    phase,
    supervisor,
  );
  const surroundings = surroundingsSince();
  for (const [i, report] of reports.entries()) workloads[jobs[i]!.group]!.reports.push(report);

  const failure = firstFailure(jobs, reports, ({ group }) => workloads[group]!.target);
  if (failure?.unavailable && planned[failure.job.group]!.request.engine === 'auto')
    throw new EngineRefused(failure.unavailable);
  if (failure && isRefusal(failure.error)) throw failure.error;

  let error = failure?.error;
  let status: Status = reports.some((report) => report.cutShort) ? 'stopped' : 'complete';
  try {
    if (!error && status === 'complete') await inspectAfterwards(workloads, stamps, stage);
  } catch (thrown) {
    if (thrown instanceof IodynoError) error = thrown;
    else if (isHalt(thrown)) status = 'stopped';
    else throw thrown;
  }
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
