import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from 'iodyno';
import type { Case } from './cases.js';
import { contenders, type Score } from './contenders.js';
import { interleave, median, printHead, printRow, ratio, whole } from './rounds.js';

const DIRECT_BYTES = 2 ** 30;
const CACHED_BYTES = 2 ** 28;

/** The job loop against fio and the bare loop. */
export async function benchLoop(cases: readonly Case[], dir: string, rounds: number, seconds: number): Promise<void> {
  const all = contenders();
  const others = [...all.keys()].slice(1);
  printHead("iodyno's IOPS over each other's, and its CPU per I/O over default fio's: median (quartiles)", [
    'case',
    'iodyno IOPS',
    ...others.map((name) => `vs ${name}`),
    'CPU ns per I/O',
    'CPU vs fio',
  ]);
  for (const one of cases) {
    const arena = {
      file: join(dir, one.direct ? 'direct' : 'cached'),
      size: one.direct ? DIRECT_BYTES : CACHED_BYTES,
      seconds,
    };
    await run({ target: { file: arena.file }, workload: { pattern: 'read', size: arena.size, ios: 1 } });
    if (!one.direct) readFileSync(arena.file);
    const scores = await interleave(
      new Map([...all].map(([name, contend]) => [name, () => contend(one, arena)])),
      rounds,
    );
    const of = (name: string, key: keyof Score): number[] | undefined => scores.get(name)?.map((score) => score[key]);
    const [iops, cpu] = [of('iodyno', 'iops')!, of('iodyno', 'cpuNsPerIo')!];
    printRow([
      one.name,
      whole(median(iops)),
      ...others.map((name) => ratio(iops, of(name, 'iops'))),
      whole(median(cpu)),
      ratio(cpu, of('fio', 'cpuNsPerIo')),
    ]);
  }
}
