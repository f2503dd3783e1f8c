import { buildSweep, readSweepOptions } from '../experiment/sweep.js';
import { listWorkloadNames } from '../experiment/sweep-keys.js';
import { isRecord } from '../input/readers.js';
import { newCommand, parse } from './command.js';
import { addFlags, applyFlags, type Flag, number, seconds } from './flags.js';
import { collect, splitAssignment, splitList } from './lists.js';
import { openOutput } from './open-output.js';
import { addRunFlags, buildRunOptions } from './run-options.js';
import { spellAsFlags } from './spelling.js';
import { LABEL_FLAG, runOrEstimate } from './experiment.js';
import { applyTargetFlags } from './target-flags.js';
import { listVariedFiles, parseAxis } from './vary-flag.js';

const DESCRIPTION =
  'Runs a workload (4 KiB random reads, unless flags say otherwise) with every combination of the values given, on a file that is laid out once. Repeats are interleaved in shuffled order.';
const EXAMPLES = [
  'iodyno sweep . --vary queue-depth=1,4,32 --vary block-size=4k,64k --size 64m --duration 200ms',
  'iodyno sweep . --max-p99 2ms --size 64m --duration 100ms',
  'iodyno sweep . --queue-depth 8 --repeat 5 --size 64m --duration 300ms --output baseline.json',
];

/** `2ms`, or `gets=2ms,wal=10ms`. */
function parseMaxP99(text: string): unknown {
  if (!text.includes('=')) return seconds(text);
  const limits = splitList(text).map((entry) => splitAssignment('--max-p99', entry, 'gets=2ms'));
  return Object.fromEntries(limits.map(([name, limit]) => [name, seconds(limit)]));
}

const FLAGS: readonly Flag[] = [
  { usage: '--repeat <n>', key: 'repeat', help: 'runs of each combination (3)', read: number },
  {
    usage: '--max-p99 <time>',
    key: 'maxP99',
    help: 'find the most IOPS with p99 within this, or NAME=TIME for one workload; with no --vary, over depths 1 to 128',
    read: parseMaxP99,
  },
  LABEL_FLAG,
];

export async function main(args: string[]): Promise<number> {
  const command = addFlags(newCommand('iodyno sweep', DESCRIPTION, EXAMPLES), 'Sweep:', FLAGS).option(
    '--vary <key=values>',
    'a workload flag and the values to try, such as queue-depth=1,4,32, or NAME.queue-depth=1,4 for one workload of a --config list; give several to cross them',
    collect,
  );
  addRunFlags(command)
    .option('--dry-run', 'print the plan, and write nothing')
    .argument('[target]', 'a directory, a file or a block device');
  const { options, files } = await buildRunOptions(parse(command, args), command.args);
  const given = applyFlags(command, FLAGS, { ...options });
  const names = listWorkloadNames([options.workload].flat());
  const axes = new Map<string, unknown[]>();
  const varied: string[] = [];
  for (const text of command.opts<{ vary?: string[] }>().vary ?? []) {
    const { path, key, values } = parseAxis(text, names, (target) => applyTargetFlags(target, command.opts()));
    axes.set(path, [...(axes.get(path) ?? []), ...values]);
    varied.push(key);
  }
  if (axes.size > 0) given.vary = { ...(isRecord(given.vary) ? given.vary : {}), ...Object.fromEntries(axes) };
  spellAsFlags(command, { varied });
  const output = await openOutput(command.opts(), [...files, ...listVariedFiles(given.vary)]);
  return runOrEstimate(buildSweep(readSweepOptions(given, '')), command, output);
}
