// What a job's `rw` and `ioengine` imply.
import { type Direction, DIRECTIONS } from '../../model/result.js';
import type { JobEngine } from '../../plan/engines.js';
import type { EngineTuning } from '../../plan/job-spec.js';
import type { FileRules } from '../../plan/script.js';
import { isMixed } from '../parse/modes.js';
import type { ByDirection, FioEngine, FioOptions } from '../parse/types.js';

export interface EngineTraits {
  engine: JobEngine;
  call?: EngineTuning['call'];
  /** What it does with a file's name, if not open it. */
  action?: FileRules['action'];
  /** It holds more than one I/O at a time. */
  queues?: true;
  /** What has to be there before it starts, if not files. */
  needs?: 'folders' | 'nothing';
}

const ENGINE_TRAITS: Record<FioEngine, EngineTraits> = {
  psync: { engine: 'sync' },
  sync: { engine: 'calls', call: 'seek' },
  vsync: { engine: 'vectored', queues: true },
  pvsync: { engine: 'calls', call: 'vector' },
  pvsync2: { engine: 'calls', call: 'vector-with-flags' },
  libaio: { engine: 'libaio', queues: true },
  io_uring: { engine: 'io_uring', queues: true },
  posixaio: { engine: 'posixaio', queues: true },
  mmap: { engine: 'calls', call: 'copy' },
  null: { engine: 'null', action: 'nothing', queues: true, needs: 'nothing' },
  falloc: { engine: 'calls', call: 'allocate' },
  ftruncate: { engine: 'calls', call: 'truncate' },
  filecreate: { engine: 'null', action: 'create', needs: 'nothing' },
  filestat: { engine: 'null', action: 'stat' },
  filedelete: { engine: 'null', action: 'unlink' },
  dircreate: { engine: 'null', action: 'mkdir', needs: 'nothing' },
  dirstat: { engine: 'null', action: 'stat', needs: 'folders' },
  dirdelete: { engine: 'null', action: 'rmdir', needs: 'folders' },
};

export const traitsOf = ({ ioengine }: FioOptions): EngineTraits => ENGINE_TRAITS[ioengine];

/** Its I/O is a call on a name, such as stat. */
export const actsOnNames = (options: FioOptions): boolean =>
  options.ioengine !== 'null' && traitsOf(options).action !== undefined;

/** It reads and writes what files hold. */
export const movesData = (options: FioOptions): boolean =>
  !traitsOf(options).action && options.ioengine !== 'falloc' && options.ioengine !== 'ftruncate';

export const depthOf = (options: FioOptions): number => (traitsOf(options).queues ? options.iodepth : 1);

/** A submission is a call of its own, which can be timed apart from the completion. */
export const submitsApart = (options: FioOptions): boolean =>
  options.ioengine === 'null' ? options.iodepth > 1 : Boolean(traitsOf(options).queues) && options.ioengine !== 'vsync';

export function byName<T, U>(values: ByDirection<T>, convert: (value: T, index: 0 | 1 | 2) => U): Record<Direction, U> {
  return { read: convert(values[0], 0), write: convert(values[1], 1), trim: convert(values[2], 2) };
}

export function weightsOf(options: FioOptions): ByDirection<number> {
  if (isMixed(options)) return [options.rwmixread, 100 - options.rwmixread, 0];
  const [read, write, trim] = DIRECTIONS.map((direction) => Number(options.rw.mode.includes(direction)));
  return [read!, write!, trim!];
}

/** Of the directions that `rw` names. */
export function blockRangeOf(options: FioOptions): { min: number; max: number } {
  const used = isMixed(options) || options.bs_is_seq_rand ? [1, 1, 0] : weightsOf(options);
  const ranges = options.bsrange.filter((_, i) => used[i]);
  return { min: Math.min(...ranges.map(({ min }) => min)), max: Math.max(...ranges.map(({ max }) => max)) };
}
