import { existsSync } from 'node:fs';
import { IodynoError } from '../contract/errors.js';
import { VERSION } from '../contract/version.js';
import { table } from '../formats/table.js';
import { quickSeries } from '../suites/quick.js';
import { record, suggest } from '../workload/readers.js';
import { SUPERVISION_KEYS } from '../workload/run-options.js';
import { readTarget } from '../workload/target.js';
import { newCommand, parse } from './command.js';
import { COMMANDS } from './commands.js';
import { addFlags, applyFlags, SUPERVISION_FLAGS, workloadFlags } from './flags.js';
import { Output } from './output.js';
import { runAndReport } from './series.js';
import { addTargetFlags, pathsOf, targetWith } from './target-flags.js';

const FLAGS = workloadFlags('engine', 'direct', 'size', 'duration').map((flag) =>
  flag.key === 'duration' ? { ...flag, help: 'the length of each test (3s)' } : flag,
);
const DESCRIPTION = `Measures storage. With no command, it runs the quick suite: sequential and random, read and write, in about 20 s.

Commands (each has --help):
${table(
  Object.entries(COMMANDS).map(([name, { summary }]) => [`  ${name}`, summary]),
  2,
).join('\n')}`;
const EXAMPLES = ['iodyno', 'iodyno . --size 256m --json', 'iodyno run . --pattern randread --queue-depth 32'];

function refuseMistypedCommand([first = '']: readonly string[]): void {
  if (!/^[a-z]+$/i.test(first) || existsSync(first)) return;
  const remedy = suggest(first, [...Object.keys(COMMANDS), 'a folder to test']);
  throw new IodynoError('TARGET_NOT_FOUND', `'${first}' is not a command, and does not exist as a target`, remedy);
}

export async function main(args: string[]): Promise<number> {
  if (!args.includes('--create')) refuseMistypedCommand(args);
  const command = newCommand('iodyno', DESCRIPTION, EXAMPLES)
    .version(VERSION)
    .usage('[target] [options]  |  iodyno <command> ...');
  addFlags(addFlags(addTargetFlags(command), 'Workload:', FLAGS), 'Run:', SUPERVISION_FLAGS)
    .option('--dry-run', 'print the plan, and write nothing')
    .argument('[target]', 'a folder, a file or a block device', '.');
  const target = targetWith(parse(command, args).args[0] ?? '.', command.opts());
  const output = new Output(command.opts(), pathsOf(target));
  const supervision = record(SUPERVISION_KEYS)(applyFlags(command, SUPERVISION_FLAGS), '');
  return runAndReport(
    quickSeries(readTarget(target, 'target'), applyFlags(command, FLAGS), supervision),
    command,
    output,
  );
}
