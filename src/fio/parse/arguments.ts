// A command line as people type it: one dash or two, a space for `=`, aliases and unique prefixes.
import { list } from '../../util/format.js';
import { BadValue } from './bad-value.js';
import { type Asked, defaultFlags, FLAGS, REFUSED_FLAGS } from './flags.js';
import { notAnOption, SPELLINGS } from './names.js';
import { logPrefix, type OptionName, OPTIONS } from './options.js';
import { whyRefused } from './out-of-scope.js';
import { clipped, COMMAND_LINE, refusal, type Warnings } from './problems.js';
import type { Section } from './scope.js';

export interface Arguments {
  flags: Asked;
  /** The first is global, and each `--name` begins another. */
  sections: Section[];
  /** `-` is standard input. */
  files: string[];
}

const FLAG_NAMES = Object.keys(FLAGS);
const isFlag = (name: string): boolean => Object.hasOwn(FLAGS, name);

/** The flag, or the canonical option, that `typed` names or begins. */
function resolve(typed: string): string {
  const byLetter = FLAG_NAMES.find((name) => FLAGS[name]!.letter === typed);
  const word = typed.toLowerCase();
  const exact = byLetter ?? (isFlag(word) ? word : SPELLINGS.get(word));
  if (exact !== undefined) return exact;

  const reason = Object.keys(REFUSED_FLAGS).find((each) => REFUSED_FLAGS[each]!.split(' ').includes(word));
  if (reason) throw refusal(COMMAND_LINE, `--${word} is refused: ${reason}`, 'Leave it out, or use fio for this');
  const begun =
    word === '' || whyRefused(word) ? [] : [...FLAG_NAMES, ...SPELLINGS.keys()].filter((name) => name.startsWith(word));
  const all = [...new Set(begun.map((name) => SPELLINGS.get(name) ?? name))];
  // fio knows an engine's options only once the engine is named, so they must not spoil a prefix that it takes.
  const general = all.filter((name) => isFlag(name) || !OPTIONS[name as OptionName].engines);
  const found = general.length > 0 ? general : all;
  if (found.length === 1) return found[0]!;
  if (found.length === 0) throw notAnOption(typed, COMMAND_LINE, FLAG_NAMES);
  const some = found.length > 8 ? [...found.slice(0, 8), 'others'] : found;
  throw refusal(COMMAND_LINE, `--${typed} could be ${list(some, 'or')}`, 'Spell it out');
}

function takesNextArgument(name: string): boolean {
  if (isFlag(name)) return /^\w/.test(FLAGS[name]!.value ?? '');
  const { kind } = OPTIONS[name as OptionName];
  return kind.bare === undefined || kind === logPrefix;
}

function setFlag(flags: Asked, name: string, value: string | null, warnings: Warnings): void {
  const flag = FLAGS[name]!;
  if (flag.value === undefined && value !== null) {
    throw refusal(COMMAND_LINE, `--${name} takes no value`, `Give it alone, without '=${clipped(value)}'`);
  }
  if (!value && takesNextArgument(name))
    throw refusal(COMMAND_LINE, `--${name} has no value`, `Give --${name}=${flag.value}`);
  const typed = `--${name}=${clipped(value ?? '')}`;
  try {
    flag.set(flags, value ?? '', {
      kbBase: 1024,
      warn: (message) => warnings.note(COMMAND_LINE, `${typed} ${message}`),
    });
  } catch (error) {
    throw error instanceof BadValue ? refusal(COMMAND_LINE, `${typed} cannot be used`, error.message) : error;
  }
}

export function readArguments(args: readonly string[], warnings: Warnings): Arguments {
  const flags = defaultFlags();
  const sections: Section[] = [{ heading: 'global', origin: COMMAND_LINE, settings: [] }];
  const files: string[] = [];
  for (let i = 0; i < args.length; i++) {
    const argument = args[i]!;
    if (argument === '--') return { flags, sections, files: files.concat(args.slice(i + 1)) };
    const [, typed, attached = null] = /^--?([^=]+)(?:=(.*))?$/s.exec(argument) ?? [];
    if (typed === undefined) {
      files.push(argument);
      continue;
    }
    const name = resolve(typed);
    const value = attached ?? (takesNextArgument(name) ? (args[++i] ?? null) : null);
    if (attached === null && value?.startsWith('--')) {
      warnings.note(COMMAND_LINE, `--${name} takes the next argument, ${clipped(value)}, as its value`);
    }
    if (isFlag(name)) {
      setFlag(flags, name, value, warnings);
      continue;
    }
    if (name === 'name') sections.push({ heading: value ?? '', origin: COMMAND_LINE, settings: [] });
    sections.at(-1)!.settings.push({ name: name as OptionName, value, origin: COMMAND_LINE });
  }
  return { flags, sections, files };
}
