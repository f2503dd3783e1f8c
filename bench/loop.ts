import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from 'iodyno';
import type { Case } from './cases.js';
import { contenders, type Score } from './contenders.js';
import { interleave, median, printHead, printRow, ratio, whole } from './rounds.js';

const DIRECT_BYTES = 2 ** 30;
const CACHED_BYTES = 2 ** 28;
const ENTRY_POINTS = ['library', 'iodyno-fio'];

/** The job loop, through the library and iodyno-fio, against fio and the bare loop. */
export async function benchLoop(cases: readonly Case[], dir: string, rounds: number, seconds: number): Promise<void> {
  const all = contenders();
  const others = [...all.keys()].filter((name) => !ENTRY_POINTS.includes(name));
  printHead(
    "iodyno's IOPS relative to each contender, and its CPU per I/O and latency relative to default fio: median (quartiles)",
    [
      'case',
      'through',
      'IOPS',
      ...others.map((name) => `vs ${name}`),
      'CPU ns per I/O',
      'CPU vs fio',
      'latency vs fio',
    ],
  );
  for (const benchCase of cases) {
    const conditions = {
      file: join(dir, benchCase.direct ? 'direct' : 'cached'),
      size: benchCase.direct ? DIRECT_BYTES : CACHED_BYTES,
      seconds,
    };
    await run({ target: { file: conditions.file }, workload: { pattern: 'read', size: conditions.size, ios: 1 } });
    if (!benchCase.direct) readFileSync(conditions.file);
    // The bare loop is one thread.
    const applicable = [...all].filter(([name]) => name !== 'bare loop' || (benchCase.jobs ?? 1) === 1);
    const scores = await interleave(
      new Map(applicable.map(([name, measure]) => [name, () => measure(benchCase, conditions)])),
      rounds,
    );
    const series = (name: string, key: keyof Score): number[] | undefined =>
      scores.get(name)?.map((score) => score[key]);
    for (const entryPoint of ENTRY_POINTS) {
      const [iops, cpu] = [series(entryPoint, 'iops')!, series(entryPoint, 'cpuNsPerIo')!];
      printRow([
        entryPoint === ENTRY_POINTS[0] ? benchCase.name : '',
        entryPoint,
        whole(median(iops)),
        ...others.map((name) => ratio(iops, series(name, 'iops'))),
        whole(median(cpu)),
        ratio(cpu, series('fio', 'cpuNsPerIo')),
        ratio(series(entryPoint, 'meanNs')!, series('fio', 'meanNs')),
      ]);
    }
  }
}
