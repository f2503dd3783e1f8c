// What the buffers do to a result: the time that making data takes, and huge pages.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { run, type Workload } from 'iodyno';
import { FIO, type FioFlags, fioVersion, IODYNO_FIO, runFio } from './contenders.js';
import { interleave, median, printHead, printRow, ratio, whole } from './rounds.js';

const SIZE = 2 ** 28;

/** One job as fio's options and as a workload, and the change that each face is also measured with. */
interface Job {
  fio: FioFlags;
  workload: Workload;
  changed: { fio: FioFlags; workload: Partial<Workload> };
}

async function compare(name: string, path: string, job: Job, rounds: number, seconds: number): Promise<void> {
  const common = { filename: path, size: SIZE, direct: 1, time_based: 1, runtime: `${seconds * 1000}ms` };
  const program = (executable: string, more?: FioFlags) => (): number => {
    const { read, write } = runFio({ ...common, ...job.fio, ...more }, executable);
    return read.bw_bytes + write.bw_bytes;
  };
  const library = (more?: Partial<Workload>) => async (): Promise<number> => {
    const target = path.startsWith('/dev/loop') ? { device: path } : { file: path };
    const workload = { ...job.workload, ...more, size: SIZE, duration: `${seconds}s` } as const;
    const { read, write } = await run({ target: { ...target, destroyData: true }, workload });
    return (read ?? write)!.bytesPerSecond;
  };
  const entries = new Map<string, () => Promise<number> | number>([
    ['fio', program(FIO)],
    ['iodyno-fio', program(IODYNO_FIO)],
    ['library', library()],
    ['changed iodyno-fio', program(IODYNO_FIO, job.changed.fio)],
    ['changed library', library(job.changed.workload)],
  ]);
  const [theirs, ...ours] = (await interleave(entries, rounds)).values();
  printRow([name, whole(median(theirs!) / 1e6), ...ours.map((scores) => ratio(scores, theirs))]);
}

const largeWrites = (ioengine: string, engine: Workload['engine']): Job => ({
  fio: { ioengine, rw: 'write', bs: '1m' },
  workload: { engine, pattern: 'write' },
  changed: { fio: { refill_buffers: 1 }, workload: { data: 'stamped' } },
});

async function benchLargeWrites(rounds: number, seconds: number): Promise<void> {
  const headings = ['iodyno-fio', 'library', 'refill_buffers', 'stamped'];
  printHead("1 MiB writes at depth 1, relative to default fio's", ['target', "fio's MB/s", ...headings]);
  const directory = mkdtempSync('/dev/shm/iodyno-bench-');
  const file = join(directory, 'disk');
  const onBothEngines = async (name: string, path: string): Promise<void> => {
    await compare(`${name}, io_uring`, path, largeWrites('io_uring', 'io_uring'), rounds, seconds);
    await compare(`${name}, sync`, path, largeWrites('psync', 'sync'), rounds, seconds);
  };
  try {
    writeFileSync(file, Buffer.alloc(SIZE, 1));
    await onBothEngines('tmpfs', file);
    if (process.getuid?.() !== 0) return console.log('The loop device is left out: it needs root.');
    const device = execFileSync('losetup', ['--find', '--show', file], { encoding: 'utf8' }).trim();
    await onBothEngines('a loop device on tmpfs', device).finally(() => execFileSync('losetup', ['--detach', device]));
  } finally {
    rmSync(directory, { recursive: true });
  }
}

export async function benchBuffers(dir: string, rounds: number, seconds: number): Promise<void> {
  if (!fioVersion()) return console.log('The buffers are left out: install fio, or set FIO to its path.');
  await benchLargeWrites(rounds, seconds);

  const headings = ['iodyno-fio', 'library', 'iomem=malloc', 'hugePages: false'];
  printHead("Random reads at depth 32, relative to default fio's", ['block', "fio's MB/s", ...headings]);
  const file = join(dir, 'buffers');
  await run({ target: { file }, workload: { pattern: 'read', size: SIZE, ios: 1 } });
  const reads: Job = {
    fio: { ioengine: 'io_uring', rw: 'randread', bs: '64k', iodepth: 32 },
    workload: { engine: 'io_uring', pattern: 'randread', blockSize: '64k', queueDepth: 32 },
    changed: { fio: { iomem: 'malloc' }, workload: { tuning: { hugePages: false } } },
  };
  await compare('64 KiB', file, reads, rounds, seconds);
}
