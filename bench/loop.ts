import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from 'iodyno';
import type { Case } from './cases.js';
import { contenders, type Score } from './contenders.js';
import { interleave, median, printHead, printRow, ratio, whole } from './rounds.js';

const DIRECT_BYTES = 2 ** 30;
const CACHED_BYTES = 2 ** 28;
const FACES = ['library', 'iodyno-fio'];

/** The job loop, through each face, against fio and the bare loop. */
export async function benchLoop(cases: readonly Case[], dir: string, rounds: number, seconds: number): Promise<void> {
  const all = contenders();
  const others = [...all.keys()].filter((name) => !FACES.includes(name));
  printHead("iodyno's IOPS over each other's, and its CPU per I/O and latency over default fio's: median (quartiles)", [
    'case',
    'through',
    'IOPS',
    ...others.map((name) => `vs ${name}`),
    'CPU ns per I/O',
    'CPU vs fio',
    'latency vs fio',
  ]);
  for (const one of cases) {
    const arena = {
      file: join(dir, one.direct ? 'direct' : 'cached'),
      size: one.direct ? DIRECT_BYTES : CACHED_BYTES,
      seconds,
    };
    await run({ target: { file: arena.file }, workload: { pattern: 'read', size: arena.size, ios: 1 } });
    if (!one.direct) readFileSync(arena.file);
    // The bare loop is one thread.
    const entered = [...all].filter(([name]) => name !== 'bare loop' || (one.jobs ?? 1) === 1);
    const scores = await interleave(
      new Map(entered.map(([name, contend]) => [name, () => contend(one, arena)])),
      rounds,
    );
    const of = (name: string, key: keyof Score): number[] | undefined => scores.get(name)?.map((score) => score[key]);
    for (const face of FACES) {
      const [iops, cpu] = [of(face, 'iops')!, of(face, 'cpuNsPerIo')!];
      printRow([
        face === FACES[0] ? one.name : '',
        face,
        whole(median(iops)),
        ...others.map((name) => ratio(iops, of(name, 'iops'))),
        whole(median(cpu)),
        ratio(cpu, of('fio', 'cpuNsPerIo')),
        ratio(of(face, 'meanNs')!, of('fio', 'meanNs')),
      ]);
    }
  }
}
