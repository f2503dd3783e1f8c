import type { Pattern } from '../../model/options.js';
import type { BlockTest, SuiteDefinition } from '../../model/suite.js';

const test = (title: string, pattern: Pattern, blockSize: string, queueDepth: number): BlockTest => ({
  title: `${title}, ${blockSize}, depth ${queueDepth}`,
  workload: { pattern, blockSize, queueDepth, duration: '3s' },
});

/** What bare `iodyno` runs. */
export const QUICK: SuiteDefinition = {
  name: 'quick',
  version: 1,
  summary: 'sequential and random, read and write, in about 20 s',
  tests: (['read', 'write'] as const).flatMap((op) => [
    test(`sequential ${op}`, op, '1 MiB', 8),
    test(`random ${op}`, `rand${op}`, '4 KiB', 32),
    test(`random ${op}`, `rand${op}`, '4 KiB', 1),
  ]),
};
