import type { IodynoError } from '../../model/errors.js';
import { nearest } from '../../input/readers.js';
import { type OptionName, OPTIONS } from './options.js';
import { whyRefused } from './out-of-scope.js';
import { clipped, refusal } from './problems.js';
import type { Origin } from './types.js';

export const OPTION_NAMES = Object.keys(OPTIONS) as OptionName[];

/** Every name and alias, with the canonical name. */
export const SPELLINGS: ReadonlyMap<string, OptionName> = new Map(
  OPTION_NAMES.flatMap((name) => [name, ...(OPTIONS[name].aliases ?? [])].map((spelling) => [spelling, name])),
);

/** For a name that is not in the table. `others` are further names that would have been right in its place. */
export function notAnOption(typed: string, origin: Origin, others: readonly string[] = []): IodynoError {
  const reason = whyRefused(typed.toLowerCase());
  if (reason)
    return refusal(origin, `${clipped(typed)} is refused: ${reason}`, 'Leave it out, or run this job with fio');
  const best = nearest(typed, [...SPELLINGS.keys(), ...others]);
  const remedy = best ? `Did you mean '${best}'?` : 'iodyno-fio --cmdhelp=all lists the options';
  return refusal(origin, `'${clipped(typed)}' is not an option`, remedy);
}
