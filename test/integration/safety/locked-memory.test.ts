// io_uring's rings and fixed buffers, as a user who is not root. Buffers count against ulimit -l, and on some kernels
// so do rings.
import { chmodSync } from 'node:fs';
import { expect, it } from 'vitest';
import { inChild } from '../../support/children.ts';
import { MiB, scratchDir } from '../../support/files.ts';
import { DISK, needs, ROOT, URING } from '../../support/needs.ts';

needs(DISK, ROOT, URING);

// The kernel counts by user, and frees a ring late, so each test has a user of its own.
let nextUser = 61_000;

function asUser(body, input = null) {
  const dir = scratchDir();
  chmodSync(dir, 0o777);
  // The capability lets the user load the project from any directory.
  const caps = ['--inh-caps=+dac_read_search', '--ambient-caps=+dac_read_search'];
  const wrap = ['prlimit', `--memlock=${2 * MiB}`, 'setpriv', `--reuid=${nextUser++}`, ...caps];
  return inChild(body, { wrap, cwd: dir, input });
}

/** Starts each workload in turn, and gives the KiB that the process has pinned while it runs beside the earlier ones. */
async function pinnedAfterEach({ iodyno, fs, input: workloads }) {
  const [runs, pinned] = [[], []];
  for (const own of workloads) {
    const workload = {
      pattern: 'randread',
      engine: 'io_uring',
      size: '4m',
      rate: { iops: 100 },
      duration: '1m',
      ...own,
    };
    const run = iodyno.start({ target: '.', workload, interval: '20ms' });
    runs.push(run);
    for await (const { phase } of run) if (phase === 'measure') break;
    pinned.push(Number(/VmPin:\s*(\d+)/.exec(fs.readFileSync('/proc/self/status', 'utf8'))[1]));
  }
  const results = await Promise.all(runs.map((run) => run.stop()));
  return { pinned, fixed: results.map((result) => result.workloads[0].settings.tuning.fixedBuffers) };
}

it('a workload gets fixed buffers for all of its jobs if they fit, and otherwise for none', async () => {
  const workloads = [4, 64].map((jobs) => ({ jobs, queueDepth: 32 }));
  expect(await asUser(pinnedAfterEach, workloads)).toEqual({ pinned: [512, 512], fixed: [true, false] });
});

it('a run gives its fixed buffers up if another run holds most of the limit', async () => {
  const workloads = [
    { blockSize: '1536k', tuning: { fixedBuffers: true } },
    { jobs: 20, queueDepth: 8 },
  ];
  expect(await asUser(pinnedAfterEach, workloads)).toEqual({ pinned: [1536, 1536], fixed: [true, false] });
});

it('fio sections leave locked memory for the ring of one that starts later, and one after a stonewall has it all', async () => {
  const results = await asUser(async ({ iodyno }) => {
    const early = Array.from({ length: 15 }, (_, i) => `[early${i}] time_based=1 runtime=200ms`).join(' ');
    const job = `[global] filename=f size=64k ioengine=io_uring iodepth=32 rate_iops=500 ${early}
      [late] startdelay=50ms [alone] stonewall`;
    return (await iodyno.runFio(job.replaceAll(' ', '\n'))).results;
  });
  expect(results.map(({ status }) => status)).toEqual(Array(17).fill('complete'));
  const fixed = results.map(({ workloads }) => workloads[0].settings.tuning.fixedBuffers);
  expect(fixed).toEqual([...Array(16).fill(false), true]);
});
