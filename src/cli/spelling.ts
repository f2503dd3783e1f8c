// Makes a command's messages name its own flags, and offer no option that it would reject.
import type { Command } from 'commander';
import { flagSpelling } from '../model/flag-spelling.js';
import { type CommandLine, setSpelling } from '../model/remedy.js';
import { findOptionKey, WORKLOAD_FLAGS } from './flags.js';

interface Circumstances {
  file?: CommandLine['file'];
  /** The keys of options that the command has flags for, and would refuse in this run. */
  refused?: readonly string[];
  /** The keys that a sweep varies, whose own flags would be overridden. */
  varied?: readonly string[];
}

/** A hidden flag is a switch's `--no-` form, or one that the command only takes in order to explain its refusal. */
function describeCommandLine(command: Command, { file, refused = [], varied = [] }: Circumstances = {}): CommandLine {
  const line: CommandLine = {
    flags: {},
    given: {},
    file: file ?? (command.opts().config === undefined ? null : 'config'),
    runFlags: {},
  };
  for (const { key, usage } of WORKLOAD_FLAGS) (line.runFlags[key] ??= []).push(usage.split(' ')[0]!);
  for (const option of command.options) {
    if (option.negate) continue;
    const key = findOptionKey(option);
    const flag = option.long!;
    if (!option.hidden && !refused.includes(key)) (line.flags[key] ??= []).push(flag);
    if (command.getOptionValueSource(option.attributeName()) !== 'cli') continue;
    const typed = command.getOptionValue(option.attributeName()) === false ? flag.replace('--', '--no-') : flag;
    line.given[key] = line.given[key] ? `${line.given[key]} or ${typed}` : typed;
  }
  for (const key of varied.filter((one) => Object.hasOwn(line.runFlags, one))) {
    line.given[key] = `--vary ${line.runFlags[key]![0]!.slice(2)}`;
    line.flags[key] = [line.given[key]];
  }
  return line;
}

/** `parse` calls this. A command calls it again when it learns more. */
export function spellAsFlags(command: Command, circumstances?: Circumstances): void {
  setSpelling(flagSpelling(describeCommandLine(command, circumstances)));
}
