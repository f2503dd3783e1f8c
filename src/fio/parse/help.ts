// What --help, --cmdhelp and --enghelp print.
import { list } from '../../util/format.js';
import { BadValue } from './bad-value.js';
import { engine, ENGINES, type FioEngine } from './engines.js';
import { FLAGS } from './flags.js';
import { notAnOption, OPTION_NAMES, SPELLINGS } from './names.js';
import { type OptionName, OPTIONS } from './options.js';
import { clipped, COMMAND_LINE, refusal } from './problems.js';

function columns(rows: [string, string][], separator: string): string {
  const width = Math.max(...rows.map(([left]) => left.length));
  return rows.map(([left, right]) => `${left.padEnd(width)}${separator}${right}\n`).join('');
}

export function flagUsage(name: string): string {
  const { value } = FLAGS[name]!;
  if (value === undefined) return `--${name}`;
  return value.startsWith('[') ? `--${name}[=${value.slice(1)}` : `--${name}=${value}`;
}

export function helpText(): string {
  const flags = Object.entries(FLAGS).map(([name, { help }]): [string, string] => [`  ${flagUsage(name)}`, help]);
  return `Usage: iodyno-fio [flags] [options] [JOBFILE...]

Runs fio's jobs and prints fio's reports. Options before the first --name are for all jobs, and each --name begins
a job. A JOBFILE of - is read from standard input.

${columns(flags, '  ')}
Examples:
  iodyno-fio --name=test --ioengine=null --size=1m --rw=randread --output-format=json
`;
}

const summaries = (names: OptionName[]): string =>
  columns(
    names.map((name) => [name, OPTIONS[name].help]),
    ' : ',
  );

export function optionHelp(topic: string | null): string {
  if (topic === null || topic === 'all') return summaries(OPTION_NAMES);
  const name = SPELLINGS.get(topic.toLowerCase());
  if (name === undefined) throw notAnOption(topic, COMMAND_LINE);
  const { help, aliases, kind, preset, engines, inside } = OPTIONS[name];
  const rows: [string, string | undefined][] = [
    [name, help],
    ['alias', aliases?.join(', ')],
    ['value', kind.form],
    ['default', preset ?? 'not set'],
    ['engines', engines && list(engines)],
    ['effect', inside && 'none'],
  ];
  return columns(
    rows.filter((row): row is [string, string] => row[1] !== undefined),
    ' : ',
  );
}

function engineNamed(typed: string): FioEngine {
  try {
    return engine.read(typed, { kbBase: 1024, warn() {} });
  } catch (error) {
    throw error instanceof BadValue
      ? refusal(COMMAND_LINE, `'${clipped(typed)}' cannot be used`, error.message)
      : error;
  }
}

export function engineHelp(topic: string | null): string {
  // Scripts search this list for a line that holds the name alone.
  if (topic === null)
    return `Engines:\n${Object.keys(ENGINES)
      .map((name) => `\t${name}\n`)
      .join('')}`;
  const [typed, option] = topic.split(',');
  const name = engineNamed(typed!);
  if (option) return optionHelp(option);
  const own = OPTION_NAMES.filter((each) => OPTIONS[each].engines?.includes(name));
  return own.length > 0 ? summaries(own) : `${name} (${ENGINES[name]}) has no options of its own\n`;
}
