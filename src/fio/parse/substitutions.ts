// What a job file's `${NAME}`, `$ncpus`, `$pagesize` and `$mb_memory` stand for.
import { readFileSync } from 'node:fs';
import { cpus, endianness, totalmem } from 'node:os';
import { evaluate } from './arithmetic.js';
import { ValueError } from './value-error.js';
import { sizeFactor } from './value-types.js';

export type Environment = Readonly<Record<string, string | undefined>>;

/** Node has no call for it, but the kernel hands it to every process, as AT_PAGESZ. */
function pageSize(): number {
  const AT_PAGESZ = 6n;
  const words = process.platform === 'linux' ? readFileSync('/proc/self/auxv') : Buffer.alloc(0);
  const at = (i: number): bigint => (endianness() === 'LE' ? words.readBigUInt64LE(i) : words.readBigUInt64BE(i));
  for (let i = 0; i + 16 <= words.length; i += 16) if (at(i) === AT_PAGESZ) return Number(at(i + 8));
  return 4096;
}

const KEYWORDS = {
  pagesize: pageSize,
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
