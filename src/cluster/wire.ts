// Messages as JSON lines, on streams that others write to as well.
import type { Readable } from 'node:stream';

/** Raised with any change to the messages. It is in every line, so that any two versions can tell that they differ. */
export const PROTOCOL = 1;

const MARK = '{"iodyno":';
/** Slurm breaks lines at 1,024 bytes. A part can double in length when its quotes are escaped. */
const PART_LENGTH = 480;
const LONGEST_LINE = 65_536;

const withPlainArrays = (_: string, value: unknown): unknown =>
  ArrayBuffer.isView(value) ? Array.from(value as Float64Array) : value;

/** In ASCII, and in several lines if it is long. */
export function encode(message: object): string {
  const json = JSON.stringify(message, withPlainArrays).replace(
    /[\u007f-\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  if (json.length <= 2 * PART_LENGTH) return `${MARK}${PROTOCOL},"message":${json}}\n`;
  const parts = Math.ceil(json.length / PART_LENGTH);
  return Array.from({ length: parts }, (_, i) => {
    const part = json.slice(i * PART_LENGTH, (i + 1) * PART_LENGTH);
    return `${JSON.stringify({ iodyno: PROTOCOL, part, left: parts - 1 - i })}\n`;
  }).join('');
}

export type Heard<Message> =
  | { kind: 'message'; message: Message }
  | { kind: 'part' | 'chatter' | 'garbled' }
  | { kind: 'foreign'; protocol: number };

/** Reads one sender's lines. */
export class Decoder<Message> {
  #parts: string[] = [];
  #left = 0;

  read(line: string): Heard<Message> {
    // A banner that does not end its last line comes before the mark.
    const start = line.indexOf(MARK);
    if (start < 0) return { kind: 'chatter' };
    try {
      const { iodyno, message, part, left } = JSON.parse(line.slice(start));
      if (iodyno !== PROTOCOL) return { kind: 'foreign', protocol: Number(iodyno) };
      if (typeof part !== 'string') return message ? { kind: 'message', message } : { kind: 'garbled' };
      if (this.#parts.push(part) > 1 && left !== this.#left - 1) return { kind: 'garbled' };
      this.#left = left;
      return left > 0 ? { kind: 'part' } : { kind: 'message', message: JSON.parse(this.#parts.splice(0).join('')) };
    } catch {
      return { kind: 'garbled' };
    }
  }
}

/** Unlike node:readline, it holds only the end of a line that never ends. */
export function readLines(stream: Readable, onLine: (line: string) => void): void {
  let rest = '';
  stream.setEncoding('utf8');
  stream.on('data', (text: string) => {
    const lines = (rest + text).split('\n');
    rest = lines.pop()!.slice(-LONGEST_LINE);
    for (const line of lines) onLine(line);
  });
  stream.on('end', () => rest && onLine(rest));
}
