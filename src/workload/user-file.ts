import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { IodynoError } from '../contract/errors.js';
import { size } from '../contract/words.js';

/** Text as people really save it: UTF-8, UTF-16 with or without its byte order mark, or a Windows code page. */
export function decodeText(bytes: Uint8Array): string {
  const [first, second] = bytes;
  const isLittle = (first === 0xff && second === 0xfe) || (first !== 0 && second === 0);
  const isBig = (first === 0xfe && second === 0xff) || (first === 0 && second !== 0);
  if (isLittle || isBig) return new TextDecoder(isLittle ? 'utf-16le' : 'utf-16be').decode(bytes);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder('windows-1252').decode(bytes);
  }
}

// In pieces, because a pipe has no size to ask for.
function readAtMost(fd: number, mostBytes: number): Buffer | null {
  if (fstatSync(fd).size > mostBytes) return null;
  const pieces: Buffer[] = [];
  for (let total = 0; total <= mostBytes;) {
    const piece = Buffer.allocUnsafe(64 * 1024);
    const length = readSync(fd, piece);
    if (length === 0) return Buffer.concat(pieces);
    pieces.push(piece.subarray(0, length));
    total += length;
  }
  return null;
}

/** The text of a file that a user named. `what` is for messages, such as 'config file'. */
export function readUserFile(path: string, what: string, mostBytes: number): string {
  let bytes: Buffer | null;
  let fd: number | undefined;
  try {
    fd = openSync(path, 'r');
    bytes = readAtMost(fd, mostBytes);
  } catch (error) {
    const problem = `The ${what} ${path} cannot be read (${(error as NodeJS.ErrnoException).code})`;
    throw new IodynoError('INVALID_OPTION', problem, 'Give the path of a file that you may read');
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
  if (bytes) return decodeText(bytes);
  throw new IodynoError(
    'LIMIT_EXCEEDED',
    `The ${what} ${path} is larger than ${size(mostBytes)}`,
    'Check that it is the right file',
  );
}
