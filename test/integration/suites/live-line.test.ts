import { expect, test } from 'vitest';
import { progressLine } from '../../../src/cli/live.ts';
import { displayWidth } from '../../../src/report/write/table.ts';

const progress = {
  phase: 'measure',
  fraction: 0.5,
  bytesPerSecond: 2e9,
  iops: 954,
  remainingNs: 90e9,
  outstandingNs: 0,
};
const lineOf = (title, columns) => progressLine({ ...progress, test: title }, columns);

test('the bar gives way to the title, and the speed to the time left', () => {
  const title = 'sequential write, 2 MiB, 32 jobs';
  expect(lineOf(title, 120)).toBe(`running [######......] 50%  2,000 MB/s  954 IOPS  90 s left  ${title}`);
  expect(lineOf(title, 80)).toBe(`running 50%  2,000 MB/s  954 IOPS  90 s left  ${title}`);
  expect(lineOf(title, 30)).toBe('running 50%  90 s left  seque');
});

test('a title of wide characters never makes the line wrap', () => {
  for (let columns = 1; columns < 200; columns++)
    expect(displayWidth(lineOf('読み込み'.repeat(12), columns))).toBeLessThan(columns);
});
