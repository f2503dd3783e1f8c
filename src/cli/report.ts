import { parse as parsePath } from 'node:path';
import type { Scorecard } from '../contract/scorecard.js';
import { plural } from '../contract/words.js';
import { format } from '../formats/format.js';
import { readSavedReports } from '../formats/saved-report.js';
import { printable } from '../formats/table.js';
import { invalid, text } from '../workload/readers.js';
import { newCommand, parse } from './command.js';
import { EXIT } from './exit-codes.js';
import { collect } from './lists.js';
import { Output } from './output.js';

const DESCRIPTION =
  "Sets saved and published results side by side. It reads iodyno's JSON, fio's JSON, CrystalDiskMark and KDiskMark text, and the Phoronix Test Suite's XML and text.";
const EXAMPLES = [
  'iodyno . --size 16m --duration 100ms --output before.json',
  'iodyno . --size 16m --duration 100ms --output after.json',
  'iodyno report before.json after.json',
  'iodyno report before.json after.json --label Before --label After --output report.html',
];

/** Two runs on one folder have the same label, and then their files' names tell them apart. */
function systemsIn(paths: readonly string[]): Scorecard[] {
  const all = paths.flatMap((path) => readSavedReports(path).map((scorecard) => ({ path, scorecard })));
  return all.map(({ path, scorecard }) => {
    const others = all.filter((other) => other.path !== path && other.scorecard.label === scorecard.label);
    const { name } = parsePath(path);
    if (others.length === 0) return scorecard;
    return { ...scorecard, label: others.some((other) => parsePath(other.path).name === name) ? path : name };
  });
}

function labelled(systems: readonly Scorecard[], labels: readonly string[]): Scorecard[] {
  if (labels.length > systems.length)
    throw invalid('--label', labels, `The files hold ${plural(systems.length, 'system')}: give at most one for each`);
  return systems.map((system, i) => (i < labels.length ? { ...system, label: text(labels[i], '--label') } : system));
}

export function main(args: string[]): Promise<number> {
  const command = newCommand('iodyno report', DESCRIPTION, EXAMPLES)
    .option('--label <text>', 'a name for the first system; give it again for the next', collect)
    .argument('<files...>', 'reports, each of one system or of several');
  command.options.find(({ long }) => long === '--output')!.description =
    'save the report in place of printing it, atomically, in the format that its ending names';
  const paths = parse(command, args).args;
  const { label = [], json } = command.opts<{ label?: string[]; json?: boolean }>();
  const output = new Output(command.opts(), paths);
  const systems = labelled(systemsIn(paths), label);
  const report = systems.length === 1 ? systems[0]! : systems;
  const toText = (_: unknown, width?: number): string => format(systems, 'text', { width });
  if (output.path === undefined || json) {
    output.emit(report, toText);
  } else {
    output.save(report, toText);
    process.stdout.write(
      `Saved ${plural(systems.length, 'system')} in ${printable(output.path)}, as ${output.savedAs}.\n`,
    );
  }
  return Promise.resolve(EXIT.done);
}
