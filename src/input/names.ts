// Node passes names to the system as UTF-8, and silently puts U+FFFD for whatever is not. That would name another file.
import { isUtf8 } from 'node:buffer';
import { realpathSync } from 'node:fs';
import { IodynoError } from '../model/errors.js';

export const USE_UTF8 = 'Write it in UTF-8. If a file has such a name, rename it or give a symbolic link to it';

/** False if the text has a lone surrogate, which UTF-8 cannot encode. */
export const isEncodable = (text: string): boolean => !/\p{Cs}/u.test(text);

/** `what` starts the message. */
export function requireEncodable(name: string, what: string): string {
  if (isEncodable(name)) return name;
  throw new IodynoError('INVALID_OPTION', `${what} is ${JSON.stringify(name)}, which UTF-8 cannot encode`, USE_UTF8);
}

export function currentDirectory(): string {
  try {
    const path = process.cwd();
    if (!path.includes('\ufffd') || isUtf8(realpathSync.native('.', 'buffer'))) return path;
  } catch {
    throw new IodynoError('TARGET_NOT_FOUND', 'The current directory no longer exists', 'Give an absolute path');
  }
  const remedy = 'Rename it, or give the absolute path of a symbolic link to it';
  throw new IodynoError('TARGET_NOT_FOUND', 'The path of the current directory is not UTF-8', remedy);
}
