// What the three drivers have in common.
import type { SystemInfo } from '../../model/system.js';
import type { Reader } from '../../input/readers.js';
import type { AppContext, AppRequest } from '../app.js';

/** A container has no more than its limit. */
export const memoryOf = ({ memory, container }: SystemInfo): number =>
  Math.min(memory.totalBytes, container.memoryBytes ?? Infinity);

export function optionOf<T>({ options }: AppRequest, key: string, read: Reader<T>): T | null {
  return options[key] === undefined ? null : read(options[key], key);
}

/** Of lines that each hold a name, a tab and a value. */
export function pairsOf(printed: string): Record<string, string> {
  return Object.fromEntries([...printed.matchAll(/^([^\t\n]+)\t(.*)$/gm)].map(([, name, value]) => [name!, value!]));
}

export const timeoutNotes = ({ ioTimeoutNs }: AppContext): string[] =>
  ioTimeoutNs === null ? [] : ["ioTimeout was not applied: iodyno does not see a database's own I/O."];
