import type { IodynoError } from '../../model/errors.js';
import { nearest } from '../../input/readers.js';
import { type OptionName, OPTIONS } from './options.js';
import { findRefusalReason } from './out-of-scope.js';
import { excerpt, errorAt } from './messages.js';
import type { Origin } from './types.js';

export const OPTION_NAMES = Object.keys(OPTIONS) as OptionName[];

/** Maps every name and alias to the canonical name. */
export const CANONICAL_NAMES: ReadonlyMap<string, OptionName> = new Map(
  OPTION_NAMES.flatMap((name) => [name, ...(OPTIONS[name].aliases ?? [])].map((spelling) => [spelling, name])),
);

/** The error for a name that is not in the table. `others` are additional names to suggest. */
export function unknownOption(typed: string, origin: Origin, others: readonly string[] = []): IodynoError {
  const reason = findRefusalReason(typed.toLowerCase());
  if (reason)
    return errorAt(origin, `${excerpt(typed)} is refused: ${reason}`, 'Leave it out, or run this job with fio');
  const best = nearest(typed, [...CANONICAL_NAMES.keys(), ...others]);
  const remedy = best ? `Did you mean '${best}'?` : 'iodyno-fio --cmdhelp=all lists the options';
  return errorAt(origin, `'${excerpt(typed)}' is not an option`, remedy);
}
