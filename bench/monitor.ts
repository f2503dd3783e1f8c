// What a monitor costs a process that does nothing else.
import { execFileSync } from 'node:child_process';
import { PROJECT } from './contenders.js';
import { printHead, printRow, whole } from './rounds.js';

/** V8 collects the garbage of a process's start once, after about 8 s. */
const SETTLING_SECONDS = 15;
const CPU_SECONDS = 30;
const PROBES = 1_000_000;

/** `body` has `monitor`, `sleep` and `target`, and prints JSON. */
function inNewProcess(body: string, target: string, env: Record<string, string> = {}): unknown {
  const script = `import { setTimeout as sleep } from 'node:timers/promises';
    import { monitor } from 'iodyno';
    const target = process.argv[1];
    ${body}`;
  const args = ['--expose-gc', '--input-type=module', '-e', script, target];
  return JSON.parse(
    execFileSync(process.execPath, args, { cwd: PROJECT, encoding: 'utf8', env: { ...process.env, ...env } }),
  );
}

function benchCpu(dir: string): void {
  const body = (perScrape: string): string => `const probe = monitor({ target });
    await sleep(${SETTLING_SECONDS * 1000});
    const [usage, since] = [process.cpuUsage(), performance.now()];
    for (let second = 0; second < ${CPU_SECONDS}; second += 5) { await sleep(5000); ${perScrape} }
    const { user, system } = process.cpuUsage(usage);
    console.log(String((user + system) / 10 / (performance.now() - since)));
    await probe.stop();`;
  printHead(`A default monitor, over ${CPU_SECONDS} s after its first ${SETTLING_SECONDS} s`, ['case', '% of a core']);
  const cases = [
    ['the addon', '', {}],
    ['the addon, scraped every 5 s', 'probe.metrics();', {}],
    ['node-fs', '', { IODYNO_NO_ADDON: '1' }],
  ] as const;
  for (const [name, perScrape, env] of cases)
    printRow([name, (inNewProcess(body(perScrape), dir, env) as number).toFixed(2)]);
}

// A short stallAfter gives many samples, and a short window is full early.
function benchMemory(dir: string): void {
  const rows = inNewProcess(
    `const workload = { pattern: 'randread', direct: false, rate: { iops: 20_000 } };
    const probe = monitor({ target, workload, stallAfter: '80ms', window: '2s' });
    let probes = 0;
    probe.on('probe', ({ read }) => (probes += read.ios));
    const rows = [];
    for (const share of [0.1, 0.25, 0.5, 0.75, 1]) {
      while (probes < share * ${PROBES}) await sleep(100).then(() => probe.metrics());
      gc();
      const { rss, heapUsed } = process.memoryUsage();
      rows.push([probes, rss / 1024, heapUsed / 1024]);
    }
    console.log(JSON.stringify(rows));
    await probe.stop();`,
    dir,
  ) as number[][];
  printHead("A monitor's memory, in KiB", ['probes', 'resident', 'JavaScript heap']);
  for (const row of rows) printRow(row.map(whole));
}

export function benchMonitor(dir: string): void {
  benchCpu(dir);
  benchMemory(dir);
}
