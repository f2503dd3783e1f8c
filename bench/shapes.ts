// Workloads that model applications, on the null engine, so that only the harness is measured.
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { run, type Workload } from 'iodyno';
import { FIO, type FioFlags, fioVersion, IODYNO_FIO, runFio } from './contenders.js';
import { interleave, median, printHead, printRow, ratio, whole } from './rounds.js';

/** One job as fio's options and as a workload. A face that lacks the job has none. */
interface Shape {
  name: string;
  fio: FioFlags;
  workload?: Workload;
  /** The workload has no equal in fio, so fio runs the nearest job, and iodyno-fio does not run. */
  isLibraryOnly?: true;
}

const READS = { pattern: 'randread' } as const;
const WRITES = { pattern: 'randwrite' } as const;
const MIX = [
  { size: '4k', weight: 70 },
  { size: '64k', weight: 30 },
] as const;

const skewed = (name: string, distribution: string, workload?: Workload['distribution']): Shape => ({
  name,
  fio: { rw: 'randread', random_distribution: distribution },
  workload: workload && { ...READS, distribution: workload },
});

const listShapes = (logs: string): Shape[] => [
  { name: 'reads, depth 32', fio: { rw: 'randread', iodepth: 32 }, workload: { ...READS, queueDepth: 32 } },
  skewed('zipf 1.2', 'zipf:1.2', { zipf: 1.2 }),
  skewed('pareto 0.2', 'pareto:0.2', { pareto: 0.2 }),
  skewed('normal 10', 'normal:10'),
  skewed('zoned', 'zoned:60/10:30/20:10/70'),
  {
    name: '64 files, depth 32',
    fio: { rw: 'randread', nrfiles: 64, iodepth: 32 },
    workload: { ...READS, files: 64, queueDepth: 32 },
  },
  {
    name: '64 files by zipf 1.1',
    fio: { rw: 'randread', nrfiles: 64, file_service_type: 'zipf:1.1' },
    workload: { ...READS, files: 64, fileDistribution: { zipf: 1.1 } },
  },
  {
    name: 'randrw of 4 and 64 KiB, depth 32',
    fio: { rw: 'randrw', bssplit: '4k/70:64k/30', iodepth: 32 },
    workload: { pattern: 'randrw', blockSize: MIX, queueDepth: 32 },
  },
  {
    name: '4 KiB reads with 16 KiB writes',
    fio: { rw: 'randrw', bs: '4k,16k' },
    workload: { pattern: 'randrw', writes: { blockSize: '16k' } },
  },
  { name: 'a latency log', fio: { rw: 'randread', write_lat_log: join(logs, 'shape') } },
  { name: '4 KiB writes', fio: { rw: 'randwrite' }, workload: WRITES },
  {
    name: 'appends with group commit',
    fio: { rw: 'write', fdatasync: 1000 },
    workload: { pattern: 'write', blockSize: '4k', append: true, sync: { call: 'fdatasync', every: '1ms' } },
    isLibraryOnly: true,
  },
  { name: '1 MiB writes, stamped', fio: { rw: 'write', bs: '1m' }, workload: { pattern: 'write', data: 'stamped' } },
  { name: '1 MiB writes, fresh', fio: { rw: 'write', bs: '1m', refill_buffers: 1 }, workload: { pattern: 'write' } },
];

export async function benchShapes(dir: string, rounds: number, seconds: number): Promise<void> {
  if (!fioVersion()) return console.log('The shapes are left out: install fio, or set FIO to its path.');
  const measureFio = (flags: FioFlags, program: string): number => {
    const common = { ioengine: 'null', size: '1g', time_based: 1, runtime: `${seconds * 1000}ms` };
    const { read, write } = runFio({ ...common, ...flags }, program);
    for (const name of readdirSync(dir).filter((one) => one.endsWith('.log'))) rmSync(join(dir, name));
    return read.iops + write.iops;
  };
  const measureLibrary = async (workload: Workload): Promise<number> => {
    const { read, write } = await run({
      workload: { ...workload, engine: 'null', size: '1g', duration: `${seconds}s` },
    });
    return (read?.iops ?? 0) + (write?.iops ?? 0);
  };

  printHead("On the null engine, IOPS relative to fio's: median (quartiles)", [
    'job',
    "fio's IOPS",
    'iodyno-fio',
    'library',
  ]);
  for (const { name, fio, workload, isLibraryOnly } of listShapes(dir)) {
    const entries = new Map<string, () => Promise<number> | number>([['fio', () => measureFio(fio, FIO)]]);
    if (!isLibraryOnly) entries.set('iodyno-fio', () => measureFio(fio, IODYNO_FIO));
    if (workload) entries.set('library', () => measureLibrary(workload));
    const scores = await interleave(entries, rounds);
    const versusFio = (face: string): string => (scores.has(face) ? ratio(scores.get(face)!, scores.get('fio')) : '');
    printRow([name, whole(median(scores.get('fio')!)), versusFio('iodyno-fio'), versusFio('library')]);
  }
}
