import { execFileSync, spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { run } from 'iodyno';
import type { Case } from './cases.js';

export interface Score {
  iops: number;
  cpuNsPerIo: number;
  meanNs: number;
}

interface Arena {
  file: string;
  size: number;
  seconds: number;
}

export type Contender = (one: Case, arena: Arena) => Promise<Score> | Score;

export type FioFlags = Record<string, string | number>;

export const PROJECT = fileURLToPath(new URL('../..', import.meta.url));
export const FIO = process.env.FIO ?? 'fio';
export const IODYNO_FIO = `${PROJECT}/dist/cli/fio-main.js`;

export function fioVersion(): string | null {
  return spawnSync(FIO, ['--version'], { encoding: 'utf8' }).stdout?.trim() || null;
}

interface FioDirection {
  iops: number;
  total_ios: number;
  runtime: number;
  lat_ns: { mean: number };
}

export interface FioJob {
  read: FioDirection;
  write: FioDirection;
  job_runtime: number;
  usr_cpu: number;
  sys_cpu: number;
}

export function runFio(options: FioFlags, program: string = FIO): FioJob {
  const flags = Object.entries(options).map(([key, value]) => `--${key}=${value}`);
  const output = execFileSync(program, ['--output-format=json', '--name=bench', ...flags], { encoding: 'utf8' });
  return JSON.parse(output.slice(output.indexOf('{'))).jobs[0];
}

const writes = ({ pattern }: Case): boolean => pattern.endsWith('write');

/** The best fixed batch for the others, found by hand: the whole queue from the cache, an eighth of it from a disk. */
const bestBatch = ({ direct, depth }: Case): number => (direct ? Math.ceil(depth / 8) : depth);

function fio(one: Case, { file, size, seconds }: Arena, extra: FioFlags = {}, program: string = FIO): Score {
  const job = runFio(
    {
      ioengine: one.engine === 'sync' ? 'psync' : one.engine,
      filename: file,
      size,
      rw: one.pattern,
      bs: one.blockSize,
      iodepth: one.depth,
      direct: Number(one.direct),
      // Or fio would empty the cache that the cached cases are about.
      invalidate: 0,
      time_based: 1,
      runtime: `${seconds * 1000}ms`,
      // iodyno's data does not compress, so fio's must not either.
      ...(writes(one) && { refill_buffers: 1 }),
      ...(one.jobs && { numjobs: one.jobs, group_reporting: 1 }),
      ...extra,
    },
    program,
  );
  const { iops, total_ios: ios, lat_ns: latency } = writes(one) ? job.write : job.read;
  return {
    iops,
    meanNs: latency.mean,
    cpuNsPerIo: (((job.usr_cpu + job.sys_cpu) / 100) * job.job_runtime * 1e6) / ios,
  };
}

const tunedFio: Contender = (one, arena) =>
  fio(one, arena, {
    norandommap: 1,
    iomem_align: '4k',
    ...(one.depth > 1 && {
      iodepth_batch_submit: bestBatch(one),
      iodepth_batch_complete_min: bestBatch(one),
      iodepth_batch_complete_max: one.depth,
    }),
    ...(one.engine === 'io_uring' && { fixedbufs: 1, registerfiles: 1 }),
  });

const iodyno: Contender = async (one, { file, size, seconds }) => {
  const { engine, pattern, blockSize, depth: queueDepth, direct, jobs = 1 } = one;
  const workload = {
    engine,
    pattern,
    blockSize,
    queueDepth,
    direct,
    jobs,
    sharing: 'overlap',
    size,
    duration: `${seconds}s`,
  } as const;
  const result = await run({ target: { file, destroyData: true }, workload });
  const { iops, latency } = (result.read ?? result.write)!;
  return { iops, meanNs: latency.meanNs, cpuNsPerIo: result.cpu.nsPerIo! };
};

function bareLoop(): Contender | null {
  const [source, program] = ['../bare.c', 'bare'].map((name) => fileURLToPath(new URL(name, import.meta.url))) as [
    string,
    string,
  ];
  if (spawnSync('cc', ['-O2', '-o', program, source, '-luring']).status !== 0) return null;
  return (one, { file, size, seconds }) => {
    const numbers = [
      size,
      one.blockSize,
      one.depth,
      bestBatch(one),
      one.direct,
      one.pattern.startsWith('rand'),
      writes(one),
      seconds,
    ];
    return JSON.parse(
      execFileSync(program, [one.engine, file, ...numbers.map((value) => String(Number(value)))], { encoding: 'utf8' }),
    );
  };
}

/** Those that can run here. */
export function contenders(): Map<string, Contender> {
  const all = new Map<string, Contender>([
    ['library', iodyno],
    ['iodyno-fio', (one, arena) => fio(one, arena, {}, IODYNO_FIO)],
  ]);
  if (fioVersion()) all.set('fio', fio).set('tuned fio', tunedFio);
  else console.log('fio is left out: install it, or set FIO to its path.');
  const bare = bareLoop();
  if (bare) all.set('bare loop', bare);
  else console.log('The bare loop is left out: it needs cc and liburing (Debian: liburing-dev).');
  return all;
}
