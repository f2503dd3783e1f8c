// How speed grows with jobs, and memory with time, size and jobs.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { run } from 'iodyno';
import { IODYNO_FIO, PROJECT, runFio } from './contenders.js';
import { interleave, printHead, printRow, ratio } from './rounds.js';

async function benchTwoJobs(rounds: number, seconds: number): Promise<void> {
  const duration = `${seconds * 1000}ms`;
  const timed = { ioengine: 'null', rw: 'randread', size: '1g', time_based: 1, runtime: duration, group_reporting: 1 };
  const entryPoints: Record<string, (jobs: number) => Promise<number> | number> = {
    library: async (jobs) =>
      (await run({ workload: { pattern: 'randread', engine: 'null', jobs, duration } })).read.iops,
    'iodyno-fio': (numjobs) => runFio({ ...timed, numjobs }, IODYNO_FIO).read.iops,
  };
  printHead('The null engine: median (quartiles)', ['through', '2 jobs over 1']);
  for (const [entryPoint, measureIops] of Object.entries(entryPoints)) {
    const scores = await interleave(new Map([1, 2].map((jobs) => [`${jobs}`, () => measureIops(jobs)])), rounds);
    printRow([entryPoint, ratio(scores.get('2')!, scores.get('1'))]);
  }
}

const REPORT_PEAK = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS/1024))';

function peakMiB(program: string, flags: string): number {
  const { stderr } = spawnSync(process.execPath, ['--import', REPORT_PEAK, program, ...flags.split(' ')], {
    encoding: 'utf8',
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  return Number(stderr);
}

function benchMemory(dir: string): void {
  const BASE = { seconds: 2, gibibytes: 100, jobs: 1 };
  const entryPoints: Record<string, (shape: typeof BASE) => number> = {
    'iodyno run': ({ seconds, gibibytes, jobs }) =>
      peakMiB(
        join(PROJECT, 'dist/cli/main.js'),
        `run --engine null --pattern randread --size ${gibibytes}g --jobs ${jobs} --duration ${seconds}`,
      ),
    'iodyno-fio': ({ seconds, gibibytes, jobs }) =>
      peakMiB(
        IODYNO_FIO,
        `--name=m --ioengine=null --rw=randread --size=${gibibytes}g --numjobs=${jobs} --time_based --runtime=${seconds}`,
      ),
    'iodyno-fio, logging each I/O': ({ seconds, gibibytes, jobs }) =>
      peakMiB(
        IODYNO_FIO,
        `--name=m --ioengine=null --rw=randread --size=${gibibytes}g --numjobs=${jobs} --time_based --runtime=${seconds} --rate_iops=${Math.ceil(2e5 / jobs)} --write_lat_log=${dir}/m`,
      ),
  };
  const shapes = [{}, { seconds: 20 }, { gibibytes: 1000 }, { jobs: 10 }, { jobs: 100 }, { jobs: 1000 }];
  printHead('Peak memory in MiB', [
    'through',
    '2 s, 100 GiB',
    '20 s',
    '1,000 GiB',
    '10 jobs',
    '100 jobs',
    '1,000 jobs',
  ]);
  for (const [entryPoint, peak] of Object.entries(entryPoints)) {
    printRow([entryPoint, ...shapes.map((shape) => peak({ ...BASE, ...shape }).toFixed(0))]);
  }
}

export async function benchGrowth(dir: string, rounds: number, seconds: number): Promise<void> {
  await benchTwoJobs(rounds, seconds);
  benchMemory(dir);
}
