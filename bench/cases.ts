export interface Case {
  name: string;
  engine: 'io_uring' | 'libaio' | 'sync' | 'null';
  pattern: 'randread' | 'randwrite' | 'read' | 'write';
  blockSize: number;
  depth: number;
  direct: boolean;
  /** The jobs overlap on one file, as fio's do. */
  jobs?: number;
}

const RANDOM = { pattern: 'randread', blockSize: 4096 } as const;
const SEQUENTIAL = { blockSize: 2 * 2 ** 20, engine: 'io_uring', depth: 8, direct: true } as const;
const QUEUED = ['io_uring', 'libaio'] as const;

export const CASES: readonly Case[] = [
  { name: 'null, depth 1', ...RANDOM, engine: 'null', depth: 1, direct: false },
  ...QUEUED.map((engine) => ({ name: `cached ${engine}, depth 32`, ...RANDOM, engine, depth: 32, direct: false })),
  ...[...QUEUED, 'sync' as const].map((engine) => ({
    name: `direct ${engine}, depth 1`,
    ...RANDOM,
    engine,
    depth: 1,
    direct: true,
  })),
  ...QUEUED.map((engine) => ({ name: `direct ${engine}, depth 32`, ...RANDOM, engine, depth: 32, direct: true })),
  ...QUEUED.map((engine) => ({
    name: `direct ${engine}, depth 32, writes`,
    ...RANDOM,
    pattern: 'randwrite' as const,
    engine,
    depth: 32,
    direct: true,
  })),
  ...(['read', 'write'] as const).flatMap((pattern) =>
    [1, 8, 32].map((jobs) => ({
      name: `2 MiB ${pattern}s, ${jobs} job${jobs > 1 ? 's' : ''}`,
      ...SEQUENTIAL,
      pattern,
      jobs,
    })),
  ),
];
