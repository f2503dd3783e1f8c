// What an experiment would do: which tests can run, how long they would take and how much they would write.
import { sum, sumBy } from '../util/lists.js';
import { finite } from '../util/numbers.js';
import type { Plan } from '../model/plan.js';
import type { SuitePlan, TestPlan } from '../model/suite-plan.js';
import { estimateBytesWritten } from '../workload/cost.js';
import { RunController } from '../exec/run-controller.js';
import type { AppTestCase, Experiment, ExperimentControl, SuiteExperiment } from './experiment.js';
import type { GroupRunner } from './runner/group-runner.js';
import { createGroupRunners, requireAnyStarted } from './runner/groups.js';
import type { TestState } from './runner/test-state.js';
import { estimateTimeLeft } from './runner/time-left.js';

function countMaxRuns(state: TestState, { group }: GroupRunner): number {
  if (state.error) return 0;
  const maxRounds = group.kind === 'block' ? group.steadyState?.maxRounds : undefined;
  return state.test.repeat.unscoredRuns + (maxRounds ?? state.maxScoredRuns(finite(state.cost.timeNs) ?? 0));
}

/** `freshFile` applies only to unnamed scratch files. A named file is laid out once. */
function countLayouts({ group, tests }: GroupRunner, { files, workloads: [first] }: Plan): number {
  const isUnnamed = first?.target.kind === 'dir' && files.every(({ path }) => path === first.target.path);
  return group.kind === 'block' && group.freshFile && isUnnamed ? sumBy(tests, ({ runsLeft }) => runsLeft) : 1;
}

function peakSpace({ group, tests }: GroupRunner, plan: Plan | undefined): number {
  if (group.kind === 'app') return tests[0]!.error ? 0 : (tests[0]!.test as AppTestCase).estimate.spaceBytes;
  return sumBy(plan?.files ?? [], ({ action, sizeBytes }) => (action === 'use' ? 0 : sizeBytes));
}

function describeTest({ test, error, runsLeft, cost }: TestState, maxRuns: number, hostCount: number): TestPlan {
  return {
    id: test.id,
    title: test.title,
    error,
    runs: runsLeft,
    mostRuns: maxRuns,
    durationNs: finite(cost.timeNs),
    bytesToWrite: finite(hostCount * cost.bytesWritten),
    writingNs: finite(cost.writingNs) ?? 0,
  };
}

function describeSuite(
  { name, version, scale }: SuiteExperiment['suite'],
  runners: readonly GroupRunner[],
  groupPlans: ReadonlyMap<GroupRunner, Plan>,
): SuitePlan {
  const plans = [...groupPlans.values()];
  const hostCount = plans[0]?.hosts?.length ?? 1;
  const maxRuns = new Map(
    runners.flatMap((runner) => runner.tests.map((state) => [state, countMaxRuns(state, runner)])),
  );
  const runnable = [...maxRuns.keys()].filter(({ runsLeft }) => runsLeft > 0);
  const estimateTimes = (countRuns: (state: TestState) => number): SuitePlan['atMost'] => ({
    writingNs: sumBy(runnable, (state) => countRuns(state) * (finite(state.cost.writingNs) ?? 0)),
    knownDurationNs: estimateTimeLeft(runnable, { unknownRunNs: 0, countRuns }),
  });
  const times = estimateTimes(({ runsLeft }) => runsLeft);

  const prepare = plans.flatMap((plan) => plan.prepare);
  const prepareBytes = prepare.map(({ settings }) => hostCount * estimateBytesWritten(settings));
  const layoutBytes = sumBy(groupPlans, ([runner, plan]) => countLayouts(runner, plan) * plan.layoutBytes);
  const testBytes = runnable.map(({ runsLeft, cost }) => hostCount * runsLeft * cost.bytesWritten);
  const bytes = [layoutBytes, ...prepareBytes, ...testBytes];
  const isTimed = runnable.every(({ cost }) => Number.isFinite(cost.timeNs)) && prepare.length === 0;
  return {
    kind: 'plan',
    schemaVersion: 1,
    suite: { name, version, scale },
    tests: [...maxRuns].map(([state, max]) => describeTest(state, max, hostCount)),
    workloads: plans.flatMap((plan) => plan.workloads),
    prepare,
    files: plans.flatMap((plan) => plan.files),
    spaceBytes: Math.max(0, ...runners.map((runner) => peakSpace(runner, groupPlans.get(runner)))),
    layoutBytes,
    prepareBytes: sum(prepareBytes.filter(Number.isFinite)),
    bytesToWrite: finite(sum(bytes)),
    knownBytesToWrite: sum(bytes.filter(Number.isFinite)),
    memoryBytes: Math.max(0, ...plans.map((plan) => plan.memoryBytes)),
    durationNs: isTimed ? times.knownDurationNs : null,
    ...times,
    atMost: estimateTimes((state) => maxRuns.get(state)!),
    warnings: plans.flatMap((plan) => plan.warnings),
  };
}

/** Writes nothing. A sweep or an engine comparison has one group, and its estimate is that group's plan. */
export function estimateExperiment(experiment: SuiteExperiment, control?: ExperimentControl): Promise<SuitePlan>;
export function estimateExperiment(experiment: Experiment, control?: ExperimentControl): Promise<Plan>;
export async function estimateExperiment(
  experiment: Experiment,
  control: ExperimentControl = {},
): Promise<Plan | SuitePlan> {
  const { suite, intervalNs: interval, ioTimeoutNs: ioTimeout } = experiment;
  const controller = new RunController({ signal: control.signal ?? null, interval, ioTimeout, onProgress: null });
  const runners = createGroupRunners(experiment, controller, control);
  const plans = new Map<GroupRunner, Plan>();
  await controller.run(async () => {
    for (const runner of runners) {
      const plan = await runner.dryRun();
      if (plan) plans.set(runner, plan);
    }
  });
  requireAnyStarted(experiment, runners);
  return suite ? describeSuite(suite, runners, plans) : plans.get(runners[0]!)!;
}
