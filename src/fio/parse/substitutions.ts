// What a job file's `${NAME}`, `$ncpus`, `$pagesize` and `$mb_memory` stand for.
import { cpus, totalmem } from 'node:os';
import { readPageSize } from '../../os/linux/page-size.js';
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

/** A variable that is not set stands for nothing, and is listed in `unset`. */
export function expandVariables(line: string, environment: Environment): { text: string; unset: string[] } {
  const unset: string[] = [];
  const text = line.replace(/\$\{([^{}]*)\}/g, (_, name: string) => {
    const value = Object.hasOwn(environment, name) ? environment[name] : undefined;
    if (value === undefined) unset.push(name);
    return value ?? '';
  });
  return { text, unset };
}

/** A value with a keyword in it may be arithmetic without brackets, in which division drops the remainder. */
export function expandKeywords(value: string): string {
  const text = value.replace(/\$(pagesize|ncpus|mb_memory)/g, (_, name: keyof typeof KEYWORDS) =>
    String((keywordCache[name] ??= KEYWORDS[name]())),
  );
  if (text === value || !/[-+*/]/.test(text) || text.startsWith('(')) return text;
  try {
    // With no product, a unit marks a range, as in $pagesize-64k.
    const factorOf = (unit: string): number | undefined => (text.includes('*') ? sizeFactor(unit, 1024) : undefined);
    return String(Math.trunc(evaluate(text, factorOf, Math.trunc)));
  } catch (error) {
    // Such as a path.
    if (error instanceof ValueError) return text;
    throw error;
  }
}
