// The core's cost per I/O and per byte, without any device.
import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT } from './contenders.js';
import { printHead, printRow, whole } from './rounds.js';

/** The jobs of core.cc. */
const LOOPS = [
  ['plain', 'one pattern'],
  ['detailed', 'one pattern, with slat and depths'],
  ['detailed+zipf', 'the same, with zipf'],
  ['full', 'mixes, rates, limits'],
  ['general', 'general: several passes'],
  ['general+max-latency', 'general: a latency limit'],
  ['general+files', 'general: 64 files'],
  ['general+rate', 'general: a rate'],
  ['general+sizes', 'general: mixed sizes'],
  ['general+log', 'general: a latency log'],
] as const;

function build(program: string): boolean {
  const root = join(PROJECT, 'build/Release/obj.target/iodyno/native');
  const objects = readdirSync(root, { recursive: true, encoding: 'utf8' })
    .filter((path) => /^(?!bridge|fileops).*\/.*\.o$/.test(path))
    .map((path) => join(root, path));
  const flags = ['-O2', '-std=c++20', '-pthread', `-I${PROJECT}/native`, '-o', program];
  return spawnSync('c++', [...flags, `${PROJECT}/bench/core.cc`, ...objects, '-luring']).status === 0;
}

/** The difference between two counts leaves out the one-time setup. */
function instructionsPerIo(program: string, loop: string, depth: number): number {
  const [few, many] = [100_000, 300_000].map((ios) => {
    const flags = ['--tool=callgrind', '--callgrind-out-file=/dev/null'];
    const { stdout, stderr } = spawnSync('valgrind', [...flags, program, loop, `${depth}`, `${ios}`], {
      encoding: 'utf8',
    });
    return { ios: Number(stdout), instructions: Number(/Collected : (\d+)/.exec(stderr)?.[1]) };
  });
  return (many!.instructions - few!.instructions) / (many!.ios - few!.ios);
}

export function benchCore(dir: string): void {
  const program = join(dir, 'core');
  if (!build(program)) return console.log('The core is left out: it needs c++ and liburing (Debian: liburing-dev).');
  printHead('On one core', ['work', 'block', 'GB/s']);
  for (const line of execFileSync(program, ['kernels'], { encoding: 'utf8' }).trim().split('\n')) {
    const [name, block, speed] = line.split('\t');
    printRow([name!, whole(Number(block)), Number(speed).toFixed(1)]);
  }
  if (spawnSync('valgrind', ['--version']).status !== 0)
    return console.log('Instructions are left out: install valgrind.');
  printHead('Instructions per I/O on the null engine, by callgrind', ['loop', 'depth 1', 'depth 32']);
  for (const [loop, name] of LOOPS)
    printRow([name, ...[1, 32].map((depth) => whole(instructionsPerIo(program, loop, depth)))]);
}
