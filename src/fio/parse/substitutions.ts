// Expands `${NAME}`, `$ncpus`, `$pagesize` and `$mb_memory` in a job file.
import { cpus, totalmem } from 'node:os';
import { invalid, isRecord, type Reader } from '../../input/readers.js';
import { readPageSize } from '../../os/linux/system.js';
import { evaluate } from './arithmetic.js';
import { ValueError } from './value-error.js';
import { sizeFactor } from './value-types.js';

export type Environment = Readonly<Record<string, string | undefined>>;

const KEYWORDS = {
  pagesize: readPageSize,
  ncpus: (): number => cpus().length,
  mb_memory: (): number => Math.floor(totalmem() / 2 ** 20),
};
const keywordCache: Partial<Record<keyof typeof KEYWORDS, number>> = {};

/** An unset variable expands to an empty string, and is listed in `unset`. The others are in `used`. */
export function expandVariables(
  line: string,
  environment: Environment,
): { text: string; unset: string[]; used: string[] } {
  const used: string[] = [];
  const unset: string[] = [];
  const text = line.replace(/\$\{([^{}]*)\}/g, (_, name: string) => {
    const value = Object.hasOwn(environment, name) ? environment[name] : undefined;
    (value === undefined ? unset : used).push(name);
    return value ?? '';
  });
  return { text, unset, used };
}

/** A value with a keyword in it may be arithmetic without brackets, in which division drops the remainder. */
export function expandKeywords(value: string): string {
  const text = value.replace(/\$(pagesize|ncpus|mb_memory)/g, (_, name: keyof typeof KEYWORDS) =>
    String((keywordCache[name] ??= KEYWORDS[name]())),
  );
  if (text === value || !/[-+*/]/.test(text) || text.startsWith('(')) return text;
  try {
    // Without a `*`, a unit marks a range, as in $pagesize-64k.
    const unitFactor = (unit: string): number | undefined => (text.includes('*') ? sizeFactor(unit, 1024) : undefined);
    return String(Math.trunc(evaluate(text, unitFactor, Math.trunc)));
  } catch (error) {
    // The value is not arithmetic. It may be a path.
    if (error instanceof ValueError) return text;
    throw error;
  }
}

export const readEnvironment: Reader<Environment> = (value, key) => {
  if (isRecord(value)) return { ...value } as Environment;
  throw invalid(key, value, 'Give an object such as process.env');
};
