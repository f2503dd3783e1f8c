// A recording as the records that the job's thread replays, in a nameless file so that memory stays flat.
import { openSync, unlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { IodynoError } from '../../model/errors.js';
import type { Direction } from '../../model/result.js';
import { exactSize } from '../../util/format.js';
import { randomSeed } from '../../plan/job-spec.js';
import { LIMITS } from '../../model/limits.js';
import type { FioOptions } from '../parse/types.js';
import { onPath } from './file-calls.js';
import { ACTIONS, readRecording, type Recorded } from './recordings.js';

export interface Replay {
  path: string;
  /** In the order of their indexes, each with the furthest byte that is touched. */
  files: { name: string; end: number }[];
  /** Of each direction's I/Os, if it has any. */
  lengths: Record<Direction, { min: number; max: number } | null>;
}

const RECORD_BYTES = 32;

function namelessFile(): number {
  const path = `${tmpdir()}/iodyno-replay-${randomSeed()}`;
  const fd = onPath('create', path, () => openSync(path, 'wx+', 0o600));
  unlinkSync(path);
  return fd;
}

function adjusted(entry: Recorded, options: FioOptions): Recorded {
  const scaled = Math.floor(entry.offset / Math.max(options.replay_scale, 1));
  return {
    ...entry,
    name: options.replay_redirect ?? entry.name,
    timeNs: options.replay_no_stall ? 0 : (entry.timeNs * 100) / options.replay_time_scale,
    offset: scaled - (scaled % (options.replay_align || 1)),
  };
}

/** Under --readonly, the recording's writes and trims are left out. */
export function prepareReplay(source: string, options: FioOptions, isReadOnly: boolean): Replay {
  const skipped = new Set<string>([...(options.replay_skip ?? []), ...(isReadOnly ? ['write', 'trim'] : [])]);
  const fd = namelessFile();
  const indexes = new Map<string, number>();
  const replay: Replay = { path: `/proc/self/fd/${fd}`, files: [], lengths: { read: null, write: null, trim: null } };
  const batch = Buffer.alloc(RECORD_BYTES * 2048);
  let used = 0;
  const flush = (): void => onPath('write', tmpdir(), () => writeFileSync(fd, batch.subarray(0, used)));

  for (const entry of readRecording(source)) {
    const { action, name, timeNs, offset, length } = adjusted(entry, options);
    if (!indexes.has(name)) indexes.set(name, replay.files.push({ name, end: 0 }) - 1);
    if (action === 'add' || skipped.has(action.replace('data', ''))) continue;
    const file = indexes.get(name)!;
    if (action === 'read' || action === 'write' || action === 'trim') {
      if (length === 0) continue;
      if (length > LIMITS.blockBytes || offset > Number.MAX_SAFE_INTEGER) {
        const problem = `${source} has an I/O of ${length} bytes at ${offset}, and the limit is ${exactSize(LIMITS.blockBytes)}`;
        throw new IodynoError('LIMIT_EXCEEDED', problem, 'Mend that line, or leave its kind out with replay_skip');
      }
      const { min = length, max = length } = replay.lengths[action] ?? {};
      replay.lengths[action] = { min: Math.min(min, length), max: Math.max(max, length) };
      replay.files[file]!.end = Math.max(replay.files[file]!.end, offset + length);
    }
    batch.writeDoubleLE(timeNs, used);
    batch.writeDoubleLE(offset, used + 8);
    batch.writeUint32LE(Math.min(length, LIMITS.blockBytes), used + 16);
    batch.writeUint32LE(file, used + 20);
    batch.writeUint32LE(ACTIONS.indexOf(action), used + 24);
    used += RECORD_BYTES;
    if (used < batch.length) continue;
    flush();
    used = 0;
  }
  flush();
  if (Object.values(replay.lengths).some(Boolean)) return replay;
  throw new IodynoError('INVALID_OPTION', `${source} has no I/O to replay`, 'Give a recording that has some');
}
