// The fio tests of the Phoronix Test Suite.
import type { Workload } from '../../model/options.js';
import type { BlockTest, SuiteDefinition } from '../../model/suite.js';
import { plural } from '../../util/format.js';

const NAMES = {
  randread: 'random read',
  randwrite: 'random write',
  read: 'sequential read',
  write: 'sequential write',
};
const PATTERNS = Object.keys(NAMES) as (keyof typeof NAMES)[];
const COMMON = { queueDepth: 64, size: '1GiB', warmup: '5s' } satisfies Partial<Workload>;

function blockTest2024(pattern: keyof typeof NAMES, jobs: number): BlockTest {
  const blockSize = pattern.startsWith('rand') ? '4 KiB' : '2 MiB';
  return {
    title: `${NAMES[pattern]}, ${blockSize}, ${plural(jobs, 'job')}`,
    workload: {
      pattern,
      blockSize,
      jobs,
      ...COMMON,
      engine: 'io_uring',
      tuning: { forceAsync: 4 },
      ...(jobs > 1 && { sharing: 'overlap' }),
      duration: '60s',
    },
  };
}

export const PTS_FIO_SUITES: readonly SuiteDefinition[] = [
  {
    name: 'pts-fio',
    version: 1,
    summary: "Phoronix's fio tests of 2024: io_uring, depth 64, 1, 8 and 32 jobs",
    runs: 'phoronix',
    idleBeforeRun: '20s',
    freshFile: true,
    tests: PATTERNS.flatMap((pattern) => [1, 8, 32].map((jobs) => blockTest2024(pattern, jobs))),
  },
  {
    name: 'pts-fio-2017',
    version: 1,
    summary: "Phoronix's fio tests of 2017: libaio, 4 KiB, depth 64",
    runs: 'phoronix-2017',
    idleBeforeRun: '5s',
    tests: PATTERNS.map((pattern) => ({
      title: `${NAMES[pattern]}, 4 KiB`,
      workload: { pattern, blockSize: '4KiB', ...COMMON, engine: 'libaio', duration: '20s' },
    })),
  },
];
