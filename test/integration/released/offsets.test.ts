// A seed gives the same I/Os in every release. Verify data depends on that: it is checked in the order it was written.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { execute, nodeCommand } from '../../support/children.ts';
import { MiB, scratchDir, scratchFile } from '../../support/files.ts';
import { IODYNO_FIO, words } from '../../support/fio.ts';
import { needs, program } from '../../support/needs.ts';
import { expectAsReleased } from '../../support/released.ts';

needs(program('strace'));

/** For each thread that read or wrote the file: its calls, as direction, offset and length. */
async function callsOn(file, command) {
  const traces = scratchDir();
  const strace = ['strace', '-ff', '-y', '-s0', '-e', 'trace=pread64,pwrite64', '-o', join(traces, 'thread')];
  const { code, stderr } = await execute([...strace, ...command], { cwd: scratchDir() });
  expect(code, stderr).toBe(0);
  const calls = (text) =>
    [...text.matchAll(/^p(r|w)\w+\(\d+<(.*)>, .*, (\d+), (\d+)\)/gm)]
      .filter(([, , path]) => path === file)
      .map(([, direction, , length, offset]) => `${direction}${offset / 1024}+${length / 1024}`)
      .join(' ');
  return readdirSync(traces)
    .map((name) => calls(readFileSync(join(traces, name), 'utf8')))
    .filter(Boolean)
    .toSorted();
}

const MIX = [
  { size: 4096, weight: 3 },
  { size: 16_384, weight: 1 },
];

const WORKLOADS = {
  permutation: { pattern: 'randread' },
  'two jobs': { pattern: 'randread', jobs: 2 },
  overlap: { pattern: 'randread', jobs: 2, sharing: 'overlap' },
  'second pass': { pattern: 'randread', size: '40k' },
  uniform: { pattern: 'randread', distribution: 'uniform' },
  zipf: { pattern: 'randread', distribution: { zipf: 1.2 } },
  pareto: { pattern: 'randread', distribution: { pareto: 0.2 } },
  randrw: { pattern: 'randrw', readPercent: 70 },
  readwrite: { pattern: 'readwrite', blockSize: 4096 },
  'random sizes': { pattern: 'randrw', blockSize: MIX },
  'sequential sizes': { pattern: 'read', blockSize: MIX },
  rate: { pattern: 'randrw', rate: { iops: 1e6, arrival: 'poisson' } },
  sync: { pattern: 'randwrite', sync: { call: 'fdatasync', every: 8 } },
};

test.for(Object.keys(WORKLOADS).flatMap((name) => ['sync', 'node-fs'].map((engine) => [name, engine])))(
  'the library, %s, on %s',
  async ([name, engine]) => {
    const file = scratchFile(MiB);
    const workload = { ios: 24, seed: 42, direct: false, engine, ...WORKLOADS[name] };
    const command = nodeCommand(({ iodyno, input }) => iodyno.run(input).then(() => null), {
      target: { file, destroyData: true },
      workload,
    });
    expectAsReleased('offsets', `${engine}: ${name}`, await callsOn(file, command));
  },
);

test.for([
  '--rw=randread',
  '--rw=randread --numjobs=2',
  '--rw=randread --norandommap',
  '--rw=randrw --randseed=7',
  '--rw=randrw --bssplit=4k/70:16k/30',
  '--rw=randread --bsrange=4k-16k',
  '--rw=randread --random_distribution=zipf:1.2',
  '--rw=randread --random_distribution=pareto:0.2',
  '--rw=randread --rate_iops=1000000',
  '--rw=randwrite --fdatasync=8',
  '--rw=randwrite --verify=crc32c',
  '--rw=randrw --bssplit=4k/70:16k/30 --verify=crc32c',
  '--rw=randwrite --random_distribution=zipf:1.2 --verify=md5',
  '--rw=randwrite --bsrange=4k-16k --norandommap --verify=crc32c',
])('iodyno-fio %s', async (options) => {
  const file = scratchFile(MiB);
  const args = words(`--name=job --filename=${file} --number_ios=24 ${options}`);
  expectAsReleased('offsets', options, await callsOn(file, [process.execPath, IODYNO_FIO, ...args]));
});
