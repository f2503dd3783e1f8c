// Kept scratch ends with a page that marks it as ours. The mark is in the contents, because an extended attribute
// would outlive them: a file that someone has saved their own data over must stop being ours.
import type { Handle } from '../native/operations.js';
import type { Handles } from './handles.js';

const MARK_BYTES = 4096;

const markFor = (size: number): string => `iodyno scratch, format 1, ${size} bytes. It is safe to delete.\n`;
const markOffset = (size: number): number => Math.ceil(size / MARK_BYTES) * MARK_BYTES;

export async function writeMark(handles: Handles, { file }: Handle, size: number, path: string): Promise<void> {
  const bytes = Buffer.alloc(MARK_BYTES);
  bytes.write(markFor(size));
  await handles.act('write', { file, offset: markOffset(size), bytes }, path);
}

/** The size of the scratch that comes before the mark; null if the file is not ours. */
export async function readMark(handles: Handles, { file, facts }: Handle, path: string): Promise<number | null> {
  const offset = facts.size - MARK_BYTES;
  if (offset <= 0) return null;
  const text = Buffer.from(await handles.act('read', { file, offset, size: 128 }, path)).toString();
  const size = Number(/, (\d+) bytes/.exec(text)?.[1]);
  return text.startsWith(markFor(size)) && markOffset(size) === offset ? size : null;
}
