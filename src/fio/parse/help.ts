// What --help, --cmdhelp and --enghelp print.
import { list } from '../../util/format.js';
import { ValueError } from './value-error.js';
import { engine, ENGINES, type FioEngine } from './engines.js';
import { FLAGS } from './flags.js';
import { unknownOption, OPTION_NAMES, CANONICAL_NAMES } from './option-names.js';
import { type OptionName, OPTIONS } from './options.js';
import { excerpt, COMMAND_LINE, errorAt } from './messages.js';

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
  const name = CANONICAL_NAMES.get(topic.toLowerCase());
  if (name === undefined) throw unknownOption(topic, COMMAND_LINE);
  const { help, aliases, type: kind, default: preset, engines, noEffect: inside } = OPTIONS[name];
  const rows: [string, string | undefined][] = [
    [name, help],
    ['alias', aliases?.join(', ')],
    ['value', kind.syntax],
    ['default', preset ?? 'not set'],
    ['engines', engines && list(engines)],
    ['effect', inside && 'none'],
  ];
  return columns(
    rows.filter((row): row is [string, string] => row[1] !== undefined),
    ' : ',
  );
}

function parseEngine(typed: string): FioEngine {
  try {
    return engine.parse(typed, { kbBase: 1024, warn() {} });
  } catch (error) {
    throw error instanceof ValueError
      ? errorAt(COMMAND_LINE, `'${excerpt(typed)}' cannot be used`, error.message)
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
  const name = parseEngine(typed!);
  if (option) return optionHelp(option);
  const own = OPTION_NAMES.filter((each) => OPTIONS[each].engines?.includes(name));
  return own.length > 0 ? summaries(own) : `${name} (${ENGINES[name]}) has no options of its own\n`;
}
