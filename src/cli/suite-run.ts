// Running a suite from the command line: what `iodyno suite` and bare `iodyno` share.
import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { IodynoError } from '../model/errors.js';
import type { Scorecard } from '../model/scorecard.js';
import { suiteText } from '../report/write/text/systems.js';
import { wearWarning, suitePlanText } from '../report/write/text/suite-plan.js';
import { planProgramme } from '../suites/plan.js';
import { withSuite } from '../suites/programme.js';
import { EXIT } from './exit-codes.js';
import { addFlags, applyFlags, type Flag, number, SUPERVISION_FLAGS, workloadFlags } from './flags.js';
import { collect } from './lists.js';
import { printNotice } from './live.js';
import { Output } from './output.js';
import { LABEL_FLAG, reportProgramme } from './series.js';
import { addTargetFlags, listTargetPaths, applyTargetFlags } from './target-flags.js';
import { addViaFlags, withVia } from './via-flags.js';

const SUITE_FLAGS: readonly Flag[] = [
  { usage: '--scale <factor>', key: 'scale', help: 'multiply sizes and times; the report says so (1)', read: number },
  { usage: '--runs <n>', key: 'runs', help: "scored runs of each test, in place of the suite's rule", read: number },
  LABEL_FLAG,
];
const HELP: Readonly<Record<string, string>> = {
  engine: 'the engine',
  direct: 'bypass the page cache; --no-direct goes through it',
  size: 'the region',
  duration: 'the length of each run',
};
const OVERRIDE_FLAGS = workloadFlags(...Object.keys(HELP)).map((flag) => ({ ...flag, help: HELP[flag.key]! }));

export function addSuiteFlags(command: Command): Command {
  addFlags(command, 'Suite:', SUITE_FLAGS)
    .option('--only <text>', 'only the tests with this in their title or id; give several to add them', collect)
    .option('--resume', 'continue the JSON scorecard in --output: its complete tests are kept')
    .option('--dry-run', 'print the time and the bytes to be written, and write nothing');
  addFlags(addTargetFlags(command), "In place of the block tests' own:", OVERRIDE_FLAGS);
  return addViaFlags(addFlags(command, 'Run:', SUPERVISION_FLAGS));
}

/** With no file yet there is nothing to continue, so that one command both starts a run and retries it. */
async function scorecardToResume({ path, savedAs, isReplaceable }: Output): Promise<Scorecard | undefined> {
  if (!isReplaceable || savedAs !== 'json')
    throw new IodynoError('INVALID_OPTION', '--resume continues a JSON scorecard', 'Give it with --output FILE.json');
  if (!existsSync(path!)) {
    printNotice(`${path} does not exist yet, so the suite starts from its first test.`);
    return undefined;
  }
  const [only, second] = (await import('../report/read/saved-report.js')).readSavedReports(path!);
  if (!second) return only;
  throw new IodynoError('INVALID_OPTION', `${path} holds several reports`, 'Resume the scorecard of one suite');
}

/** A save that fails, on a full disk say, is no reason to stop measuring: the last one may work, and is printed too. */
function saveSoFar(scorecard: Scorecard, output: Output): void {
  try {
    output.save(scorecard, suiteText);
  } catch (error) {
    if (!(error instanceof IodynoError)) throw error;
    printNotice(`${error.message} The suite goes on.`);
  }
}

export interface SuiteRun {
  /** A built-in suite's name, or a definition. */
  suite: unknown;
  path: string;
  /** Of flags that only this command has. */
  options?: Record<string, unknown>;
  /** Files that the report must not replace, besides the target. */
  inputs?: readonly string[];
}

/** Gives the exit code. */
export async function runSuite(command: Command, { suite, path, options, inputs = [] }: SuiteRun): Promise<number> {
  const flags = command.opts();
  const target = applyTargetFlags(path, flags);
  const placed = withVia(command, { options: { ...options, target }, inputs: [...inputs, ...listTargetPaths(target)] });
  const output = new Output(flags, placed.inputs);
  const given = applyFlags(command, [...SUITE_FLAGS, ...OVERRIDE_FLAGS, ...SUPERVISION_FLAGS], {
    ...placed.options,
    only: flags.only,
    resume: flags.resume ? await scorecardToResume(output) : undefined,
    onTest: output.isReplaceable ? (scorecard: Scorecard): void => saveSoFar(scorecard, output) : undefined,
  });
  return withSuite(suite, given, async (makeProgramme) => {
    const programme = await makeProgramme();
    if (flags.dryRun) {
      // The plan does not take the place of a saved scorecard.
      new Output({ ...flags, output: undefined }).emit(await planProgramme(programme), suitePlanText);
      return EXIT.done;
    }
    if (programme.stages.some(({ rounds }) => rounds?.steadyState))
      printNotice(wearWarning(await planProgramme(await makeProgramme())));
    return reportProgramme(programme, output, suiteText);
  });
}
