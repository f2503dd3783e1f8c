import type { Command } from 'commander';
import { AbortError, IodynoError } from '../model/errors.js';
import type { Check, Limit } from '../model/experiment.js';
import type { RunOptions } from '../model/options.js';
import { runCheck } from '../experiment/check/check.js';
import { PRESETS } from '../experiment/check/presets.js';
import { table } from '../report/write/table.js';
import { resultText } from '../report/write/text/result.js';
import { isRecord } from '../input/readers.js';
import { rewordFlags } from './command.js';
import { addFlags, applyFlags, type Flag, seconds, WORKLOAD_FLAGS } from './flags.js';
import { newGateCommand, runGate } from './gate.js';
import { collect, splitAssignment } from './lists.js';
import { withLiveLine } from './live.js';
import { Output } from './output.js';
import { addRunFlags, buildRunOptions } from './run-options.js';
import { spellAsFlags } from './spelling.js';
import { addViaFlags, withVia } from './via-flags.js';

const PRESET_ROWS = Object.entries(PRESETS).map(([name, { summary }]) => [`  ${name}`, summary]);
const DESCRIPTION = `Says whether a target meets some limits, and stops as soon as that is clear. It exits with 0 for a pass, 20 for a fail and 21 if it cannot tell. Without a preset or a pattern, it runs 4 KiB random reads.

Presets:
${table(PRESET_ROWS, 2).join('\n')}`;
const EXAMPLES = [
  'iodyno check . --preset etcd --budget 5s',
  'iodyno check . --pattern randread --queue-depth 8 --min read.iops=5000 --max read.p99=2ms --budget 3s',
  'iodyno check . --preset wal --budget 3s --junit disk.xml',
];
const FLAGS: readonly Flag[] = [
  { usage: '--preset <name>', key: 'preset', help: 'a workload with its limits' },
  { usage: '--budget <time>', key: 'budget', help: 'maximum wall time, layout included (30s)', read: seconds },
];

function parseLimit(side: 'min' | 'max', text: string): Limit {
  const [name, value] = splitAssignment(`--${side}`, text, side === 'min' ? 'read.iops=5000' : 'sync.p99=10ms');
  const colon = name.lastIndexOf(':');
  return { ...(colon >= 0 && { workload: name.slice(0, colon) }), metric: name.slice(colon + 1), [side]: value };
}

async function decide(command: Command, options: RunOptions): Promise<Check> {
  const given = applyFlags(command, FLAGS, { ...options });
  const { min = [], max = [], eachHost } = command.opts<{ min?: string[]; max?: string[]; eachHost?: true }>();
  const limits = [...min.map((text) => parseLimit('min', text)), ...max.map((text) => parseLimit('max', text))];
  if (limits.length > 0) given.limits = [given.limits ?? [], limits].flat();
  if (eachHost && Array.isArray(given.limits))
    given.limits = given.limits.map((limit: unknown) => (isRecord(limit) ? { ...limit, eachHost } : limit));
  if (given.preset !== undefined)
    spellAsFlags(command, { refused: WORKLOAD_FLAGS.map(({ key }) => key).filter((key) => key !== 'warmup') });
  else if (isRecord(given.workload)) given.workload = { pattern: 'randread', ...given.workload };

  try {
    // The budget runs from the start of the process.
    return await withLiveLine((onProgress, signal) => runCheck({ ...given, onProgress, signal }, 0));
  } catch (error) {
    const result = error instanceof AbortError || error instanceof IodynoError ? error.result : undefined;
    if (result) new Output({ json: command.opts().json }).emit(result, resultText);
    throw error;
  }
}

export function main(args: string[]): Promise<number> {
  const command = addFlags(newGateCommand('iodyno check', DESCRIPTION, EXAMPLES), 'Check:', FLAGS)
    .option('--min <metric=value>', 'a lower limit: read.iops=5000, write.bandwidth=200MB/s', collect)
    .option('--max <metric=value>', 'an upper limit: sync.p99=10ms, or NAME:read.p99=2ms for one workload', collect);
  addViaFlags(addRunFlags(command))
    .option('--each-host', 'every host has to meet the limits on speeds, rather than their total')
    .argument('[target]', 'a directory, a file or a block device');
  rewordFlags(command, {
    '--interval': null,
    '--duration': 'stop after this long, even with budget left',
    '--size': 'the region (scratch to suit the budget, or all of a file or device)',
  });
  return runGate(command, args, async () => {
    const { options, files } = withVia(command, await buildRunOptions(command, command.args));
    return { files, decide: () => decide(command, options) };
  });
}
