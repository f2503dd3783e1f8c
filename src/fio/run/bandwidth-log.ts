// --bandwidth-log: the rate of all jobs together, for each direction.
import { appendFileSync, writeFileSync } from 'node:fs';
import { DIRECTIONS } from '../../model/result.js';
import type { RunStatus } from '../report/status-line.js';
import { onPath } from '../compile/file-calls.js';

export const BANDWIDTH_LOG_PERIOD_MS = 250;

const PATHS = DIRECTIONS.map((direction) => `agg-${direction}_bw.log`);

/** Gives the way to add a line to each. */
export function startBandwidthLogs(): (status: RunStatus) => void {
  for (const path of PATHS) onPath('create', path, () => writeFileSync(path, ''));
  let last: RunStatus | undefined;
  return (status) => {
    const seconds = (status.elapsedNs - (last?.elapsedNs ?? 0)) / 1e9;
    for (const [index, direction] of DIRECTIONS.entries()) {
      const bytes = Math.max(0, status.transferred[direction].bytes - (last?.transferred[direction].bytes ?? 0));
      const line = `${Math.floor(status.elapsedNs / 1e6)}, ${Math.floor(bytes / 1024 / seconds)}, ${index}, 0, 0\n`;
      onPath('write', PATHS[index]!, () => appendFileSync(PATHS[index]!, line));
    }
    last = status;
  };
}
