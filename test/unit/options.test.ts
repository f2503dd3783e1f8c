import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { IodynoError } from '../../src/model/errors.ts';
import { readRunOptions } from '../../src/workload/run-options.ts';
import { bandwidth, duration, size } from '../../src/input/units.ts';
import { readWorkload, WORKLOAD_KEYS } from '../../src/workload/workload.ts';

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

it.for([
  [{ queuedepth: 4 }, /Did you mean 'queueDepth'\?/],
  [{ iodepth: 4 }, /Did you mean 'queueDepth'\?/],
  [{ rate: { iosp: 4 } }, /'rate\.iosp' is not an option\. Did you mean 'iops'/],
  [{ pattern: 'randred' }, /Did you mean 'randread'\?/],
  [{ pattern: undefined }, /pattern is missing\. Use read, write/],
  [{ duration: 5 }, /with its unit/],
  [{ duration: '0s' }, /above 0/],
  [{ jobs: 1.5 }, /whole number from 1 to 4,096/],
  [{ blockSize: 0.5 }, /size above 0/],
  [{ blockSize: '50%' }, /size above 0/],
  [{ blockSize: [] }, /at least one/],
  [{ rate: { bandwidth: '100m' } }, /100MB\/s.*100MiB\/s/],
  [{ rate: {} }, /iops, bandwidth or both/],
  [{ distribution: { zipf: 1, pareto: 0.2 } }, /either/],
  [{ target: { dir: '.', keep: '../escape' } }, /no folder/],
  [{ target: { file: 'f', destroyData: 'no' } }, /true or false/],
  [{ target: { file: 'f\0g' } }, /NUL/],
  [{ direct: null }, /true or false/],
])('%j is refused with a remedy', ([keys, wording]) => {
  expect(() => readWorkload(Object.assign({ pattern: 'read' }, keys), '')).toThrow(wording);
});

it.for([{ queueDepth: 32_769 }, { jobs: 4097 }, { blockSize: '1025m' }, { size: '9p' }, { duration: '101d' }])(
  '%j is past a limit',
  (keys) => {
    expect(() => readWorkload({ pattern: 'read', ...keys }, '')).toThrow(
      expect.objectContaining({ code: 'LIMIT_EXCEEDED' }),
    );
  },
);

it('any value under any key is taken, or refused with an IodynoError', () => {
  const values = fc.anything({
    withBigInt: true,
    withNullPrototype: true,
    withSparseArray: true,
    withTypedArray: true,
  });
  const property = fc.property(fc.constantFrom(...WORKLOAD_KEYS), values, (key, value) => {
    try {
      return readRunOptions({ workload: { pattern: 'read', [key]: value } }, '').workload.length === 1;
    } catch (error) {
      return error instanceof IodynoError && error.message.includes(key);
    }
  });
  fc.assert(property, { seed: 3, numRuns: 3000 });
});
