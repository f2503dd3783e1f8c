// What the three drivers have in common.
import { optionName } from '../../model/remedy.js';
import type { SystemInfo } from '../../model/system.js';
import type { Reader } from '../../input/readers.js';
import type { AppContext, AppRequest } from '../app.js';

/** The machine's memory, or the container's limit if that is lower. */
export const usableMemory = ({ memory, container }: SystemInfo): number =>
  Math.min(memory.totalBytes, container.memoryBytes ?? Infinity);

export function readOption<T>({ options }: AppRequest, key: string, read: Reader<T>): T | null {
  return options[key] === undefined ? null : read(options[key], key);
}

/** Parses lines that each hold a name, a tab and a value. */
export function parsePairs(output: string): Record<string, string> {
  return Object.fromEntries([...output.matchAll(/^([^\t\n]+)\t(.*)$/gm)].map(([, name, value]) => [name!, value!]));
}

export const timeoutNotes = ({ ioTimeoutNs }: AppContext): string[] =>
  ioTimeoutNs === null ? [] : [`${optionName('ioTimeout')} was not applied: iodyno does not see a database's own I/O.`];
