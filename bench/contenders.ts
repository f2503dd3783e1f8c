import { execFileSync, spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { run } from 'iodyno';
import type { Case } from './cases.js';

export interface Score {
  iops: number;
  cpuNsPerIo: number;
  meanNs: number;
}

interface Conditions {
  file: string;
  size: number;
  seconds: number;
}

export type Contender = (benchCase: Case, conditions: Conditions) => Promise<Score> | Score;

export type FioFlags = Record<string, string | number>;

export const PROJECT = fileURLToPath(new URL('../..', import.meta.url));
export const FIO = process.env.FIO ?? 'fio';
export const IODYNO_FIO = `${PROJECT}/dist/cli/fio-main.js`;

export function fioVersion(): string | null {
  return spawnSync(FIO, ['--version'], { encoding: 'utf8' }).stdout?.trim() || null;
}

interface FioDirection {
  iops: number;
  bw_bytes: number;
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

/** The best fixed batch for fio and the bare loop, by experiment: the whole queue if cached, an eighth of it if direct. */
const bestBatch = ({ direct, depth }: Case): number => (direct ? Math.ceil(depth / 8) : depth);

function fio(benchCase: Case, { file, size, seconds }: Conditions, extra: FioFlags = {}, program: string = FIO): Score {
  const job = runFio(
    {
      ioengine: benchCase.engine === 'sync' ? 'psync' : benchCase.engine,
      filename: file,
      size,
      rw: benchCase.pattern,
      bs: benchCase.blockSize,
      iodepth: benchCase.depth,
      direct: Number(benchCase.direct),
      // Otherwise fio would drop the page cache, which the cached cases measure.
      invalidate: 0,
      time_based: 1,
      runtime: `${seconds * 1000}ms`,
      // iodyno's data does not compress, so fio's must not either.
      ...(writes(benchCase) && { refill_buffers: 1 }),
      ...(benchCase.jobs && { numjobs: benchCase.jobs, group_reporting: 1 }),
      ...extra,
    },
    program,
  );
  const { iops, total_ios: ios, lat_ns: latency } = writes(benchCase) ? job.write : job.read;
  return {
    iops,
    meanNs: latency.mean,
    cpuNsPerIo: (((job.usr_cpu + job.sys_cpu) / 100) * job.job_runtime * 1e6) / ios,
  };
}

const tunedFio: Contender = (benchCase, conditions) =>
  fio(benchCase, conditions, {
    norandommap: 1,
    iomem_align: '4k',
    ...(benchCase.depth > 1 && {
      iodepth_batch_submit: bestBatch(benchCase),
      iodepth_batch_complete_min: bestBatch(benchCase),
      iodepth_batch_complete_max: benchCase.depth,
    }),
    ...(benchCase.engine === 'io_uring' && { fixedbufs: 1, registerfiles: 1 }),
  });

const iodyno: Contender = async (benchCase, { file, size, seconds }) => {
  const { engine, pattern, blockSize, depth: queueDepth, direct, jobs = 1 } = benchCase;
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
  return (benchCase, { file, size, seconds }) => {
    const numbers = [
      size,
      benchCase.blockSize,
      benchCase.depth,
      bestBatch(benchCase),
      benchCase.direct,
      benchCase.pattern.startsWith('rand'),
      writes(benchCase),
      seconds,
    ];
    return JSON.parse(
      execFileSync(program, [benchCase.engine, file, ...numbers.map((value) => String(Number(value)))], {
        encoding: 'utf8',
      }),
    );
  };
}

/** The contenders that can run on this machine. */
export function contenders(): Map<string, Contender> {
  const all = new Map<string, Contender>([
    ['library', iodyno],
    ['iodyno-fio', (benchCase, conditions) => fio(benchCase, conditions, {}, IODYNO_FIO)],
  ]);
  if (fioVersion()) all.set('fio', fio).set('tuned fio', tunedFio);
  else console.log('fio is left out: install it, or set FIO to its path.');
  const bare = bareLoop();
  if (bare) all.set('bare loop', bare);
  else console.log('The bare loop is left out: it needs cc and liburing (Debian: liburing-dev).');
  return all;
}
