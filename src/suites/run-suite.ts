import { IodynoError } from '../contract/errors.js';
import type { Workload } from '../contract/options.js';
import type { Progress, Settings } from '../contract/result.js';
import type { Scorecard, ScorecardTest, SeriesProgress } from '../contract/scorecard.js';
import { metricsOf, parametersOf, testIdOf } from '../experiment/scorecard.js';
import { timeOf } from '../plan/cost.js';
import { describePlan, type Plan } from '../run/preview.js';
import { Session, withHandles } from '../run/session.js';
import type { Supervisor } from '../run/supervisor.js';
import { together } from '../workload/run-options.js';
import type { TargetRequest } from '../workload/target.js';
import { changesData, readWorkload, type Request } from '../workload/workload.js';
import type { QUICK } from './quick.js';

export interface SuiteRun {
  suite: typeof QUICK;
  target: TargetRequest;
  /** Laid over each test's workload. */
  overrides: Partial<Workload>;
}

interface Step {
  title: string;
  requests: Request[];
}

async function withSession<T>(
  { suite, target, overrides }: SuiteRun,
  supervisor: Supervisor,
  work: (session: Session, steps: Step[], leftOut: Scorecard['findings']) => Promise<T>,
): Promise<T> {
  const all = suite.tests.map(({ title, workload }) => ({
    title,
    requests: together([readWorkload({ ...workload, ...overrides, name: title }, '')], target),
  }));
  return withHandles(supervisor, async (handles) => {
    const plan = (steps: Step[]): Promise<Session> =>
      Session.plan(
        steps.map(({ requests }) => requests),
        [],
        handles,
        supervisor,
      );
    const session = await plan(all).catch((error: unknown) => {
      const isProtected =
        error instanceof IodynoError && (error.code === 'WOULD_DESTROY_DATA' || error.code === 'DEVICE_IN_USE');
      if (isProtected && !target.destroyData) return error;
      throw error;
    });
    if (session instanceof Session) return work(session, all, []);
    // What may not be written can still be read.
    const reads = all.filter(({ requests }) => !requests.some(changesData));
    return work(await plan(reads), reads, [
      { code: 'WRITES_LEFT_OUT', message: `The write tests were left out. ${session.message}` },
    ]);
  });
}

export function planSuite(run: SuiteRun, supervisor: Supervisor): Promise<Plan> {
  return withSession(run, supervisor, async (session) => {
    await session.tryDevices();
    return describePlan(session);
  });
}

async function runTest(session: Session, { title, requests }: Step, settings: Settings): Promise<ScorecardTest> {
  const row = { id: testIdOf(settings), title, parameters: parametersOf(settings) };
  try {
    const result = await session.measure(requests);
    return { ...row, status: result.status, error: null, metrics: metricsOf(result), results: [result] };
  } catch (error) {
    if (!(error instanceof IodynoError)) throw error;
    return { ...row, status: 'failed', error: error.message, metrics: [], results: error.result ? [error.result] : [] };
  }
}

/** Runs the tests in turn on one file. A stop keeps those that have run. `supervise` makes the run's supervisor. */
export function runSuite(
  run: SuiteRun,
  supervise: (onProgress: (progress: Progress) => void) => Supervisor,
  onProgress: (progress: SeriesProgress) => void,
): Promise<Scorecard> {
  const startedAt = new Date().toISOString();
  let position = { test: null as string | null, runsDone: 0, runsInAll: run.suite.tests.length, laterNs: 0 };
  const supervisor = supervise((progress) => {
    const { laterNs, ...place } = position;
    onProgress({
      ...progress,
      ...place,
      remainingNs: progress.remainingNs === null ? null : progress.remainingNs + laterNs,
    });
  });
  return withSession(run, supervisor, async (session, steps, findings) => {
    const settings = session.schedule.rounds.map((round) => round[0]!.settings);
    const timeFrom = (first: number): number => settings.slice(first).reduce((sum, one) => sum + timeOf(one), 0);
    position = { ...position, runsInAll: steps.length, laterNs: timeFrom(0) };
    await session.ready();
    const tests: ScorecardTest[] = [];
    for (const [i, step] of steps.entries()) {
      if (supervisor.halt.aborted) break;
      position = { ...position, test: step.title, runsDone: i, laterNs: timeFrom(i + 1) };
      tests.push(await runTest(session, step, settings[i]!));
    }
    const { filesystem, device } = session.schedule.files[0]?.site.info ?? { filesystem: null, device: null };
    const isWhole = tests.length === steps.length && tests.every(({ status }) => status === 'complete');
    return {
      kind: 'scorecard',
      schemaVersion: 1,
      label: run.target.path,
      status: isWhole ? 'complete' : tests.some(({ status }) => status === 'failed') ? 'failed' : 'stopped',
      startedAt,
      system: { ...session.host.system, filesystem, device },
      suite: { name: run.suite.name, version: run.suite.version, scale: 1 },
      findings,
      tests,
    };
  });
}
