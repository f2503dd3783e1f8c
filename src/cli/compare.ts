import type { Command } from 'commander';
import { IodynoError } from '../model/errors.js';
import type { Comparison } from '../model/experiment.js';
import type { Scorecard } from '../model/scorecard.js';
import { list } from '../util/format.js';
import { compare } from '../analysis/compare.js';
import { withUniqueLabels } from '../analysis/scorecard/align.js';
import { readSavedReports } from '../report/read/saved-report.js';
import { showValue } from '../input/readers.js';
import { addFlags, applyFlags, type Flag, number } from './flags.js';
import { newGateCommand, runGate } from './gate.js';
import { splitList } from './lists.js';
import { asInputs } from './open-output.js';

const DESCRIPTION =
  'Compares two saved reports, in any format that iodyno report reads, test by test. Exits with 20 for a regression, and with 21 if inconclusive: a test is missing, or a side has only one sample.';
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

/** Reads the baseline or the candidate. Returns its scorecard and its display name. */
function readSide(path: string, flag: string, label: string | undefined): [Scorecard, name: string] {
  const systems = withUniqueLabels(readSavedReports(path));
  if (label === undefined && systems.length === 1) return [systems[0]!, path];
  const chosen = systems.find((system) => system.label === label);
  if (chosen) return [chosen, `${path} (${label})`];
  const problem = label === undefined ? 'holds more than one report' : `has no system labelled ${showValue(label)}`;
  const labels = systems.slice(0, 20).map((system) => showValue(system.label));
  throw new IodynoError('INVALID_OPTION', `${path} ${problem}`, `Choose with ${flag}: ${list(labels, 'or')}`);
}

function decide(command: Command): Comparison {
  const [baseline = '', candidate = ''] = command.args;
  const labels = command.opts<{ baselineLabel?: string; candidateLabel?: string }>();
  const [before, baselineName] = readSide(baseline, '--baseline-label', labels.baselineLabel);
  const [after, candidateName] = readSide(candidate, '--candidate-label', labels.candidateLabel);
  return { ...compare(before, after, applyFlags(command, FLAGS)), baseline: baselineName, candidate: candidateName };
}

export function main(args: string[]): Promise<number> {
  const command = addFlags(newGateCommand('iodyno compare', DESCRIPTION, EXAMPLES), 'Comparison:', FLAGS)
    .option('--baseline-label <label>', 'the system to use, if the baseline file has several')
    .option('--candidate-label <label>', 'the system to use, if the candidate file has several')
    .argument('<baseline>', "a result, a scorecard or another program's report")
    .argument('<candidate>', 'the report to compare with the baseline');
  return runGate(command, args, () => ({
    files: [...asInputs([command.args[0]], 'the baseline'), ...asInputs([command.args[1]], 'the candidate')],
    decide: () => decide(command),
  }));
}
