import { uptime } from 'node:os';
import { IodynoError } from '../../model/errors.js';

const monotonicMs = (): number => Number(process.hrtime.bigint()) / 1e6;

/** By their clock_gettime ids: real time, monotonic, the coarse versions of both, and boot time. */
const CLOCKS: Record<number, () => number> = {
  0: Date.now,
  1: monotonicMs,
  5: Date.now,
  6: monotonicMs,
  7: () => uptime() * 1e3,
};

export function readClockMs(id: number): number {
  const read = CLOCKS[id];
  if (read) return read();
  throw new IodynoError(
    'INVALID_OPTION',
    `Clock ${id} cannot be read`,
    'Give 0 (real time), 1 (monotonic) or 7 (boot)',
  );
}
