// fio jobs inside an application: the policy of runFio() and of `iodyno run --config`, and their results.
import { buildResult } from '../analysis/build.js';
import { firstError, type RunRecord } from '../analysis/run-record.js';
import { createContext, type RunContext, withHandles } from '../exec/context.js';
import { RunController } from '../exec/run-controller.js';
import {
  flag,
  invalid,
  isRecord,
  listOf,
  oneOf,
  optional,
  type Read,
  type Reader,
  record as readRecord,
  text,
} from '../input/readers.js';
import { createError, IodynoError, restateError, withResult } from '../model/errors.js';
import type { FioReport } from '../model/fio.js';
import { action, anyOf, librarySpelling, option, spellRemedy } from '../model/remedy.js';
import type { Result } from '../model/result.js';
import type { SidePath } from '../plan/run-plan.js';
import { groupBy } from '../util/lists.js';
import { pathFrom } from '../util/paths.js';
import { CONTROL_KEYS } from '../workload/run-options.js';
import { readPath } from '../workload/target.js';
import { ioengineTraits } from './compile/traits.js';
import { diagnoseJobs, type FioRun, listWarnings, planFioRun } from './fio-run.js';
import { type InvocationSource, readInvocation } from './parse/invocation.js';
import { excerpt, jobError, jobPrefix, originPrefix } from './parse/messages.js';
import { readEnvironment } from './parse/substitutions.js';
import type { FioInvocation, FioJob, OutputFormat } from './parse/types.js';
import { FileWriter } from './report/file-writer.js';
import { formatHeader } from './report/header.js';
import { formatReport } from './report/report.js';
import { fioSpelling, inProcessSpelling } from './report/spelling.js';
import { splitIntoEntries } from './report/summary.js';

const { ioTimeout: _, ...CONTROL } = CONTROL_KEYS;

const OPTIONS = {
  cwd: (value: unknown, key: string) => readPath(value ?? '.', key),
  env: optional(readEnvironment, {}),
  path: optional(text, undefined),
  destroyData: optional(flag, false),
  allowExec: optional(flag, false),
  ...CONTROL,
};

export type InProcessOptions = Read<typeof OPTIONS>;

export const readInProcessOptions = readRecord(OPTIONS);

// An empty argument is valid, as in `--name ''`.
const readArgument: Reader<string> = (value, key) => (value === '' ? value : text(value, key));

function readSource(job: unknown, path: string | undefined): InvocationSource {
  if (typeof job === 'string' || job instanceof Uint8Array) return { text: job, path };
  if (isRecord(job)) return readRecord({ args: listOf(readArgument, Infinity) })(job, 'job');
  throw invalid('the job', job, "Give a job file's text or bytes, or { args } with fio's arguments");
}

/** Refuses what could kill the host process, and commands that the caller has not allowed. */
function requireSafeInProcess(job: FioJob, allowExec: boolean): void {
  if (ioengineTraits(job.options).mapsFiles) {
    const problem = `ioengine=${job.options.ioengine} cannot run inside an application, since an I/O error would kill it with SIGBUS`;
    throw jobError(
      job,
      'ioengine',
      problem,
      'Use ioengine=psync, or run the job with the iodyno-fio command',
      'ENGINE_UNAVAILABLE',
    );
  }
  const command = (['exec_prerun', 'exec_postrun'] as const).find((name) => job.options[name] !== null);
  if (!command || allowExec) return;
  const remedy = anyOf(action`if you trust the job, pass ${option('allowExec', true)}`);
  throw createError('PERMISSION_DENIED', `${jobPrefix(job, command)}${command} would run a shell command`, remedy);
}

const locateError = ({ origin, name }: FioJob, error: IodynoError): IodynoError =>
  restateError(error, `${originPrefix(origin)}job '${excerpt(name)}': `, fioSpelling);

/** Plans the jobs under the policy of an application, and throws the first refusal. It writes nothing. */
export async function planInProcess(
  invocation: FioInvocation,
  options: InProcessOptions & { splitsClones?: boolean; reports?: readonly SidePath[] },
  context: RunContext,
): Promise<FioRun> {
  const { cwd, env, destroyData, allowExec, interval, splitsClones = false } = options;
  for (const job of invocation.jobs) requireSafeInProcess(job, allowExec);
  const [directory] = await context.targets.identifyPaths([cwd]);
  if (directory!.role !== 'directory') {
    const problem = `${cwd} is not a directory, and the job's relative paths start there`;
    throw new IodynoError(
      'TARGET_NOT_FOUND',
      problem,
      'Give a directory that exists. A device goes in the job, as its filename',
    );
  }
  // This is the caller's option and not the job's, so it keeps the library's spelling.
  const remedy = spellRemedy(anyOf(action`to allow that, pass ${option('destroyData', true)}`));
  const policy = { allows: destroyData ? 'unused' : 'nothing', remedy } as const;
  const run = await planFioRun(
    invocation,
    { cwd, env, allowsStdin: false, intervalNs: interval, splitsClones, policy: () => policy },
    context,
    options.reports,
  );
  const first = Math.min(...run.refusals.keys());
  if (run.refusals.size > 0) throw locateError(invocation.jobs[first]!, run.refusals.get(first)!);
  return run;
}

export interface FioOutcome {
  record: RunRecord;
  /** The result of some clones, each given by its job's index and its own. */
  toResult: (clones: readonly { group: number; clone: number }[]) => Promise<Result>;
  format(formats: OutputFormat[]): string;
  /** The first job that failed, by its index. */
  failure: { group: number; error: IodynoError } | null;
}

export async function executeInProcess(
  run: FioRun,
  invocation: FioInvocation,
  cwd: string,
  context: RunContext,
): Promise<FioOutcome> {
  const { flags, jobs } = invocation;
  const writer = new FileWriter(context.targets.handles);
  const output = flags.output === null ? null : pathFrom(cwd, flags.output);
  // A path that cannot be written must not cost a measurement.
  if (output !== null) await writer.create(output);
  let narration = formatHeader(jobs);
  const record = await run.execute((line) => (narration += line));
  const diagnostics = await diagnoseJobs(record);
  const figures = run.toFigures(record, diagnostics);
  const format = (formats: OutputFormat[]): string =>
    (formats.includes('normal') ? narration : '') +
    formatReport(figures, { ...invocation, flags: { ...flags, formats } });
  if (output !== null) await writer.append(output, format(flags.formats));

  const toResult: FioOutcome['toResult'] = (clones) => {
    const parts = clones.map(({ group, clone }) => ({
      group,
      workload: record.groups[group]!.workloads.length > 1 ? clone : 0,
    }));
    const distinct = groupBy(parts, (part) => part).map(([part]) => part!);
    return buildResult(
      record.system,
      distinct.map(({ group, workload }) => ({ record: record.groups[group]!, workload })),
      [...distinct.flatMap(({ group, workload }) => diagnostics[group]![workload]!), ...listWarnings(invocation)],
    );
  };
  const group = record.groups.findIndex(firstError);
  const failure = group < 0 ? null : { group, error: locateError(jobs[group]!, firstError(record.groups[group]!)!) };
  return { record, toResult, format, failure };
}

export const listClones = (jobs: readonly FioJob[]): { job: FioJob; group: number; clone: number }[] =>
  jobs.flatMap((job, group) => Array.from({ length: job.options.numjobs }, (__, clone) => ({ job, group, clone })));

const readFormat = oneOf(['normal', 'json', 'json+', 'terse']);

async function runInvocation(
  invocation: FioInvocation,
  options: InProcessOptions,
  context: RunContext,
): Promise<FioReport> {
  const run = await planInProcess(invocation, { ...options, splitsClones: true }, context);
  const outcome = await executeInProcess(run, invocation, options.cwd, context);
  const clones = listClones(invocation.jobs);
  const { failure } = outcome;
  if (failure)
    throw withResult(failure.error, await outcome.toResult(clones.filter(({ group }) => group === failure.group)));
  const results: Result[] = [];
  for (const entry of splitIntoEntries(clones)) results.push(await outcome.toResult(entry));
  return { results, format: (name) => outcome.format([readFormat(name, 'the format')]) };
}

export async function runInProcess(job: unknown, given: unknown): Promise<FioReport> {
  const options = readInProcessOptions(given, '');
  const source = readSource(job, options.path);
  const controller = new RunController({ ...options, ioTimeout: null });
  const work = (): Promise<FioReport> =>
    withHandles(controller, async (handles) => {
      const { cwd, env } = options;
      const invocation = await handles.callFs('open', cwd, () =>
        readInvocation(source, { cwd, env, allowsStdin: false }),
      );
      // Such as --version or --parse-only.
      if (invocation.text !== null || invocation.flags.parseOnly)
        return { results: [], format: () => invocation.text ?? '' };
      return runInvocation(invocation, options, await createContext(handles, controller));
    });
  return controller
    .run(work, ({ results }) => results.findLast(({ clock }) => clock !== null))
    .catch((error: unknown) => {
      throw error instanceof IodynoError ? restateError(error, '', inProcessSpelling(librarySpelling)) : error;
    });
}
