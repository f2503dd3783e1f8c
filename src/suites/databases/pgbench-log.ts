// pgbench's log has a line for each transaction: client, number, latency in microseconds, script, and when it ended.
import { constants } from 'node:fs';
import { open, readdir, unlink } from 'node:fs/promises';
import { join } from 'node:path';
import { LineSplitter } from '../../util/lines.js';
import type { Latency } from '../../model/result.js';
import { SharedHistogram } from '../../backend/node-fs/shared-histogram.js';
import { toLatency } from '../../analysis/histogram.js';

export const LOG_PREFIX = 'pgbench_log';

/** Parses the log in chunks that may end anywhere. A failed transaction has a word as its latency, and is skipped. */
export function logReader(record: (microseconds: number) => void): (chunk: Buffer) => void {
  const splitter = new LineSplitter();
  return (chunk) => {
    for (const line of splitter.push(chunk.toString('latin1'))) {
      const latency = /^\S+ \S+ (\d+) /.exec(line)?.[1];
      if (latency) record(Number(latency));
    }
  };
}

/** Reads and removes the logs in `directory`, one for each thread. Null if they are empty. */
export async function consumeLogs(directory: string, signal: AbortSignal): Promise<Latency | null> {
  const histogram = new SharedHistogram(new Float64Array(SharedHistogram.CELLS));
  const buffer = Buffer.alloc(256 * 1024);
  for (const name of (await readdir(directory)).filter((entry) => entry.startsWith(LOG_PREFIX))) {
    const parse = logReader((microseconds) => histogram.record(microseconds * 1000, 0));
    // The directory may be another user's.
    const file = await open(join(directory, name), constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    try {
      while (!signal.aborted) {
        const { bytesRead } = await file.read(buffer, 0, buffer.length);
        if (bytesRead === 0) break;
        parse(buffer.subarray(0, bytesRead));
      }
    } finally {
      await file.close();
    }
    await unlink(join(directory, name));
  }
  const summary = histogram.summarize('fine');
  return summary && toLatency(summary);
}
