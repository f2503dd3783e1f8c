import { IodynoError } from '../model/errors.js';
import { buildSweep, readSweepOptions } from '../experiment/sweep.js';
import { isRecord, showValue, suggest } from '../input/readers.js';
import { FIO_NAMES } from '../workload/workload.js';
import { newCommand, parse } from './command.js';
import { addFlags, applyFlags, type Flag, number, seconds, WORKLOAD_FLAGS } from './flags.js';
import { collect, splitAssignment, splitList } from './lists.js';
import { asTarget, openOutput } from './open-output.js';
import { addRunFlags, buildRunOptions } from './run-options.js';
import { spellAsFlags } from './spelling.js';
import { LABEL_FLAG, runOrEstimate } from './experiment.js';
import { applyTargetFlags } from './target-flags.js';

const DESCRIPTION =
  'Runs a workload (4 KiB random reads, unless flags say otherwise) with every combination of the values given, on a file that is laid out once. Repeats are interleaved in shuffled order.';
const EXAMPLES = [
  'iodyno sweep . --vary queue-depth=1,4,32 --vary block-size=4k,64k --size 64m --duration 200ms',
  'iodyno sweep . --max-p99 2ms --size 64m --duration 100ms',
  'iodyno sweep . --queue-depth 8 --repeat 5 --size 64m --duration 300ms --output baseline.json',
];
const FLAGS: readonly Flag[] = [
  { usage: '--repeat <n>', key: 'repeat', help: 'runs of each combination (3)', read: number },
  {
    usage: '--max-p99 <time>',
    key: 'maxP99',
    help: 'find the most IOPS with p99 within this; with no --vary, over depths 1 to 128',
    read: seconds,
  },
  LABEL_FLAG,
];

const flagName = ({ usage }: Flag): string => usage.slice(2).split(' ')[0]!;
const parseSwitch = (text: string): unknown => (/^(0|1|true|false)$/.test(text) ? /1|true/.test(text) : text);

/** JSON values contain commas, so they are parsed instead of split. */
function splitValues(text: string): string[] {
  try {
    return /^[[{]/.test(text)
      ? JSON.parse(`[${text}]`).map((value: unknown) => JSON.stringify(value))
      : splitList(text);
  } catch {
    return [text];
  }
}

/** A key can be given by its flag's name, its name in the library, or its name in fio. */
function parseAxis(text: string, toTarget: (target: string) => unknown): [key: string, values: unknown[]] {
  const [name, values] = splitAssignment('--vary', text, 'queue-depth=1,4,32');
  if (name === 'target') return [name, splitList(values).map(toTarget)];
  const flag =
    WORKLOAD_FLAGS.find((one) => flagName(one) === name) ??
    WORKLOAD_FLAGS.find(({ key }) => key === name || key === FIO_NAMES[name]);
  if (!flag) {
    const remedy = suggest(name, WORKLOAD_FLAGS.map(flagName));
    throw new IodynoError('INVALID_OPTION', `${showValue(name)} cannot be varied`, remedy);
  }
  const read = flag.usage.includes('<') ? (flag.read ?? String) : parseSwitch;
  return [flag.key, splitValues(values).map((value) => read(value))];
}

export async function main(args: string[]): Promise<number> {
  const command = addFlags(newCommand('iodyno sweep', DESCRIPTION, EXAMPLES), 'Sweep:', FLAGS).option(
    '--vary <key=values>',
    'a workload flag and the values to try, such as queue-depth=1,4,32; give several to cross them',
    collect,
  );
  addRunFlags(command)
    .option('--dry-run', 'print the plan, and write nothing')
    .argument('[target]', 'a directory, a file or a block device');
  const { options, files } = await buildRunOptions(parse(command, args), command.args);
  const given = applyFlags(command, FLAGS, { ...options });
  const axes = new Map<string, unknown[]>();
  for (const text of command.opts<{ vary?: string[] }>().vary ?? []) {
    const [key, values] = parseAxis(text, (target) => applyTargetFlags(target, command.opts()));
    axes.set(key, [...(axes.get(key) ?? []), ...values]);
  }
  if (axes.size > 0) given.vary = { ...(isRecord(given.vary) ? given.vary : {}), ...Object.fromEntries(axes) };
  spellAsFlags(command, { varied: [...axes.keys()] });
  const targets = isRecord(given.vary) ? [given.vary.target].flat() : [];
  const output = await openOutput(command.opts(), [...files, ...targets.flatMap(asTarget)]);
  return runOrEstimate(buildSweep(readSweepOptions(given, '')), command, output);
}
