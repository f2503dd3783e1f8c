// Numbers as fio's normal output writes them.
import type { FioOptions } from '../parse/types.js';

export interface NumberStyle {
  /** significant_figures. */
  digits: number;
  /** Powers of 1024 come first (kb_base=1024), or powers of 1000. */
  binary: boolean;
  /** Rates are in bits (unit_base=1). */
  bits: boolean;
}

export function numberStyle({ significant_figures, kb_base, unit_base }: FioOptions): NumberStyle {
  return { digits: significant_figures, binary: kb_base === 1024, bits: unit_base === 1 };
}

const DECIMAL_PREFIXES = ['', 'k', 'M', 'G', 'T', 'P', 'E'];
const BINARY_PREFIXES = ['', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'];

/** C's `%.Nf`. It differs from toFixed in rounding an exact half to even: 3.125 is 3.12. */
export function fixed(value: number, decimals: number): string {
  const text = value.toFixed(decimals);
  const halves = value * 2 ** (decimals + 1);
  const isTie = Number.isInteger(halves) && halves % 2 !== 0;
  return isTie && Number(text.at(-1)) % 2 === 1 ? text.slice(0, -1) + (Number(text.at(-1)) - 1) : text;
}

/** Scales `value` until its whole part has at most `digits` digits. The point and decimals fill the remaining width. */
export function formatScaled(value: number, digits: number, binary: boolean = false): string {
  const [divisor, prefixes] = binary ? [1024, BINARY_PREFIXES] : [1000, DECIMAL_PREFIXES];
  let whole = Math.floor(value);
  let rest = 0;
  let step = 0;
  for (; String(whole).length > digits && step < prefixes.length - 1; step++) {
    rest = whole % divisor;
    whole = Math.floor(whole / divisor);
  }
  if (step === 0) return String(whole);
  const decimals = digits - String(whole).length - 1;
  if (decimals < 1) return `${whole + Math.round(rest / divisor)}${prefixes[step]}`;
  const fraction = fixed(rest / divisor, decimals);
  return `${whole + Number(fraction[0])}${fraction.slice(1)}${prefixes[step]}`;
}

export function formatSize(bytes: number, { digits, binary }: NumberStyle): string {
  return `${formatScaled(bytes, digits, binary)}B`;
}

export function formatRate(bytesPerSecond: number, { digits, binary, bits }: NumberStyle): string {
  return bits
    ? `${formatScaled(bytesPerSecond * 8, digits, binary)}bit/s`
    : `${formatScaled(bytesPerSecond, digits, binary)}B/s`;
}

/** Formats a value in the job's kb_base and then, in brackets, in the other base. */
export function inBothBases(style: NumberStyle, write: (style: NumberStyle) => string): string {
  return `${write(style)} (${write({ ...style, binary: !style.binary })})`;
}

export const twoDigits = (value: number): string => String(value).padStart(2, '0');

/** C's ctime, in local time: `Fri Dec  4 12:17:02 2026`. */
export function formatCtime(epochMs: number): string {
  const date = new Date(epochMs);
  const [weekday, month] = date.toDateString().split(' ');
  const time = [date.getHours(), date.getMinutes(), date.getSeconds()].map(twoDigits).join(':');
  return `${weekday} ${month} ${String(date.getDate()).padStart(2)} ${time} ${date.getFullYear()}`;
}
