// What a job writes, and how it checks what it reads.
import { closeSync, openSync, readSync } from 'node:fs';
import { IodynoError } from '../../model/errors.js';
import type { JobSpec } from '../../plan/job-spec.js';
import type { BlockCheck, BytePattern } from '../../plan/script.js';
import type { FioOptions, PatternPart } from '../parse/types.js';
import { onPath } from './file-calls.js';
import { blockRangeOf, weightsOf } from './traits.js';

const OFFSET_BYTES = 8;

function startOfFile(path: string, most: number): Buffer {
  return onPath('open', path, () => {
    const fd = openSync(path, 'r');
    try {
      const bytes = Buffer.alloc(most);
      return bytes.subarray(0, readSync(fd, bytes));
    } finally {
      closeSync(fd);
    }
  });
}

function patternOf(parts: readonly PatternPart[] | null, options: FioOptions): BytePattern | null {
  if (!parts?.length) return null;
  let bytes = Buffer.alloc(0);
  const offsetSlots: number[] = [];
  for (const part of parts) {
    if ('offset' in part) offsetSlots.push(bytes.length);
    const more = 'file' in part ? startOfFile(part.file, blockRangeOf(options).max) : Buffer.alloc(OFFSET_BYTES);
    bytes = Buffer.concat([bytes, 'hex' in part ? Buffer.from(part.hex, 'hex') : more]);
  }
  if (bytes.length > 0) return { bytes: [...bytes], offsetSlots };
  throw new IodynoError('INVALID_OPTION', "The pattern's file is empty", 'Put at least one byte in it');
}

/** `size` is the clone's, over all its files. */
export function dataOf(options: FioOptions, size: number, seed: number): JobSpec['data'] {
  const { buffer_compress_percentage: compress, dedupe_percentage: dedupe } = options;
  const filler = patternOf(options.buffer_pattern, options);
  const reusesOneBlock = !options.scramble_buffers && !options.refill_buffers && !compress && !dedupe;
  const blocks = (size / blockRangeOf(options).min) * (options.dedupe_working_set_percentage / 100);
  return {
    zeros: options.zero_buffers && !filler && !compress,
    compressible: compress ? compress / 100 : Number(filler !== null),
    duplicate: reusesOneBlock ? 1 : dedupe / 100,
    chunk: options.buffer_compress_chunk,
    filler,
    workingSet: options.dedupe_mode === 'working_set' ? Math.max(1, Math.floor(blocks)) : 0,
    workingSetSeed: options.dedupe_global ? 0 : seed,
  };
}

/** As in fio, a timed job has no end of a pass at which to read back. */
export const neverReadsBack = (options: FioOptions): boolean => options.time_based && options.verify_backlog === 0;

function modeOf(options: FioOptions, { write, trim }: JobSpec['directions']): BlockCheck['mode'] {
  if (options.verify_only && (write?.weight || trim)) return 'earlier-writes';
  if (weightsOf(options)[1] === 0) return options.do_verify ? 'every-read' : 'none';
  return options.do_verify && !neverReadsBack(options) ? 'own-writes' : 'none';
}

export function checkOf(
  options: FioOptions,
  directions: JobSpec['directions'],
  jobNumber: number,
  mayOverlap: boolean,
  dumpFolder: string,
): BlockCheck | null {
  const { verify } = options;
  const mode = modeOf(options, directions);
  // With nothing to check, it is still this mode that keeps verify_only from writing.
  if (verify === 'none' && mode !== 'earlier-writes') return null;
  const pattern = verify === 'none' ? null : patternOf(options.verify_pattern, options);
  // Clones that write the same blocks find each other's there, and those are sound.
  const isShared = options.numjobs > 1 && options.filename !== null && !Object.values(options.offset_increment)[0];
  return {
    mode,
    digest: verify === 'pattern' || verify === 'none' ? null : verify === 'null' ? 'meta' : verify,
    pretends: verify === 'null' || options.ioengine === 'null',
    interval: options.verify_interval ?? 0,
    headerOffset: options.verify_offset ?? 0,
    pattern,
    patternInterval: options.verify_pattern_interval,
    checksSequence: options.verify_write_sequence && !isShared,
    checksSeed: options.verify_header_seed && !isShared,
    mayOverlap,
    backlog: options.verify_backlog,
    batch: options.verify_backlog_batch,
    jobNumber,
    dumpFolder: options.verify_dump ? dumpFolder : null,
  };
}
