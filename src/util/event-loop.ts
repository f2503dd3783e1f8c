import { setImmediate } from 'node:timers/promises';

export const MAX_BLOCKING_MS = 2;

/** Lets the host's timers and I/O run. One immediate is not enough: it can run before both. */
export async function yieldToEventLoop(): Promise<void> {
  await setImmediate();
  await setImmediate();
}

/** Maps in slices, between which the host's event loop runs: a run can have thousands of jobs and intervals. */
export async function mapYielding<T, U>(items: readonly T[], transform: (item: T, index: number) => U): Promise<U[]> {
  const results: U[] = [];
  let since = performance.now();
  for (const [index, item] of items.entries()) {
    results.push(transform(item, index));
    if (performance.now() - since < MAX_BLOCKING_MS) continue;
    await yieldToEventLoop();
    since = performance.now();
  }
  return results;
}
