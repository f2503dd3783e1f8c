// Runs a suite for `iodyno suite` and for bare `iodyno`.
import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { IodynoError } from '../model/errors.js';
import type { Scorecard } from '../model/scorecard.js';
import { suiteText } from '../report/write/text/systems.js';
import { wearWarning, suitePlanText } from '../report/write/text/suite-plan.js';
import { estimateExperiment } from '../experiment/estimate.js';
import { withSuite } from '../suites/build.js';
import type { SidePath } from '../plan/run-plan.js';
import { saveCheckpoints } from './checkpoints.js';
import { rewordFlags } from './command.js';
import { EXIT } from './exit-codes.js';
import { addFlags, applyFlags, type Flag, number, SUPERVISION_FLAGS, workloadFlags } from './flags.js';
import { collect } from './lists.js';
import { printNotice } from './live.js';
import { asTarget, openOutput } from './open-output.js';
import { Output } from './output.js';
import { LABEL_FLAG, runAndReport } from './experiment.js';
import { addTargetFlags, applyTargetFlags } from './target-flags.js';
import { addViaFlags, withVia } from './via-flags.js';

const SUITE_FLAGS: readonly Flag[] = [
  { usage: '--scale <factor>', key: 'scale', help: 'multiply sizes and times; the report says so (1)', read: number },
  { usage: '--runs <n>', key: 'runs', help: "scored runs of each test, instead of the suite's rule", read: number },
  LABEL_FLAG,
];
const OVERRIDE_FLAGS = workloadFlags('engine', 'direct', 'size', 'duration');

export function addSuiteFlags(command: Command): Command {
  addFlags(command, 'Suite:', SUITE_FLAGS)
    .option('--only <text>', 'only the tests with this in their title or id; give several to add them', collect)
    .option('--resume', 'continue the JSON scorecard in --output: its complete tests are kept')
    .option('--dry-run', 'print the time and the bytes to be written, and write nothing');
  addFlags(addTargetFlags(command), 'Overrides for block tests:', OVERRIDE_FLAGS);
  rewordFlags(command, {
    '--engine': 'the engine',
    '--direct': 'bypass the page cache; --no-direct goes through it',
    '--size': 'the region',
    '--duration': 'the length of each run',
  });
  return addViaFlags(addFlags(command, 'Run:', SUPERVISION_FLAGS));
}

/** A missing file is not an error, so that the same command both starts a run and retries it. */
async function readScorecardToResume({ replaceable }: Output): Promise<Scorecard | undefined> {
  const path = replaceable.find(({ as }) => as === 'json')?.path;
  if (path === undefined)
    throw new IodynoError('INVALID_OPTION', '--resume continues a JSON scorecard', 'Give it with --output FILE.json');
  if (!existsSync(path)) {
    printNotice(`${path} does not exist yet, so the suite starts from its first test.`);
    return undefined;
  }
  const [only, second] = (await import('../report/read/saved-report.js')).readSavedReports(path);
  if (!second) return only;
  throw new IodynoError('INVALID_OPTION', `${path} holds several reports`, 'Resume the scorecard of one suite');
}

export interface SuiteRun {
  /** A built-in suite's name, or a definition. */
  suite: unknown;
  path: string;
  /** Options from flags that only the calling command has. */
  options?: Record<string, unknown>;
  /** What the command reads, besides the target. */
  files?: readonly SidePath[];
}

/** Returns the exit code. */
export async function runSuite(command: Command, { suite, path, options, files = [] }: SuiteRun): Promise<number> {
  const flags = command.opts();
  const target = applyTargetFlags(path, flags);
  const placed = withVia(command, { options: { ...options, target }, files: [...files, ...asTarget(target)] });
  const output = await openOutput(flags, placed.files);
  const given = applyFlags(command, [...SUITE_FLAGS, ...OVERRIDE_FLAGS, ...SUPERVISION_FLAGS], {
    ...placed.options,
    only: flags.only,
    resume: flags.resume ? await readScorecardToResume(output) : undefined,
  });
  return withSuite(suite, given, async (experiment, control) => {
    if (flags.dryRun) {
      // The plan must not overwrite a saved scorecard.
      new Output({ ...flags, output: undefined }).emit(await estimateExperiment(experiment, control), suitePlanText);
      return EXIT.done;
    }
    if (experiment.groups.some((group) => group.kind === 'block' && group.steadyState))
      printNotice(wearWarning(await estimateExperiment(experiment, control)));
    return runAndReport(experiment, { ...control, ...saveCheckpoints(output) }, output, suiteText);
  });
}
