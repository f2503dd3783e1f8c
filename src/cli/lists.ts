// Flags that hold several values.
import { invalid } from '../input/readers.js';

/** For a flag that may be given more than once. */
export const collect = (value: string, earlier: readonly string[] = []): string[] => [...earlier, value];

export const splitList = (text: string): string[] => text.split(',').map((entry) => entry.trim());

/** `name=value`, split at the first `=`. */
export function splitAssignment(flag: string, text: string, example: string): [name: string, value: string] {
  const [, name, value] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
  if (name === undefined || value === undefined)
    throw invalid(flag, text, `Give a name and a value, such as ${example}`);
  return [name.trim(), value.trim()];
}
