// The output of `check` and `compare`, which give a verdict.
import type { Command } from 'commander';
import type { Check, Comparison } from '../model/experiment.js';
import { type Format, format, FORMATS } from '../report/write/format.js';
import { newCommand } from './command.js';
import { EXIT_FOR_VERDICT } from './exit-codes.js';
import { Output } from './output.js';
import { requireSavable, saveAtomically } from './saving.js';

const supportedFormats = (name: string): readonly Format[] => FORMATS[name.endsWith('check') ? 'check' : 'comparison'];

export function newGateCommand(name: string, description: string, examples: readonly string[]): Command {
  const command = newCommand(name, description, examples, supportedFormats(name));
  return command.option('--junit <file>', 'save JUnit XML too, for CI');
}

/** Validates the output flags. Returns a function that prints a report and returns the exit code of its verdict. */
export function gateOutput(command: Command, inputs: readonly string[]): (report: Check | Comparison) => number {
  const output = new Output(command.opts(), inputs, supportedFormats(command.name()));
  const { junit } = command.opts<{ junit?: string }>();
  if (junit !== undefined) requireSavable(junit, inputs);
  return (report) => {
    output.emit(report, (_, width) => format(report, 'text', { width }));
    if (junit !== undefined) saveAtomically(junit, format(report, 'junit'));
    return EXIT_FOR_VERDICT[report.verdict];
  };
}
