// What a suite would do: its time, and how much it would write.
import { sum } from '../util/lists.js';
import { finite } from '../util/numbers.js';
import type { Plan } from '../model/plan.js';
import type { ScorecardTest } from '../model/scorecard.js';
import { requireAnyStage, type Stage, type Trial } from '../experiment/series/trial.js';
import { BlockStage } from '../experiment/series/block-stage.js';
import { estimateBytesWritten } from '../workload/cost.js';
import { RunController } from '../exec/run-controller.js';
import { AppTrial } from './app-trial.js';
import type { SuiteProgramme } from './programme.js';

export interface TestPlan extends Pick<ScorecardTest, 'id' | 'title' | 'error'> {
  /** Unscored ones included; 0 if it cannot run, and then `error` says why. */
  runs: number;
  /** If its rule calls for all that it can. */
  mostRuns: number;
  /** Of one run. Null where it depends on the target's speed. */
  durationNs: number | null;
  bytesToWrite: number | null;
  /** For how long a run of a block test writes as fast as the target lets it. */
  writingNs: number;
}

/** The totals are for the fewest runs that the suite's rules allow. */
export interface SuitePlan extends Omit<Plan, 'jobs'> {
  suite: { name: string; version: number; scale: number };
  tests: TestPlan[];
  /** The most that it holds on the target at once. */
  spaceBytes: number;
  /** Written by preparations, such as preconditioning. */
  prepareBytes: number;
  /** What does not depend on speed, layout and preparations included. */
  knownBytesToWrite: number;
  /** For how long block tests write as fast as the target lets them. */
  writingNs: number;
  /** The rests, and the tests that end by the clock. Layout and preparations are not in it. */
  knownDurationNs: number;
  /** `writingNs` and `knownDurationNs`, if the rules call for every run that they can. */
  atMost: { writingNs: number; knownDurationNs: number };
}

function mostRunsOf(trial: Trial, { rounds }: Stage): number {
  const { unscoredRuns, idleBeforeRunNs } = trial.method;
  const most = rounds?.steadyState?.mostRounds ?? trial.mostRuns((finite(trial.cost.timeNs) ?? 0) + idleBeforeRunNs);
  return trial.setback ? 0 : unscoredRuns + most;
}

/** A file that has a name is laid out once, whatever the suite asks. */
function layoutsOf(stage: Stage, { files, workloads: [first] }: Plan): number {
  const isNameless = first?.target.kind === 'dir' && files.every(({ path }) => path === first.target.path);
  const isFresh = stage instanceof BlockStage && stage.freshFile && isNameless;
  return isFresh ? sum(stage.trials.map(({ runsLeft }) => runsLeft)) : 1;
}

async function describe({ stages, suite, resumes }: SuiteProgramme, controller: RunController): Promise<SuitePlan> {
  const plans: (Plan & { layouts: number })[] = [];
  for (const stage of stages) {
    const plan = await stage.foresee(controller);
    if (plan) plans.push({ ...plan, layouts: layoutsOf(stage, plan) });
  }
  if (!resumes) requireAnyStage(stages);
  const counted = stages.flatMap((stage) =>
    stage.trials.map((trial) => ({ trial, runs: trial.runsLeft, mostRuns: mostRunsOf(trial, stage), ...trial.cost })),
  );
  const running = counted.filter(({ runs }) => runs > 0);
  const restsNs = sum(running.slice(1).map(({ trial }) => trial.method.idleBeforeTestNs));
  const timesAt = (key: 'runs' | 'mostRuns'): SuitePlan['atMost'] => ({
    writingNs: sum(running.map((one) => one[key] * (finite(one.writingNs) ?? 0))),
    knownDurationNs:
      restsNs + sum(running.map((one) => one[key] * ((finite(one.timeNs) ?? 0) + one.trial.method.idleBeforeRunNs))),
  });
  const prepare = plans.flatMap((plan) => plan.prepare);
  const hosts = plans[0]?.hosts?.length ?? 1;
  const preparing = prepare.map(({ settings }) => hosts * estimateBytesWritten(settings));
  const layoutBytes = sum(plans.map((plan) => plan.layouts * plan.layoutBytes));
  const bytes = [layoutBytes, ...preparing, ...running.map(({ runs, bytesWritten }) => hosts * runs * bytesWritten)];
  const spaces = [
    ...plans.map(({ files }) => sum(files.map(({ action, sizeBytes }) => (action === 'use' ? 0 : sizeBytes)))),
    ...running.map(({ trial }) => (trial instanceof AppTrial ? trial.estimate.spaceBytes : 0)),
  ];
  const least = timesAt('runs');
  const isTimed = running.every(({ timeNs }) => Number.isFinite(timeNs)) && prepare.length === 0;
  return {
    kind: 'plan',
    schemaVersion: 1,
    suite: { name: suite.name, version: suite.version, scale: suite.scale },
    tests: counted.map(({ trial: { id, title, setback }, runs, mostRuns, timeNs, bytesWritten, writingNs }) => ({
      id,
      title,
      error: setback?.error ?? null,
      runs,
      mostRuns,
      durationNs: finite(timeNs),
      bytesToWrite: finite(hosts * bytesWritten),
      writingNs: finite(writingNs) ?? 0,
    })),
    workloads: plans.flatMap((plan) => plan.workloads),
    prepare,
    files: plans.flatMap((plan) => plan.files),
    spaceBytes: Math.max(0, ...spaces),
    layoutBytes,
    prepareBytes: sum(preparing.filter(Number.isFinite)),
    bytesToWrite: finite(sum(bytes)),
    knownBytesToWrite: sum(bytes.filter(Number.isFinite)),
    memoryBytes: Math.max(0, ...plans.map((plan) => plan.memoryBytes)),
    durationNs: isTimed ? least.knownDurationNs : null,
    ...least,
    atMost: timesAt('mostRuns'),
    warnings: plans.flatMap((plan) => plan.warnings),
  };
}

/** It uses up the programme, whose tests keep what was found of them. */
export function planProgramme(programme: SuiteProgramme): Promise<SuitePlan> {
  const controller = new RunController(programme.supervision);
  return controller.run(() => describe(programme, controller));
}
