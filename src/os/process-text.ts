// Node decodes arguments and the environment as UTF-8, and silently replaces any other byte with U+FFFD.
import { isUtf8 } from 'node:buffer';
import { readFileSync } from 'node:fs';
import { isEncodable, USE_UTF8 } from '../input/names.js';
import { IodynoError } from '../model/errors.js';
import { hasProc } from './platform.js';

function readEntries(file: string): Buffer[] {
  const entries = readFileSync(`/proc/self/${file}`, 'latin1').split('\0');
  return entries.map((entry) => Buffer.from(entry, 'latin1'));
}

/** False for an argument or a variable's value that lost bytes. Without /proc, any U+FFFD is taken for a loss. */
export function isIntact(text: string): boolean {
  if (!isEncodable(text)) return false;
  if (!text.includes('\ufffd')) return true;
  const given = hasProc() ? ['cmdline', 'environ'].flatMap(readEntries) : null;
  return given !== null && !given.some((bytes) => !isUtf8(bytes) && bytes.toString().endsWith(text));
}

/** Options whose values are only printed. */
const FREE_TEXT = /^--(description|label)=/;

export function requireIntactArguments(args: readonly string[]): void {
  const isFreeText = (i: number): boolean =>
    FREE_TEXT.test(args[i]!) || /^--(description|label)$/.test(args[i - 1] ?? '');
  const changed = args.find((argument, i) => !isIntact(argument) && !isFreeText(i));
  if (changed !== undefined)
    throw new IodynoError('INVALID_OPTION', `The argument ${JSON.stringify(changed)} is not UTF-8`, USE_UTF8);
}
