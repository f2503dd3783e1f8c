// Start-up, layout and teardown. Programs are timed from start to exit, and the library from call to return.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { run } from 'iodyno';
import { FIO, type FioFlags, fioVersion, IODYNO_FIO, runFio } from './contenders.js';
import { interleave, median, timeMs, printHead, printRow, ratio, whole } from './rounds.js';

const CASES: readonly { name: string; size: number; flags: FioFlags }[] = [
  { name: 'a trivial job', size: 4096, flags: {} },
  { name: 'laying out 1 GiB', size: 2 ** 30, flags: { create_only: 1 } },
  { name: "the same, with fio's bs=1m", size: 2 ** 30, flags: { create_only: 1, bs: '1m' } },
];

export async function benchSetUp(dir: string, rounds: number): Promise<void> {
  const file = join(dir, 'new');
  printHead("Milliseconds, and their share of fio's: median (quartiles)", ['case', 'through', 'ms', 'vs fio']);
  for (const { name, size, flags } of CASES) {
    const timeThenRemove = (work: () => unknown) => (): Promise<number> => timeMs(work).finally(() => rmSync(file));
    const program = (path: string): (() => Promise<number>) =>
      timeThenRemove(() => runFio({ filename: file, size, ...flags }, path));
    const entries = new Map([
      ['library', timeThenRemove(() => run({ target: { file }, workload: { pattern: 'randread', size, ios: 1 } }))],
      ['iodyno-fio', program(IODYNO_FIO)],
    ]);
    if (fioVersion()) entries.set('fio', program(FIO));
    const times = await interleave(entries, Math.min(rounds, 9));
    for (const [i, entryPoint] of ['library', 'iodyno-fio'].entries()) {
      printRow([
        i === 0 ? name : '',
        entryPoint,
        whole(median(times.get(entryPoint)!)),
        ratio(times.get(entryPoint)!, times.get('fio')),
      ]);
    }
  }
}
