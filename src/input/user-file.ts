import { closeSync, createReadStream, fstatSync, openSync, readSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { LineSplitter } from '../util/lines.js';
import { sleepSync } from '../util/timers.js';
import { IodynoError } from '../model/errors.js';
import { size } from '../util/format.js';
import { pathFrom } from '../util/paths.js';

const PIECE_BYTES = 16 * 1024;

export function utf16Of([first, second]: Uint8Array): string | null {
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return 'utf-16le';
  return (first === 0xfe && second === 0xff) || (first === 0 && second !== 0) ? 'utf-16be' : null;
}

function unreadable(path: string, what: string, error: unknown): IodynoError {
  const problem = `The ${what} ${path} cannot be read (${(error as NodeJS.ErrnoException).code})`;
  return new IodynoError('INVALID_OPTION', problem, 'Give the path of a file that you may read');
}

const tooLarge = (path: string, what: string, excess: string): IodynoError =>
  new IodynoError('LIMIT_EXCEEDED', `The ${what} ${path} ${excess}`, 'Check that it is the right file');

/** Text as people really save it: UTF-8, UTF-16 with or without its byte order mark, or a Windows code page. */
export function decodeText(bytes: Uint8Array): string {
  const utf16 = utf16Of(bytes);
  if (utf16) return new TextDecoder(utf16).decode(bytes);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder('windows-1252').decode(bytes);
  }
}

// Another process can have left a shared pipe or terminal non-blocking.
function readWhenReady(fd: number, piece: Buffer): number {
  for (;;) {
    try {
      return readSync(fd, piece);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
      sleepSync(5);
    }
  }
}

// In pieces, because a pipe has no size to ask for.
function readAtMost(fd: number, mostBytes: number): Buffer | null {
  if (fstatSync(fd).size > mostBytes) return null;
  const pieces: Buffer[] = [];
  for (let total = 0; total <= mostBytes;) {
    const piece = Buffer.allocUnsafe(64 * 1024);
    const length = readWhenReady(fd, piece);
    if (length === 0) return Buffer.concat(pieces);
    pieces.push(piece.subarray(0, length));
    total += length;
  }
  return null;
}

export const STANDARD_INPUT: unique symbol = Symbol('standard input');

/** The text of a file that a user named. `what` is for messages, such as 'config file'. */
export function readUserFile(source: string | typeof STANDARD_INPUT, what: string, mostBytes: number): string {
  const path = source === STANDARD_INPUT ? 'on standard input' : source;
  let bytes: Buffer | null;
  let fd: number | undefined;
  try {
    if (source !== STANDARD_INPUT) fd = openSync(source, 'r');
    bytes = readAtMost(fd ?? 0, mostBytes);
  } catch (error) {
    throw unreadable(path, what, error);
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
  if (bytes) return decodeText(bytes);
  throw tooLarge(path, what, `is larger than ${size(mostBytes)}`);
}

/** `readUserFile` without a blocking call. A relative `path` starts at `cwd`. */
export async function readUserFileAsync(path: string, what: string, maxBytes: number, cwd = '.'): Promise<string> {
  // `end` is inclusive, so a file that is too large yields one byte too many.
  const bytes = await buffer(createReadStream(pathFrom(cwd, path), { end: maxBytes })).catch((error: unknown) => {
    throw unreadable(path, what, error);
  });
  if (bytes.length <= maxBytes) return decodeText(bytes);
  throw tooLarge(path, what, `is larger than ${size(maxBytes)}`);
}

/** The lines of a long file in UTF-8 or UTF-16, a few at a time, so that the event loop runs in between. */
export async function* linesOfUserFile(path: string, what: string, mostBytes: number): AsyncGenerator<string[]> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  // A CR at the very end may be half of a CRLF.
  const splitter = new LineSplitter(/\r\n|\n|\r(?!$)/);
  try {
    const stats = await stat(path);
    if (!stats.isFile()) {
      const remedy = 'Give a file, and not a folder or a pipe: it may be read more than once';
      throw new IodynoError('INVALID_OPTION', `The ${what} ${path} is not a regular file`, remedy);
    }
    if (stats.size > mostBytes) throw tooLarge(path, what, `is larger than ${size(mostBytes)}`);
    for await (const piece of createReadStream(path, { highWaterMark: PIECE_BYTES }) as AsyncIterable<Buffer>) {
      decoder ??= new TextDecoder(utf16Of(piece) ?? 'utf-8');
      yield splitter.push(decoder.decode(piece, { stream: true }));
      if (splitter.partial.length > PIECE_BYTES)
        throw tooLarge(path, what, `has a line longer than ${size(PIECE_BYTES)}`);
    }
  } catch (error) {
    throw error instanceof IodynoError ? error : unreadable(path, what, error);
  }
  yield [splitter.partial];
}
