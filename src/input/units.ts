import { size as formatSize } from '../util/format.js';
import { invalid, pastLimit, type Reader } from './readers.js';

/** Bytes, or a percentage of a size that is not known yet. */
export type Amount = number | { percent: number };

function splitUnit(value: unknown): { amount: number; unit: string } | null {
  if (typeof value === 'number') return Number.isFinite(value) && value >= 0 ? { amount: value, unit: '' } : null;
  const match =
    typeof value === 'string' ? /^(\d+(?:\.\d*)?|\.\d+)\s*([a-zµμ%/]*)$/.exec(value.trim().toLowerCase()) : null;
  return match && { amount: Number(match[1]), unit: match[2]! };
}

const prefixExponent = (prefix: string | undefined): number => (prefix ? 'kmgtp'.indexOf(prefix) + 1 : 0);

export function size(min: 0 | 1, max: number = Number.MAX_SAFE_INTEGER): Reader<number> {
  return (value, key) => {
    const parts = splitUnit(value);
    const unit = parts && /^(?:([kmgtp])i?)?b?$/.exec(parts.unit);
    // 0.1GiB is rounded to a whole byte; half a byte is a mistake.
    const bytes =
      parts && unit ? (unit[1] ? Math.round(parts.amount * 1024 ** prefixExponent(unit[1])) : parts.amount) : NaN;
    if (bytes > max) throw pastLimit(key, value, formatSize(max));
    if (Number.isInteger(bytes) && bytes >= min) return bytes;
    throw invalid(key, value, `Give a size${min > 0 ? ' above 0' : ''}, such as 4096, '4KiB' or '1GiB'`);
  };
}

export function amount(min: 0 | 1): Reader<Amount> {
  return (value, key) => {
    const parts = splitUnit(value);
    if (parts?.unit !== '%') return size(min)(value, key);
    if (parts.amount === 0 && min > 0) throw invalid(key, value, 'Give a percentage above 0');
    return { percent: parts.amount };
  };
}

const NS_PER_UNIT: ReadonlyMap<string, number> = new Map([
  ['ns', 1],
  ['us', 1e3],
  ['µs', 1e3],
  ['μs', 1e3],
  ['ms', 1e6],
  ['s', 1e9],
  ['sec', 1e9],
  ['m', 60e9],
  ['min', 60e9],
  ['h', 3600e9],
  ['d', 86_400e9],
]);

/** In nanoseconds. */
export function duration(minNs: number, minText: string = 'above 0'): Reader<number> {
  return (value, key) => {
    const parts = splitUnit(value);
    const ns = parts ? Math.round(parts.amount * (NS_PER_UNIT.get(parts.unit) ?? NaN)) : NaN;
    if (ns > 100 * 86_400e9) throw pastLimit(key, value, '100 days');
    if (ns >= minNs) return ns;
    throw invalid(key, value, `Give a time${minNs > 0 ? ` ${minText}` : ''} with its unit, such as '500ms' or '5s'`);
  };
}

/** In bytes per second. A bare `m` could be either MB or MiB, so it is refused. */
export const bandwidth: Reader<number> = (value, key) => {
  const parts = splitUnit(value);
  const unit = parts && /^(?:(?:([kmgtp])(i?))?b(?:\/s)?)?$/.exec(parts.unit);
  const rate = parts && unit ? parts.amount * (unit[2] ? 1024 : 1000) ** prefixExponent(unit[1]) : 0;
  if (rate > 0 && Number.isFinite(rate)) return rate;
  throw invalid(key, value, "Give a rate above 0, such as '100MB/s' (10^6) or '100MiB/s' (2^20)");
};
