import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { CommitTimer } from '../../../../src/backend/node-fs/commit-timer.ts';

function createTimer() {
  const entries = [];
  return { entries, timer: new CommitTimer((ns, bytes, count) => entries.push({ ns, bytes, count })) };
}

it('each write is timed until the next sync, and only once', () => {
  const steps = fc.array(fc.record({ gapNs: fc.nat(1e9), bytes: fc.option(fc.nat(1e6), { freq: 3 }) }));
  const property = fc.property(steps, (all) => {
    const { timer, entries } = createTimer();
    const [expected, unsynced] = [[], []];
    let nowNs = 1e15;
    for (const { gapNs, bytes } of all) {
      nowNs += gapNs;
      if (bytes === null) {
        timer.synced(nowNs);
        for (const write of unsynced.splice(0)) expected.push({ ns: nowNs - write.atNs, bytes: write.bytes, count: 1 });
      } else {
        timer.completed(nowNs, bytes);
        unsynced.push({ atNs: nowNs, bytes });
      }
    }
    expect(entries).toEqual(expected);
  });
  fc.assert(property, { seed: 3, numRuns: 200 });
});

it('a million writes before one sync take a bounded number of entries, and keep their count, bytes and times', () => {
  const { timer, entries } = createTimer();
  const WRITES = 1_000_001;
  for (let i = 0; i < WRITES; i++) timer.completed(i * 1000, 512);
  timer.synced(WRITES * 1000);
  expect(entries.length).toBeLessThanOrEqual(4096);
  let first = 0;
  for (const { ns, bytes, count } of entries) {
    expect(count).toBeLessThanOrEqual(WRITES / 2048);
    expect([ns, bytes]).toEqual([(WRITES - first - (count - 1) / 2) * 1000, count * 512]);
    first += count;
  }
  expect(first).toBe(WRITES);

  timer.completed(2e9, 1);
  timer.completed(3e9, 1);
  timer.synced(4e9);
  expect(entries.slice(-2).map(({ ns }) => ns)).toEqual([2e9, 1e9]);
});
