// pgbench's log has a line for each transaction: client, number, latency in microseconds, script, and when it ended.
import { constants } from 'node:fs';
import { open, readdir, unlink } from 'node:fs/promises';
import { join } from 'node:path';
import type { Latency } from '../../model/result.js';
import { SharedHistogram } from '../../backend/node-fs/shared-histogram.js';
import { toLatency } from '../../analysis/histogram.js';

export const LOG_PREFIX = 'pgbench_log';
const [NEWLINE, SPACE, ZERO] = [10, 32, 48];
const LATENCY_FIELD = 2;

/** Takes the log in pieces that may end anywhere. A transaction that failed has a word for its latency, and is left out. */
export function logReader(record: (microseconds: number) => void): (piece: Uint8Array) => void {
  let [field, value] = [0, 0];
  return (piece) => {
    for (let i = 0; i < piece.length; i++) {
      const byte = piece[i]!;
      if (byte === NEWLINE) {
        if (field > LATENCY_FIELD && !Number.isNaN(value)) record(value);
        field = value = 0;
      } else if (byte === SPACE) field++;
      else if (field === LATENCY_FIELD) value = byte >= ZERO && byte <= ZERO + 9 ? value * 10 + byte - ZERO : NaN;
    }
  };
}

/** Reads and removes the logs in `folder`, one for each thread. Null if they are empty. */
export async function takeLatencies(folder: string, signal: AbortSignal): Promise<Latency | null> {
  const histogram = new SharedHistogram(new Float64Array(SharedHistogram.CELLS));
  const buffer = Buffer.alloc(256 * 1024);
  for (const name of (await readdir(folder)).filter((entry) => entry.startsWith(LOG_PREFIX))) {
    const take = logReader((microseconds) => histogram.record(microseconds * 1000, 0));
    // The folder may be another user's.
    const file = await open(join(folder, name), constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    try {
      while (!signal.aborted) {
        const { bytesRead } = await file.read(buffer, 0, buffer.length);
        if (bytesRead === 0) break;
        take(buffer.subarray(0, bytesRead));
      }
    } finally {
      await file.close();
    }
    await unlink(join(folder, name));
  }
  const tally = histogram.tally('fine');
  return tally && toLatency(tally);
}
