// Finds the workload and the option that a key of a sweep's `vary` stands for.
import { isRecord, showValue } from '../input/readers.js';
import { IodynoError } from '../model/errors.js';
import { list } from '../util/format.js';
import { optionRows } from '../workload/workload.js';
import { defaultPattern } from './interleaved.js';

export interface AxisKey {
  /** An index into the sweep's workloads. */
  workload: number;
  /** The option's key in the library, such as `rate.iops`. */
  key: string;
  /** The option as it was typed, without the workload. */
  typed: string;
}

/** How a face writes options. */
export interface OptionNames {
  /** The key that `typed` stands for, if there is one. */
  find: (typed: string) => string | undefined;
  /** The remedy for a name that `find` does not know. */
  suggest: (typed: string) => string;
}

export const cannotVary = (text: string, remedy: string): IodynoError =>
  new IodynoError('INVALID_OPTION', `${showValue(text)} cannot be varied`, remedy);

/** As in a result, a workload with no name is called by its pattern. The workloads are not validated yet. */
export const listWorkloadNames = (workloads: readonly unknown[]): string[] =>
  workloads.map((one) => (isRecord(one) ? ((one.name ?? one.pattern ?? defaultPattern(one)) as string) : ''));

/** A name can hold dots, or equal an option's, so there may be several ways to read a key. */
function listReadings(text: string, names: readonly string[]): Omit<AxisKey, 'key'>[] {
  const prefixed = names.flatMap((name, workload) =>
    [...new Set([`${name}.`, `${workload}.`])]
      .filter((prefix) => text.startsWith(prefix))
      .map((prefix) => ({ workload, typed: text.slice(prefix.length) })),
  );
  return names.length === 1 ? [...prefixed, { workload: 0, typed: text }] : prefixed;
}

/** `text` is an option after a workload's name or index: `gets.queueDepth`. With one workload, the option is enough. */
export function resolveAxisKey(text: string, names: readonly string[], options: OptionNames): AxisKey {
  const readings = listReadings(text, names);
  const known = readings.flatMap((reading) => {
    const key = options.find(reading.typed);
    return key === undefined ? [] : { ...reading, key };
  });
  const withRow = known.filter(({ key }) => optionRows().has(key));
  const matches = withRow.length > 0 ? withRow : known;
  if (matches.length === 1) return matches[0]!;

  if (matches.length > 1) {
    const byIndex = matches.map(({ workload, typed }) => `${workload}.${typed}`);
    const choices = byIndex.includes(text) ? '' : `Give ${list(byIndex.map(showValue), 'or')}, or `;
    const remedy = `${choices}${choices ? 'rename' : 'Rename'} the workload`;
    throw new IodynoError('INVALID_OPTION', `The varied key ${showValue(text)} has more than one meaning`, remedy);
  }
  if (readings.length > 0) throw cannotVary(text, options.suggest(readings[0]!.typed));
  const tails = text.split('.').map((_, i, parts) => parts.slice(i).join('.'));
  const typed = tails.find((tail) => options.find(tail) !== undefined) ?? tails.at(-1)!;
  const choices = names.map((name, i) => `${names.indexOf(name) === names.lastIndexOf(name) ? name : i}.${typed}`);
  throw new IodynoError(
    'INVALID_OPTION',
    `The varied key ${showValue(text)} names none of the ${names.length} workloads`,
    `Start it with a workload's name or index: ${list(choices.map(showValue), 'or')}`,
  );
}
