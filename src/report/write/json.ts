import { IodynoError } from '../../model/errors.js';
import { byFace } from '../../model/remedy.js';

/** Indentation makes the intermediate string five times longer, and a string cannot exceed 512 MiB. */
const MAX_INDENTED_LENGTH = 16 * 2 ** 20;

function plainJson(value: unknown): string {
  try {
    return JSON.stringify(value);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new IodynoError(
      'LIMIT_EXCEEDED',
      "The report's JSON would be over 512 MiB, which is more than Node can write",
      `Use ${byFace("the format 'csv', a longer interval", '--format csv, a longer --interval')}, or fewer hosts, tests or runs at a time`,
    );
  }
}

/** Indented, but with each list of numbers on one line: a histogram would otherwise take thousands. */
export function toJson(value: unknown): string {
  const plain = plainJson(value);
  if (plain.length > MAX_INDENTED_LENGTH) return `${plain}\n`;
  return `${JSON.stringify(value, null, 2).replace(/\[\n[-+\d.e,\s]+]/g, (numbers) => numbers.replace(/\s/g, ''))}\n`;
}
