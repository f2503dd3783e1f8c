// The text of a job file, as sections of settings.
import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { IodynoError } from '../../model/errors.js';
import { count, size } from '../../util/format.js';
import { LIMITS } from '../../model/limits.js';
import { readUserFile } from '../../input/user-file.js';
import { unknownOption, CANONICAL_NAMES } from './option-names.js';
import { type OptionName, OPTIONS } from './options.js';
import { excerpt, errorAt, type Warnings } from './messages.js';
import type { Section, Setting } from './scope.js';
import { type Environment, expandKeywords, expandVariables } from './substitutions.js';
import type { Origin } from './types.js';

const DEEPEST_INCLUDE = 32;
const LONGEST_LINE = 8192;
/** What an include counts for at least, so that a web of tiny files meets the size limit soon. */
const INCLUDE_COST_BYTES = 1024;

export interface JobFileContext {
  environment: Environment;
  warnings: Warnings;
  /** Whether a section is to be read at all. */
  wants: (heading: string) => boolean;
}

/** fio takes any heading that begins with the word. */
export function isGlobal(heading: string): boolean {
  return heading.startsWith('global') || heading.toLowerCase() === 'global';
}

/** Without comments, outer space and blank lines. */
function* linesOf(text: string, file: string): Generator<[string, Origin]> {
  if (text.includes('\0')) throw errorAt({ file, line: null }, 'this is not text', 'Check that it is the right file');
  let line = 0;
  for (const whole of text.split(/\r\n?|\n/)) {
    line++;
    const comment = whole.search(/[;#]/);
    const content = (comment < 0 ? whole : whole.slice(0, comment)).trim();
    if (content.length > LONGEST_LINE) {
      const problem = `the line is longer than ${count(LONGEST_LINE)} characters`;
      throw errorAt({ file, line }, problem, 'Check that it is the right file', 'LIMIT_EXCEEDED');
    }
    if (content !== '' && !content.startsWith('```')) yield [content, { file, line }];
  }
}

function settingOf(line: string, origin: Origin, context: JobFileContext): Setting {
  const { text, unset } = expandVariables(line, context.environment);
  const equals = text.indexOf('=');
  const typed = (equals < 0 ? text : text.slice(0, equals)).trim();
  const value = equals < 0 ? null : expandKeywords(text.slice(equals + 1).trim());
  const name = CANONICAL_NAMES.get(typed.toLowerCase());
  if (unset.length > 0) {
    const problem = `the environment variable ${excerpt(unset[0]!)} is not set`;
    const needsValue = name !== undefined && value === '' && OPTIONS[name].type.bare !== '';
    if (needsValue || typed === '') throw errorAt(origin, problem, 'Set it, or write the value in its place');
    context.warnings.add(origin, `${problem}, so it stands for nothing`);
  }
  if (name) return { name, value, origin };
  const [, first = ''] = /^-*([\w-]+)/.exec(typed) ?? [];
  if (!CANONICAL_NAMES.has(first.toLowerCase())) throw unknownOption(typed, origin);
  throw errorAt(origin, `'${excerpt(text)}' cannot be read`, `Write it as ${first}=VALUE, on a line of its own`);
}

/** The order in which fio applies the lines of a section, and lists them: units first, and files after their folder. */
const RANKS: Partial<Record<OptionName, number>> = {
  kb_base: -1,
  unit_base: -1,
  lockfile: -1,
  filename: 1,
  filename_format: 1,
};
const rankOf = ({ name }: Setting): number => RANKS[name] ?? (OPTIONS[name].engines ? 2 : 0);

function headingOf(line: string, origin: Origin): string {
  if (line.endsWith(']')) return line.slice(1, -1);
  throw errorAt(
    origin,
    `the heading '${excerpt(line)}' does not end with ]`,
    'Write it as [NAME], on a line of its own',
  );
}

/** `file` is for messages, and for finding includes. */
export function* sectionsOf(text: string, file: string, context: JobFileContext): Generator<Section> {
  let bytesLeft = LIMITS.configFileBytes - text.length;

  function include(typed: string, origin: Origin, settings: Setting[], depth: number): void {
    if (depth > DEEPEST_INCLUDE) {
      const problem = `includes nest more than ${DEEPEST_INCLUDE} deep`;
      throw errorAt(origin, problem, 'Check that no file includes itself', 'LIMIT_EXCEEDED');
    }
    const path = isAbsolute(typed) || existsSync(typed) ? typed : join(dirname(origin.file!), typed);
    let included: string;
    try {
      included = readUserFile(path, 'included file', LIMITS.configFileBytes);
    } catch (error) {
      if (error instanceof IodynoError) error.message = `${origin.file}, line ${origin.line}: ${error.message}`;
      throw error;
    }
    bytesLeft -= Math.max(included.length, INCLUDE_COST_BYTES);
    if (bytesLeft < 0) throw tooLarge(origin);
    for (const [line, inner] of linesOf(included, path)) {
      if (line.startsWith('[')) throw errorAt(inner, 'an included file has a heading', 'Keep only options in it');
      take(line, inner, settings, depth);
    }
  }

  function take(line: string, origin: Origin, settings: Setting[], depth: number): void {
    const [, path] = /^include\s+(.+)/is.exec(line) ?? [];
    if (path === undefined) settings.push(settingOf(line, origin, context));
    else include(expandVariables(path, context.environment).text, origin, settings, depth + 1);
  }

  if (bytesLeft < 0) throw tooLarge({ file, line: null });
  let section: Section | null = null;
  let isSkipping = false;
  for (const [line, origin] of linesOf(text, file)) {
    if (line.startsWith('[')) {
      if (section) yield inOrder(section);
      const heading = headingOf(line, origin);
      isSkipping = !context.wants(heading);
      section = isSkipping ? null : { heading, origin, settings: [] };
    } else if (section) take(line, origin, section.settings, 0);
    else if (!isSkipping) passTitle(line, origin);
  }
  if (section) yield inOrder(section);
}

function inOrder(section: Section): Section {
  section.settings.sort((a, b) => rankOf(a) - rankOf(b));
  return section;
}

/** Above the first heading there may be a title, but nothing that was meant to take effect. */
function passTitle(line: string, origin: Origin): void {
  if (!/^([\w-]+\s*=|include\s+\S+$)/i.test(line) && !CANONICAL_NAMES.has(line.toLowerCase())) return;
  throw errorAt(origin, `'${excerpt(line)}' is above the first heading`, 'Put [global] or [NAME] on a line before it');
}

function tooLarge(origin: Origin): IodynoError {
  const problem = `with its includes, it is larger than ${size(LIMITS.configFileBytes)}`;
  return errorAt(origin, problem, 'Check that it is the right file', 'LIMIT_EXCEEDED');
}
