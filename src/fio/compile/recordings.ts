// Reads recorded I/O a little at a time: fio's I/O logs of versions 2 and 3, and blktrace's binary form.
import { closeSync, openSync, readSync } from 'node:fs';
import { IodynoError } from '../../model/errors.js';
import { createStreamDecoder } from '../../input/user-file.js';
import { onPath } from './file-calls.js';

/** In the order of native/sources/replay.h's. */
export const ACTIONS = ['read', 'write', 'trim', 'sync', 'datasync', 'open', 'close', 'wait'] as const;

export interface Recorded {
  action: (typeof ACTIONS)[number] | 'add';
  name: string;
  /** From the recording's start; of a wait, its length. */
  timeNs: number;
  offset: number;
  length: number;
}

function* chunksOf(path: string): Generator<Buffer> {
  const fd = path === '-' ? 0 : onPath('open', path, () => openSync(path, 'r'));
  try {
    while (true) {
      const chunk = Buffer.allocUnsafe(2 ** 16);
      const length = onPath('read', path, () => readSync(fd, chunk));
      if (length === 0) return;
      yield chunk.subarray(0, length);
    }
  } finally {
    if (fd !== 0) closeSync(fd);
  }
}

const unreadable = (where: string, problem: string, remedy: string): IodynoError =>
  new IodynoError('UNKNOWN_FORMAT', `${where}: ${problem}`, remedy);

function* linesOf(path: string, first: Buffer, rest: Iterable<Buffer>): Generator<string> {
  const LONGEST_LINE = 2 ** 17;
  const decoder = createStreamDecoder(first);
  let pending = decoder.decode(first, { stream: true });
  for (const chunk of rest) {
    const lines = pending.split(/\r\n|\n|\r(?!$)/);
    pending = lines.pop()! + decoder.decode(chunk, { stream: true });
    yield* lines;
    if (pending.length > LONGEST_LINE) throw unreadable(path, 'a line has no end', 'Give an I/O log');
  }
  yield* pending.split(/\r\n?|\n/);
}

const ENTRY = /^(.+?)\s+(?:(add|open|close)|(read|write|trim|sync|datasync|sync_file_range|wait)\s+(\d+)\s+(\d+))$/i;

function entryOf(line: string, version: number): Recorded | null {
  const [, microseconds = '0', timed] = version === 3 ? (/^(\d+)\s+(.*)/.exec(line) ?? []) : [];
  const [, name, bare, move, offset = 0, length = 0] = ENTRY.exec(version === 3 ? (timed ?? '') : line) ?? [];
  if (name === undefined) return null;
  const action = (bare ?? move)!.toLowerCase().replace('sync_file_range', 'datasync') as Recorded['action'];
  const timeNs = action === 'wait' ? Number(offset) * 1e6 : Number(microseconds) * 1e3;
  return { action, name, timeNs, offset: Number(offset), length: Number(length) };
}

function* fromText(path: string, lines: Iterable<string>): Generator<Recorded> {
  let version = 0;
  let number = 0;
  for (const raw of lines) {
    const line = raw.trim();
    number++;
    // A log that was appended to has several headings.
    const heading = /^fio version ([23]) iolog$/i.exec(line);
    if (heading) version = Number(heading[1]);
    if (heading || line === '') continue;
    const entry = version > 0 && entryOf(line, version);
    if (entry) yield entry;
    else if (version === 0) break;
    else throw unreadable(`${path}:${number}`, 'this is no line of an I/O log', 'Mend it, or record the log again');
  }
  if (version > 0) return;
  throw unreadable(
    path,
    "it does not begin with 'fio version 3 iolog'",
    'Give an I/O log of version 2 or 3, or a blktrace',
  );
}

// struct blk_io_trace, of the kernel's linux/blktrace_api.h.
const TRACE = { bytes: 48, magic: 0x65617407, queued: 1, write: 2, flush: 4, notIo: 0x200 | 0x400, discard: 0x2000 };

function tracedIo(record: DataView, isLittle: boolean): Recorded | null {
  const length = record.getUint32(24, isLittle);
  const action = record.getUint32(28, isLittle);
  const kinds = action >>> 16;
  if ((action & 0xffff) !== TRACE.queued || kinds & TRACE.notIo || (length === 0 && !(kinds & TRACE.flush)))
    return null;
  const device = record.getUint32(36, isLittle);
  return {
    action: length === 0 ? 'sync' : kinds & TRACE.discard ? 'trim' : kinds & TRACE.write ? 'write' : 'read',
    name: `/dev/block/${device >>> 20}:${device & 0xfffff}`,
    timeNs: Number(record.getBigUint64(8, isLittle)),
    offset: Number(record.getBigUint64(16, isLittle)) * 512,
    length,
  };
}

function* fromBlktrace(path: string, first: Buffer, rest: Iterator<Buffer>): Generator<Recorded> {
  const isLittle = first.readUint32LE() === TRACE.magic;
  let startNs: number | undefined;
  for (let pending = first; ;) {
    const record = new DataView(pending.buffer, pending.byteOffset, pending.length);
    const size = TRACE.bytes + (pending.length >= TRACE.bytes ? record.getUint16(46, isLittle) : 0);
    if (pending.length < size) {
      const next = rest.next();
      if (next.done && pending.length === 0) return;
      if (next.done) throw unreadable(path, 'the trace ends within a record', 'Make it again with blkparse -d');
      pending = Buffer.concat([pending, next.value]);
      continue;
    }
    if (record.getUint32(0, isLittle) !== TRACE.magic) {
      throw unreadable(path, 'a record of the trace is damaged', 'Make it again with blkparse -d');
    }
    const io = tracedIo(record, isLittle);
    if (io) yield { ...io, timeNs: Math.max(0, io.timeNs - (startNs ??= io.timeNs)) };
    pending = pending.subarray(size);
  }
}

export function readRecording(path: string): Iterable<Recorded> {
  const chunks = chunksOf(path);
  const first: Buffer = chunks.next().value ?? Buffer.alloc(0);
  const isTrace = first.length >= 4 && [first.readUint32LE(), first.readUint32BE()].includes(TRACE.magic);
  return isTrace ? fromBlktrace(path, first, chunks) : fromText(path, linesOf(path, first, chunks));
}
