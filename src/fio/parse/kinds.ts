// The plain kinds of value: numbers, switches, words and text, and the ways to combine them.
import { count, list } from '../../util/format.js';
import { suggest } from '../../input/readers.js';
import { evaluate } from './arithmetic.js';
import { BadValue } from './bad-value.js';

/** What the meaning of a value can depend on. */
export interface Reading {
  kbBase: 1000 | 1024;
  warn: (message: string) => void;
}

export interface Kind<T> {
  /** How a value is written, for help and the docs. */
  form: string;
  /** The value of the option when it stands alone; without this it needs one. */
  bare?: string;
  /** `previous` is what the option held before, if anything. */
  read(text: string, reading: Reading, previous?: T | null): T;
}

/** For reads, writes and trims. */
export type ByDirection<T> = [read: T, write: T, trim: T];
export type Range = { min: number; max: number };
export type SizeOrPercent = { bytes: number } | { percent: number };

export const NS = { us: 1e3, ms: 1e6, s: 1e9 } as const;
const TIME_UNITS = new Map(
  Object.entries({ us: 1e3, usec: 1e3, ms: 1e6, msec: 1e6, s: 1e9, sec: 1e9, m: 60e9, h: 3600e9, d: 86_400e9 }),
);

/** fio's own rule: with kb_base=1024, `k`, `kb` and `ki` are 1,024 and `kib` is 1,000; kb_base=1000 swaps the two. */
export function sizeFactor(unit: string, kbBase: number): number | undefined {
  if (unit === 'b') return 1;
  const [, prefix, rest] = /^([kmgtp])(ib|i|b|)$/.exec(unit) ?? [];
  if (prefix === undefined) return undefined;
  return (rest === 'ib' ? 2024 - kbBase : kbBase) ** ('kmgtp'.indexOf(prefix) + 1);
}

function quantity(
  text: string,
  reading: Reading,
  factorOf: (unit: string) => number | undefined,
  bare: { factor: number; inArithmetic: number },
): number {
  if (text.startsWith('(')) {
    const inUnits = (unit: string): number | undefined => factorOf(unit) && factorOf(unit)! / bare.inArithmetic;
    return Math.trunc(evaluate(text, inUnits)) * bare.inArithmetic;
  }
  const [, sign, digits, rest] = /^([-+]?)(0x[0-9a-f]+|\d+)(.*)$/is.exec(text) ?? [];
  if (digits === undefined || rest === undefined) throw new BadValue('Give a number');
  const amount = Number(digits) * (sign === '-' ? -1 : 1) + 0;
  const factor = rest === '' ? bare.factor : factorOf(rest.toLowerCase().replace(/\/s$/, ''));
  if (factor !== undefined) return amount * factor;
  // fio reads what it can and drops the rest in silence. Scripts rest on that, so we follow, and say so.
  const unit = /^[a-z]*/i.exec(rest)![0].toLowerCase();
  const known = [3, 2, 1].map((length) => unit.slice(0, length)).find((start) => factorOf(start) !== undefined) ?? '';
  reading.warn(`is read as ${digits}${known}: fio takes a whole number and its unit, and drops what follows`);
  return amount * (factorOf(known) ?? bare.factor);
}

function within(value: number, min: number, max: number): number {
  if (value >= min && value <= max) return value + 0;
  if (max === Number.MAX_SAFE_INTEGER && value < min) throw new BadValue(`Give ${count(min)} or more`);
  throw new BadValue(`Give a number from ${count(min)} to ${count(max)}`);
}

/** A count or a size. */
export function whole(min: number = 0, max: number = Number.MAX_SAFE_INTEGER): Kind<number> {
  const limits = max < Number.MAX_SAFE_INTEGER ? `, ${min} to ${max}` : min > 0 ? `, ${min} or more` : '';
  return {
    form: `number${limits}`,
    read(text, reading) {
      const factorOf = (unit: string): number | undefined => sizeFactor(unit, reading.kbBase);
      return within(quantity(text.trim(), reading, factorOf, { factor: 1, inArithmetic: 1 }), min, max);
    },
  };
}

export const number: Kind<number> = whole();
export const size: Kind<number> = { ...number, form: 'size' };
export const percent: Kind<number> = whole(0, 100);

/** Where the limit is iodyno's own. */
export function limited(kind: Kind<number>, most: number): Kind<number> {
  return {
    form: `${kind.form}, at most ${most}`,
    read(text, reading) {
      const value = kind.read(text, reading);
      if (value > most) throw new BadValue(`Give at most ${count(most)}`, 'LIMIT_EXCEEDED');
      return value;
    },
  };
}

/** Gives nanoseconds. `unit` is that of a bare number. */
export function time(unit: keyof typeof NS): Kind<number> {
  return {
    form: `time (bare: ${unit})`,
    read(text, reading) {
      const bare = { factor: NS[unit], inArithmetic: NS.us };
      const ns = quantity(text.trim(), reading, (name) => TIME_UNITS.get(name), bare);
      if (ns < 0 || ns > 8.64e18) throw new BadValue('Give a time from 0 to 100000d');
      return ns + 0;
    },
  };
}

export function decimal(min: number, max: number): Kind<number> {
  return {
    form: `decimal, ${min} to ${max}`,
    read(text) {
      const value = text.trim().startsWith('(') ? evaluate(text, () => undefined) : Number.parseFloat(text);
      if (Number.isNaN(value)) throw new BadValue('Give a number');
      return within(value, min, max);
    },
  };
}

export const toggle: Kind<boolean> = {
  form: '0 or 1',
  read(text) {
    if (/^\s*\+?0*[01](?!\d)/.test(text)) return Number.parseInt(text) === 1;
    throw new BadValue('Give 0 or 1');
  },
};

/** May stand alone. */
export const onIfBare: Kind<boolean> = {
  form: 'nothing, 0 or 1',
  bare: '1',
  read: (typed, reading) => number.read(typed, reading) !== 0,
};

export const text: Kind<string> = { form: 'text', read: (typed) => typed };

export const sizeOrPercent: Kind<SizeOrPercent> = {
  form: 'size or percent',
  read(typed, reading) {
    if (/\dz$/i.test(typed)) throw new BadValue('Give bytes or a percentage: zoned devices are out of scope');
    if (!typed.endsWith('%')) return { bytes: size.read(typed, reading) };
    return { percent: percent.read(typed.slice(0, -1), reading) };
  },
};

export interface Choices<T> {
  /** Other spellings. */
  aliases?: Readonly<Record<string, T>>;
  /** The reason, for a word that fio takes and we do not. */
  refuse?: (word: string) => string | false;
}

export function word<const T extends string>(words: readonly T[], choices: Choices<NoInfer<T>> = {}): Kind<T> {
  const { aliases = {}, refuse } = choices;
  const known = [...words, ...Object.keys(aliases)];
  return {
    form: known.join(', '),
    read(typed) {
      const name = typed.trim().toLowerCase();
      if (Object.hasOwn(aliases, name)) return aliases[name]!;
      if (known.includes(name)) return name as T;
      const reason = refuse?.(name);
      if (reason) throw new BadValue(`${reason}. Use ${list(words, 'or')}`);
      throw new BadValue(suggest(name, known));
    },
  };
}

export function converted<A, B>(kind: Kind<A>, convert: (value: A) => B): Kind<B> {
  return { ...kind, read: (typed, reading) => convert(kind.read(typed, reading)) };
}

export function listOf<T>(kind: Kind<T>, separator: string, most: number): Kind<T[]> {
  return {
    form: `${kind.form}; several joined by '${separator}'`,
    read(typed, reading) {
      const parts = typed.split(separator).filter((part) => part.trim() !== '');
      if (parts.length === 0 || parts.length > most) throw new BadValue(`Give from 1 to ${most} values`);
      return parts.map((part) => kind.read(part, reading));
    },
  };
}

/** One value, or two joined by `-` or `:`, in either order. */
export function range(kind: Kind<number>): Kind<Range> {
  return {
    form: `${kind.form}, or a range of two`,
    read(typed, reading) {
      const parts = typed.trim().split(/(?<=.)[-:](?![^(]*\))/);
      if (parts.length > 2) throw new BadValue('Give one value, or two joined by a dash');
      const ends = parts.map((part) => kind.read(part, reading));
      return { min: Math.min(...ends), max: Math.max(...ends) };
    },
  };
}

/** `a` is for all, `a,b` gives trims `b` too, and a blank leaves its direction as it was. */
export function byDirection<T>(kind: Kind<T>, separator: string | RegExp = ','): Kind<ByDirection<T | null>> {
  return {
    form: `${kind.form}; for read,write,trim`,
    read(typed, reading, previous) {
      const parts = typed.split(separator);
      if (parts.length > 3) throw new BadValue('Give at most three values: for reads, writes and trims');
      const values = parts.map((part) => (part.trim() === '' ? null : kind.read(part, reading)));
      const at = (i: number): T | null => values[Math.min(i, values.length - 1)] ?? previous?.[i] ?? null;
      return [at(0), at(1), at(2)];
    },
  };
}

/** For an option with a default, which a blank can fall back on. */
export function eachDirection<T>(kind: Kind<T>): Kind<ByDirection<T>> {
  return byDirection(kind) as Kind<ByDirection<T>>;
}
