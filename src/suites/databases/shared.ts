// What the three drivers have in common.
import type { SystemInfo } from '../../contract/system.js';
import type { TestName } from '../../experiment/app-tests.js';
import type { Reader } from '../../workload/readers.js';
import type { AppContext, AppProgress, AppRequest } from '../app.js';

export const MiB: number = 2 ** 20;

export const scaled = (full: number, scale: number, least: number = 1): number =>
  Math.max(Math.min(least, full), Math.round(full * scale));

/** A container has no more than its limit. */
export const memoryOf = ({ memory, container }: SystemInfo): number =>
  Math.min(memory.totalBytes, container.memoryBytes ?? Infinity);

export function optionOf<T>({ options }: AppRequest, key: string, read: Reader<T>): T | null {
  return options[key] === undefined ? null : read(options[key], key);
}

/** The title and id are those of the full test, so a scaled one says what really ran. */
export function named(full: TestName, ran: TestName['parameters'], scaledTo: string | false): TestName {
  const title = scaledTo ? `${full.title} (scaled to ${scaledTo})` : full.title;
  return { id: full.id, title, parameters: { ...full.parameters, ...ran } };
}

export async function reporting<T>(
  context: AppContext,
  progress: () => AppProgress,
  work: () => Promise<T>,
): Promise<T> {
  const report = (): void => context.report(progress());
  const timer = setInterval(report, context.intervalNs / 1e6);
  report();
  try {
    return await work();
  } finally {
    clearInterval(timer);
  }
}

/** Of lines that each hold a name, a tab and a value. */
export function pairsOf(printed: string): Record<string, string> {
  return Object.fromEntries([...printed.matchAll(/^([^\t\n]+)\t(.*)$/gm)].map(([, name, value]) => [name!, value!]));
}

export const timeoutNotes = ({ ioTimeoutNs }: AppContext): string[] =>
  ioTimeoutNs === null ? [] : ["ioTimeout was not applied: iodyno does not see a database's own I/O."];
