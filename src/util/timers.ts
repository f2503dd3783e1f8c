import { setTimeout } from 'node:timers/promises';

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** A delay for setTimeout, which fires at once if it is given more than 25 days. */
export const timerMs = (ns: number): number => Math.min(ns / 1e6, LONGEST_TIMER_MS);

/** Holds this thread, for code that cannot await. */
export function sleepSync(ms: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}

/** Waits, however long. False if `signal` cut it short. */
export async function sleep(ms: number, signal: AbortSignal): Promise<boolean> {
  for (let left = ms; left > 0 && !signal.aborted; left -= LONGEST_TIMER_MS) {
    await setTimeout(Math.min(left, LONGEST_TIMER_MS), null, { signal }).catch(() => {});
  }
  return !signal.aborted;
}

/** Calls `tick` on a fixed schedule until `signal` fires. Ticks that fall due during a slow one are left out. */
export async function every(periodMs: number, signal: AbortSignal, tick: () => void): Promise<void> {
  const startMs = performance.now();
  const untilNextMs = (): number => periodMs - ((performance.now() - startMs + 1) % periodMs) + 1;
  while (await sleep(untilNextMs(), signal)) tick();
}
