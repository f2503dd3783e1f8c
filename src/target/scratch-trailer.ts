// Kept scratch ends with a page that marks it as ours. The mark is in the contents, because an extended attribute
// would outlive them: a file that someone has saved their own data over must stop being ours.
import type { Handle } from '../backend/operations.js';
import type { Handles } from './handles.js';

const MARK_BYTES = 4096;

export interface ScratchTrailer {
  /** Of the scratch that comes before the mark. */
  size: number;
  /** Some of it may be zeros, compressible or duplicated. */
  isShaped: boolean;
}

const textOf = ({ size, isShaped }: ScratchTrailer): string =>
  `iodyno scratch, format 1, ${size} bytes of ${isShaped ? 'shaped' : 'random'} data. It is safe to delete.\n`;
const markOffset = (size: number): number => Math.ceil(size / MARK_BYTES) * MARK_BYTES;

export async function writeTrailer(
  handles: Handles,
  { file }: Handle,
  mark: ScratchTrailer,
  path: string,
): Promise<void> {
  const bytes = Buffer.alloc(MARK_BYTES);
  bytes.write(textOf(mark));
  const offset = markOffset(mark.size);
  await handles.act('write', { file, offset, bytes }, path);
  await handles.act('evict', { file, offset, size: MARK_BYTES }, path);
}

/** Null if the file is not ours. */
export async function readTrailer(
  handles: Handles,
  { file, facts }: Handle,
  path: string,
): Promise<ScratchTrailer | null> {
  const offset = facts.size - MARK_BYTES;
  if (offset <= 0) return null;
  const text = Buffer.from(await handles.act('read', { file, offset, size: 128 }, path)).toString();
  const mark = { size: Number(/, (\d+) bytes/.exec(text)?.[1]), isShaped: text.includes('shaped') };
  return text.startsWith(textOf(mark)) && markOffset(mark.size) === offset ? mark : null;
}
