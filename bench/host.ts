// What iodyno costs the host application.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { plan, run } from 'iodyno';
import { Bench } from 'tinybench';
import { PROJECT } from './contenders.js';
import { interleave, median, timeMs, printHead, printRow, quantile } from './rounds.js';

const node = (...args: string[]): string => execFileSync(process.execPath, args, { cwd: PROJECT, encoding: 'utf8' });

function printTimes(name: string, timesMs: readonly number[]): void {
  printRow([name, median(timesMs).toFixed(1), quantile(timesMs, 1).toFixed(1)]);
}

async function benchStartUp(): Promise<void> {
  const timed =
    (...args: string[]) =>
    (): Promise<number> =>
      timeMs(() => node(...args));
  const entries = new Map([
    ['bare', timed('-e', '0')],
    ["import 'iodyno', over bare Node", timed('--input-type=module', '-e', "import 'iodyno'")],
    ['iodyno --version, over bare Node', timed('dist/cli/main.js', '--version')],
  ]);
  const [bare, ...others] = await interleave(entries, 21);
  for (const [name, times] of others)
    printTimes(
      name,
      times.map((ms, round) => ms - bare![1][round]!),
    );
}

async function benchCalls(dir: string, file: string): Promise<void> {
  const bench = new Bench({ time: 500, iterations: 8, warmupIterations: 2, throws: true, retainSamples: true });
  for (const engine of ['io_uring', 'sync'] as const) {
    bench.add(`run() of one I/O, ${engine}`, () =>
      run({ target: file, workload: { pattern: 'randread', engine, ios: 1 } }),
    );
  }
  bench.add('plan() of 1 job', () => plan({ target: dir, workload: { pattern: 'randread' } }));
  bench.add('plan() of 4,096 jobs', () => plan({ target: dir, workload: { pattern: 'randread', jobs: 4096 } }));
  bench.add('run and merge 256 jobs, null engine', () =>
    run({ workload: { pattern: 'randread', engine: 'null', jobs: 256, ios: 256_000 } }),
  );
  for (const { name, result } of await bench.run()) {
    if (result.state === 'completed') printTimes(name, result.latency.samples ?? []);
  }
}

// In a new process each time: the first run is the slowest, since none of its code has been compiled yet.
function benchFirstRun(file: string): void {
  const inNewProcess = (body: string): number[] =>
    Array.from({ length: 7 }, () =>
      Number(
        node(
          '--input-type=module',
          '-e',
          `import { info, run } from 'iodyno'; const target = process.argv[1]; ${body}`,
          file,
        ),
      ),
    );
  printTimes(
    'the first run() of one I/O',
    inNewProcess(`await info();
      const since = performance.now();
      await run({ target, workload: { pattern: 'randread', ios: 1 } });
      console.log(String(performance.now() - since));`),
  );
  printTimes(
    'longest event loop delay',
    inNewProcess(`let last = performance.now(), longest = 0;
      const tick = () => { const now = performance.now(); longest = Math.max(longest, now - last); last = now; };
      const timer = setInterval(tick, 1);
      await run({ target, workload: { pattern: 'randread', queueDepth: 32, duration: '2s' } });
      tick();
      clearInterval(timer);
      console.log(String(longest));`),
  );
}

export async function benchHost(dir: string): Promise<void> {
  const file = join(dir, 'cached');
  await run({ target: { file }, workload: { pattern: 'read', size: 2 ** 28, ios: 1 } });
  printHead('The cost to the host, in ms', ['case', 'median', 'worst']);
  await benchStartUp();
  await benchCalls(dir, file);
  benchFirstRun(file);
}
