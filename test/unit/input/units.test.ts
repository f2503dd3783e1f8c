import { describe, expect, it } from 'vitest';
import { bandwidth, duration, size } from '../../../src/input/units.ts';

describe('units', () => {
  it.for(['4k', '4K', '4KB', '4kb', '4KiB', '4kib', ' 4 KiB ', '4096', '4096B', 4096, '0.00390625m'])(
    '%j is 4,096 bytes',
    (text) => {
      expect(size(1)(text, 'size')).toBe(4096);
    },
  );

  it.for([
    ['100MB/s', 1e8],
    ['100MiB/s', 100 * 2 ** 20],
    ['1.5gb/s', 1.5e9],
    [2500, 2500],
  ])('%j is %d bytes a second', ([text, expected]) => {
    expect(bandwidth(text, 'rate')).toBe(expected);
  });

  it.for([
    ['500ms', 5e8],
    ['1.5s', 1.5e9],
    ['2m', 120e9],
    ['250µs', 250e3],
    ['1H', 3600e9],
  ])('%j is %d ns', ([text, expected]) => {
    expect(duration(1)(text, 'duration')).toBe(expected);
  });
});
