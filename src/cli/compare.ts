import { compare } from '../experiment/compare.js';
import { readSavedReport } from '../formats/saved-report.js';
import { newCommand, parse } from './command.js';
import { addFlags, applyFlags, type Flag, number } from './flags.js';
import { addGateFlags, gateOutput } from './gate.js';
import { splitList } from './lists.js';

const DESCRIPTION =
  'Compares two saved reports, test by test. It exits with 20 for a regression, and with 21 if it cannot tell: with a test missing, or one sample on a side.';
const EXAMPLES = [
  'iodyno sweep . --repeat 5 --size 64m --duration 300ms --output before.json',
  'iodyno sweep . --repeat 5 --size 64m --duration 300ms --output after.json',
  'iodyno compare before.json after.json --threshold 10',
];
const FLAGS: readonly Flag[] = [
  {
    usage: '--threshold <percent>',
    key: 'thresholdPercent',
    help: 'a change for the worse fails only if it is larger than this (5)',
    read: (text) => number(text.replace(/%$/, '')),
  },
  {
    usage: '--metrics <list>',
    key: 'metrics',
    help: 'such as read.iops,read.p50 (the IOPS and p99 of each operation)',
    read: splitList,
  },
];

export async function main(args: string[]): Promise<number> {
  const command = addFlags(addGateFlags(newCommand('iodyno compare', DESCRIPTION, EXAMPLES)), 'Comparison:', FLAGS)
    .argument('<baseline>', 'a result or a scorecard, as JSON')
    .argument('<candidate>', 'another');
  const [baseline = '', candidate = ''] = parse(command, args).args;
  const report = gateOutput(command, [baseline, candidate]);
  const comparison = compare(readSavedReport(baseline), readSavedReport(candidate), applyFlags(command, FLAGS));
  return report({ ...comparison, baseline, candidate });
}
