import { AbortError, IodynoError } from '../model/errors.js';
import type { Limit } from '../model/experiment.js';
import { runCheck } from '../experiment/check/check.js';
import { PRESETS } from '../experiment/check/presets.js';
import { table } from '../report/write/table.js';
import { resultText } from '../report/write/text/result.js';
import { isRecord } from '../input/readers.js';
import { parse, rewordFlags } from './command.js';
import { addFlags, applyFlags, type Flag, seconds } from './flags.js';
import { gateOutput, newGateCommand } from './gate.js';
import { collect, splitAssignment } from './lists.js';
import { withLiveLine } from './live.js';
import { Output } from './output.js';
import { addRunFlags, buildRunOptions } from './run-options.js';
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

export async function main(args: string[]): Promise<number> {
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
  const { options, inputs } = withVia(command, await buildRunOptions(parse(command, args), command.args));
  const report = gateOutput(command, inputs);
  const given = applyFlags(command, FLAGS, { ...options });
  const { min = [], max = [], eachHost } = command.opts<{ min?: string[]; max?: string[]; eachHost?: true }>();
  const limits = [...min.map((text) => parseLimit('min', text)), ...max.map((text) => parseLimit('max', text))];
  if (limits.length > 0) given.limits = [given.limits ?? [], limits].flat();
  if (eachHost && Array.isArray(given.limits))
    given.limits = given.limits.map((limit: unknown) => (isRecord(limit) ? { ...limit, eachHost } : limit));
  if (isRecord(given.workload)) {
    const isBlank = given.preset !== undefined && Object.keys(given.workload).length === 0;
    given.workload = isBlank ? undefined : { pattern: 'randread', ...given.workload };
  }

  try {
    // The budget runs from the start of the process.
    const check = await withLiveLine((onProgress, signal) => runCheck({ ...given, onProgress, signal }, 0));
    const code = report(check);
    // The abandoned run would keep the process alive past the budget.
    if (!check.result) process.stdout.write('', () => process.exit(code));
    return code;
  } catch (error) {
    const result = error instanceof AbortError || error instanceof IodynoError ? error.result : undefined;
    if (result) new Output({ json: command.opts().json }).emit(result, resultText);
    throw error;
  }
}
