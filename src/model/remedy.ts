// Remedies as data, so that each face can name the options in its own syntax and leave out those that it lacks.
import { inspect } from 'node:util';

/** An option by its key in the library, such as `tuning.ioPoll`, and the value to give it, if there is one. */
export interface OptionRef {
  option: string;
  value?: unknown;
}

/** One thing to do. It starts in lower case, unless it is the first of its remedy. */
export type Action = string | readonly (string | OptionRef)[];

/** Plain text, or actions of which any one will do. It is plain JSON. */
export type Remedy = string | { anyOf: readonly Action[] };

/** How a face writes an option. Null if the face does not accept it. */
export type Spelling = (ref: OptionRef) => string | null;

export const option = (key: string, value?: unknown): OptionRef =>
  value === undefined ? { option: key } : { option: key, value };

/** A template tag: action`use ${option('engine', 'libaio')}`. */
export function action(texts: TemplateStringsArray, ...values: (OptionRef | string | number)[]): Action {
  return texts.flatMap((text, i) => {
    const value = values[i] ?? '';
    return [text, typeof value === 'object' ? value : String(value)];
  });
}

export const anyOf = (...actions: Action[]): Remedy => ({ anyOf: actions });

/** The flag, where it cannot be guessed from the key and the value. */
function flagHint({ option: key, value }: OptionRef): string {
  if (key === 'direct') return value ? '' : ' (--no-direct)';
  if (key === 'destroyData') return ' (--destroy-data)';
  if (key === 'allowExec') return ' (--allow-exec)';
  const sync = key === 'sync' && (value as { call?: string; every?: number | string });
  return sync && sync.call ? ` (--${sync.call} ${sync.every})` : '';
}

/** For the library, and for the `iodyno` command, whose config files have the same keys. */
export const librarySpelling: Spelling = (ref) => {
  if (ref.value === undefined) return ref.option;
  const separator = typeof ref.value === 'string' ? ' ' : ': ';
  return `${ref.option}${separator}${inspect(ref.value, { breakLength: Infinity })}${flagHint(ref)}`;
};

/** One sentence, with no full stop. Empty if the face accepts none of the actions. */
export function spellRemedy(remedy: Remedy, spell: Spelling = librarySpelling): string {
  if (typeof remedy === 'string') return remedy;
  const actions = remedy.anyOf.flatMap((one) => {
    const parts = [one].flat().map((part) => (typeof part === 'string' ? part : spell(part)));
    return parts.includes(null) ? [] : [parts.join('')];
  });
  const text = actions.length > 1 ? `${actions.slice(0, -1).join(', ')}, or ${actions.at(-1)}` : (actions[0] ?? '');
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** A cause and its remedy, before they are put into one face's words. */
export interface Explanation {
  problem: string;
  remedy: Remedy;
}

export function spellExplanation({ problem, remedy }: Explanation, spell?: Spelling): string {
  const advice = spellRemedy(remedy, spell);
  return advice ? `${problem}. ${advice}${advice.endsWith('?') ? '' : '.'}` : `${problem}.`;
}
