// The FS-Mark and Dbench suites compared with Debian's fsmark and dbench: their scores, and the CPU that each takes.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { type AppTest, info, suite } from 'iodyno';
import { interleave, median, printHead, printRow, ratio, whole } from './rounds.js';

const { values } = parseArgs({
  options: {
    dir: { type: 'string', default: '/var/tmp' },
    rounds: { type: 'string', default: '3' },
    files: { type: 'string', default: '1000' },
    seconds: { type: 'string', default: '3' },
    loadfile: { type: 'string', default: '/usr/share/dbench/client.txt' },
    only: { type: 'string', default: '' },
  },
});
const [rounds, files, seconds] = [Number(values.rounds), Number(values.files), Number(values.seconds)];

const dir = mkdtempSync(join(values.dir, 'iodyno-bench-'));
process.on('exit', () => rmSync(dir, { recursive: true })).on('SIGINT', () => process.exit(130));

interface Run {
  score: number;
  userUs: number;
  systemUs: number;
}

/** `work` returns how many files or megabytes a run with this score processed, warm-up included. */
interface Contender {
  run: () => Promise<Run> | Run;
  work: (score: number) => number;
}

/** CPU time is the whole process's, from when the load is parsed until the files are removed. */
async function ours(test: AppTest, options: { loadfile?: string } = {}): Promise<Run> {
  let before: NodeJS.CpuUsage | undefined;
  const onProgress = (): unknown => (before ??= process.cpuUsage());
  const { tests } = await suite({ name: 'bench', tests: [test] }, { target: dir, onProgress, ...options });
  const { user, system } = process.cpuUsage(before);
  if (tests[0]!.error) throw new Error(tests[0]!.error);
  return { score: tests[0]!.metrics[0]!.value, userUs: user, systemUs: system };
}

/** Runs the original program. It starts on a flushed filesystem, as iodyno's run does. */
function theirs(command: readonly (string | number)[], score: RegExp): Run {
  const cwd = mkdtempSync(join(dir, 'theirs-'));
  execFileSync('sync', ['--file-system', cwd]);
  const printed = execFileSync('bash', ['-ec', '"$@"; times', 'bash', ...command.map(String)], {
    cwd,
    encoding: 'utf8',
  });
  rmSync(cwd, { recursive: true });
  const [userUs, systemUs] = [...printed.matchAll(/(\d+)m([\d.]+)s/g)]
    .slice(-2)
    .map(([, minutes, rest]) => (Number(minutes) * 60 + Number(rest)) * 1e6);
  return { score: Number(score.exec(printed)![1]), userUs: userUs!, systemUs: systemUs! };
}

/** The first contender is the original program. */
async function compare(name: string, contenders: Record<string, Contender>): Promise<void> {
  if (!new RegExp(values.only).test(name)) return;
  const runs = await interleave(new Map(Object.entries(contenders).map(([who, { run }]) => [who, run])), rounds);
  let original: number[] | undefined;
  for (const [who, { work }] of Object.entries(contenders)) {
    const scores = runs.get(who)!.map(({ score }) => score);
    // Over all the rounds, since the kernel splits user from system time by sampling.
    const total = (of: (run: Run) => number): number => runs.get(who)!.reduce((sum, run) => sum + of(run), 0);
    const perWork = (of: (run: Run) => number): string => (total(of) / total(({ score }) => work(score))).toFixed(1);
    const cpu = [perWork(({ userUs }) => userUs), perWork(({ userUs, systemUs }) => userUs + systemUs)];
    printRow([`${name}: ${who}`, whole(median(scores)), ratio(scores, original), ...cpu]);
    original ??= scores;
  }
}

const { cpu, kernel, filesystem, device } = await info(dir);
console.log(
  `${cpu.model}, ${cpu.count} cores; Linux ${kernel}; ${filesystem?.type} on ${device?.model ?? device?.name}`,
);

const HEADINGS = ['vs original', 'user µs', 'all CPU µs'];

printHead(`FS-Mark, ${files} files of 1 MiB: median (quartiles), and CPU per file`, ['case', 'files/s', ...HEADINGS]);
for (const threads of [1, 4]) {
  const each = Math.ceil(files / threads);
  const work = (): number => each * threads;
  const command = ['fs_mark', '-d', 'files', '-s', 2 ** 20, '-n', each, '-t', threads];
  await compare(`fs-mark t${threads}`, {
    original: { work, run: () => theirs(command, /Overhead\n\s*\d+\s+\d+\s+\d+\s+([\d.]+)/) },
    iodyno: { work, run: () => ours({ app: 'fs-mark', parameters: { files: each, threads } }) },
  });
}

printHead(`Dbench, ${seconds} s: median (quartiles), and CPU per megabyte`, ['case', 'MB/s', ...HEADINGS]);
for (const clients of [1, 6]) {
  const { loadfile } = values;
  const test = { app: 'dbench', parameters: { clients, duration: `${seconds}s` } };
  const work = (score: number): number => score * seconds * 1.2;
  await compare(`dbench c${clients}`, {
    original: {
      // dbench's warm-up is in whole seconds.
      work: (score) => score * (seconds + Math.floor(seconds / 5)),
      run: () => theirs(['dbench', '-t', seconds, '-c', loadfile, clients], /Throughput ([\d.]+)/),
    },
    'iodyno, its load': { work, run: () => ours(test, { loadfile }) },
    'iodyno, our load': { work, run: () => ours(test) },
  });
}
