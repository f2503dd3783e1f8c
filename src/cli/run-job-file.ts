// `iodyno run --config` for a fio job file that workloads cannot express. It runs as in runFio().
import { isAbsolute, resolve } from 'node:path';
import type { Command } from 'commander';
import { numberRepeatedIds } from '../analysis/scorecard/parameters.js';
import { resultToScorecard } from '../analysis/scorecard/scorecard.js';
import { createContext, withHandles } from '../exec/context.js';
import { describePlan } from '../exec/preview.js';
import { isStopError, RunController } from '../exec/run-controller.js';
import {
  executeInProcess,
  type InProcessOptions,
  listClones,
  type FioOutcome,
  planInProcess,
  readInProcessOptions,
} from '../fio/in-process.js';
import { readInvocation } from '../fio/parse/invocation.js';
import type { FioInvocation, FioJob } from '../fio/parse/types.js';
import { fioSpelling, inProcessSpelling } from '../fio/report/spelling.js';
import { explainError, IodynoError } from '../model/errors.js';
import { currentSpelling, setSpelling } from '../model/remedy.js';
import type { Result } from '../model/result.js';
import type { Scorecard } from '../model/scorecard.js';
import type { JobGroup, SidePath } from '../plan/run-plan.js';
import { planText } from '../report/write/text/plan.js';
import { resultText } from '../report/write/text/result.js';
import { scorecardText } from '../report/write/text/scorecard.js';
import { groupBy } from '../util/lists.js';
import type { NotWorkloads } from './not-workloads.js';
import { EXIT, EXIT_FOR_STATUS } from './exit-codes.js';
import { applyFlags, SUPERVISION_FLAGS } from './flags.js';
import { withLiveLine } from './live.js';
import { Output } from './output.js';

/** The reports are guarded with the jobs' own files. */
type JobFileOptions = InProcessOptions & { reports: readonly SidePath[] };

const USABLE_FLAGS = new Set(['config', 'destroyData', 'allowExec', 'dryRun', 'interval', 'json', 'format', 'output']);

function requireUsableArguments(command: Command, cause: NotWorkloads): void {
  const given = command.options.find(
    (flag) => command.getOptionValueSource(flag.attributeName()) === 'cli' && !USABLE_FLAGS.has(flag.attributeName()),
  );
  const unusable = given?.long ?? (command.args.length > 1 ? 'a second target' : null);
  if (unusable === null) return;
  const problem = `${explainError(cause).problem}. So the file runs by fio's rules, and ${unusable} does not apply`;
  throw new IodynoError('INVALID_OPTION', problem, 'Drop that, and say what you want in the job file');
}

/** Otherwise another disk than the one on the command line would be measured. */
function requireRelativePaths(jobs: readonly FioJob[], target: string): void {
  for (const { name, directories, options } of jobs) {
    const absolute = [...directories, ...(options.filename ?? []), options.opendir ?? ''].find((path) =>
      isAbsolute(path),
    );
    if (absolute)
      throw new IodynoError(
        'INVALID_OPTION',
        `Job '${name}' names ${absolute}, so ${target} would not be used`,
        'Drop one or the other',
      );
  }
}

/** A result if all jobs start together. Otherwise a total would mean nothing, so each job is a test of a scorecard. */
async function toReport(
  { record, toResult }: FioOutcome,
  jobs: readonly FioJob[],
  label: string,
): Promise<Result | Scorecard> {
  const clones = listClones(jobs);
  const startsAtOnce = ({ stage, after, delayNs }: JobGroup): boolean => stage === 0 && after === undefined && !delayNs;
  if (record.groups.every(({ group }) => startsAtOnce(group))) return toResult(clones);
  const results: Result[] = [];
  for (const own of groupBy(clones, ({ group }) => group)) results.push(await toResult(own));
  const cards = results.map(resultToScorecard);
  const tests = numberRepeatedIds(
    cards.map(({ tests: [test] }, i) => ({ ...test!, title: jobs[i]!.name, results: [results[i]!] })),
  );
  const { status } = cards.find((card) => card.status !== 'complete') ?? cards[0]!;
  return { ...cards[0]!, label, status, tests, findings: [] };
}

async function run(invocation: FioInvocation, options: JobFileOptions, output: Output, label: string): Promise<number> {
  const outcome = await withLiveLine((onProgress, interrupted) => {
    const controller = new RunController({ ...options, onProgress, ioTimeout: null });
    interrupted.addEventListener('abort', controller.stop);
    return withHandles(controller, async (handles) => {
      const context = await createContext(handles, controller);
      const planned = await planInProcess(invocation, options, context);
      return executeInProcess(planned, invocation, options.cwd, context);
    });
  });
  const report = await toReport(outcome, invocation.jobs, label);
  if (report.kind === 'result') output.emit(report, resultText);
  else output.emit(report, scorecardText);
  if (outcome.failure) throw outcome.failure.error;
  return EXIT_FOR_STATUS[report.status];
}

async function preview(invocation: FioInvocation, options: JobFileOptions, output: Output): Promise<number> {
  const controller = new RunController({ ...options, ioTimeout: null });
  const { plan } = await withHandles(controller, async (handles) =>
    planInProcess(invocation, options, await createContext(handles, controller)),
  );
  const rounds = groupBy(plan.groups, ({ stage }) => stage).map((groups) =>
    groups.flatMap(({ workloads }) => workloads),
  );
  output.emitPlan(describePlan({ files: plan.files, prepare: [], rounds }, 1, fioSpelling), planText);
  return EXIT.done;
}

/** A target on the command line is the directory that the jobs' relative paths start from. */
export async function runJobFile(command: Command, cause: NotWorkloads): Promise<number> {
  const { destroyData, allowExec, dryRun } = command.opts();
  const [target] = command.args;
  requireUsableArguments(command, cause);
  const options = readInProcessOptions(
    applyFlags(command, SUPERVISION_FLAGS, { cwd: target, env: process.env, destroyData, allowExec }),
    '',
  );
  setSpelling(inProcessSpelling(currentSpelling()));
  const source = { text: cause.text, path: target === undefined ? cause.path : resolve(cause.path) };
  const invocation = await readInvocation(source, { cwd: options.cwd, env: options.env, allowsStdin: false });
  const output = new Output(command.opts());
  const withReports = { ...options, reports: output.sidePaths };
  if (target !== undefined) requireRelativePaths(invocation.jobs, target);
  if (dryRun) return preview(invocation, withReports, output);
  return run(invocation, withReports, output, cause.path).catch((error: unknown) => {
    if (isStopError(error)) return EXIT.interrupted;
    throw error;
  });
}
