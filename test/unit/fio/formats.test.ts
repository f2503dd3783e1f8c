import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { readInvocation } from '../../../src/fio/parse/invocation.ts';
import { toFioBins, computePercentiles } from '../../../src/fio/report/distribution.ts';
import { formatHeader, formatLayoutLine } from '../../../src/fio/report/header.ts';
import { fixed, formatScaled } from '../../../src/fio/report/numbers.ts';
import { formatReport } from '../../../src/fio/report/report.ts';
import { StatusLine } from '../../../src/fio/report/status-line.ts';
import { createSteadyState } from '../../../src/fio/compile/ordering.ts';
import { PROJECT } from '../../support/files.ts';
import { jsonIn, words } from '../../support/fio.ts';
import { figuresFrom, summarize } from './recorded.ts';
import { withoutNotes } from '../../fio-compat/shape.ts';

const RECORDINGS = join(PROJECT, 'test/fixtures/fio-reports');
const parse = (line) => readInvocation({ args: words(line) }, { cwd: '.', env: {}, allowsStdin: false });

/** A recording is a command, then fio 3.41's output for it with TZ=UTC, without the lines about layout. */
function recording(name) {
  const [, args, text] = /^fio (.*)\n([^]*)/.exec(readFileSync(join(RECORDINGS, name), 'utf8'));
  return { args, text };
}

afterEach(() => vi.unstubAllEnvs());

it.for(readdirSync(RECORDINGS))("given fio's figures, the output is fio's: %s", async (name) => {
  vi.stubEnv('TZ', 'UTC');
  const { args, text } = recording(name);
  const invocation = await parse(args);
  const threadIds = [...text.matchAll(/ pid=(\d+)/g)].map(([, id]) => Number(id));
  const figures = figuresFrom(jsonIn(text), invocation.jobs, threadIds);
  // The figures were recovered from six decimals, so the last digits may differ. With syncs, fio's depths exceed
  // 100%, and fio counts each fdatasync as a short read.
  const comparable = (output) =>
    withoutNotes(output)
      .replace(/(short=|"short_ios" : )7/g, (_, key) => `${key}0`)
      .replace(/(\.\d{4})\d\d\b/g, '$1')
      .replace(/("1" : |1=|;)1\d\d\.\d+(?=,|%[,;])/g, '$1100');
  expect(comparable(formatHeader(invocation.jobs) + formatReport(figures, invocation))).toBe(comparable(text));
});

/** Formats a report for clones that each did 4 KiB reads with the latencies `latenciesNs`, over `ms` milliseconds. */
async function formatReads(args, clones, run = {}) {
  const invocation = await parse(`--size=1m ${args}`);
  const figures = figuresFrom(jsonIn(recording('mixed.txt').text), invocation.jobs);
  const [model] = figures.clones;
  const makeClone = ({ latenciesNs = [1000], ms = 1000, samples = null, ...rest }) => {
    const [ios, clat, runtimeNs] = [latenciesNs.length, summarize(latenciesNs), ms * 1e6];
    const read = { ...model.read, ios, bytes: ios * 4096, runtimeNs, clat, iops: samples };
    return { ...model, job: invocation.jobs[0], runtimeNs, read, ...rest };
  };
  return formatReport({ ...figures, clones: clones.map(makeClone), ...run }, invocation);
}

describe('a report', () => {
  it('of a group adds the work, takes the longest time, merges the latencies and adds the sampled rates', async () => {
    const samples = (rate) => ({ count: 2, min: rate, max: rate, sum: 2 * rate, sumOfSquares: 2 * rate ** 2 });
    const text = await formatReads('--output-format=json --name=a --group_reporting --percentile_list=50:100', [
      { latenciesNs: [10, 20, 30], ms: 1000, userNs: 1e9, samples: samples(3) },
      { latenciesNs: [100], ms: 2000, userNs: 0.5e9, samples: samples(1) },
    ]);
    const clat_ns = { min: 10, max: 100, mean: 40, N: 4, percentile: { '50.000000': 20, '100.000000': 100 } };
    const read = { total_ios: 4, runtime: 2000, iops: 2, bw: 8, clat_ns, iops_min: 4, iops_mean: 4, iops_samples: 4 };
    expect(JSON.parse(text).jobs).toMatchObject([{ read, job_runtime: 3000, usr_cpu: 50 }]);
  });

  it('shows a 20 s I/O as 20 s, beyond the last histogram bin that fio has', async () => {
    const text = await formatReads('--output-format=json --name=a', [{ latenciesNs: [5, 20e9] }]);
    const { read, latency_ms } = JSON.parse(text).jobs[0];
    expect(read.clat_ns.percentile['99.000000'] / 20e9).toBeCloseTo(1, 2);
    expect(latency_ms['>=2000']).toBe(50);
  });

  it('escapes a job name for each format', async () => {
    const name = 'a;b"\n\u001b[2J';
    const inFormat = (format) => formatReads(`--output-format=${format} '--name=${name}'`, [{}]);
    expect(JSON.parse(await inFormat('json')).jobs[0].jobname).toBe(name);
    expect(await inFormat('terse')).toMatch(/^([^;\n]*;){120}[^;\n]*\n$/);
    expect(await inFormat('normal')).not.toContain('\u001b');
  });

  it('has notes that no search for a figure matches', async () => {
    const diagnostics = [
      { code: 'X', severity: 'info', workload: 'read:', message: 'IOPS=1 bw=2 lat avg=3 ERROR: no' },
    ];
    const notes = (await formatReads('--name=a', [{}], { diagnostics })).split('Notes from iodyno:')[1];
    expect(notes).toContain('IOPS 1');
    expect(notes).not.toMatch(/read:|IOPS=|bw=|avg=|ERROR:/);
  });

  it("names the failure in the job's heading", async () => {
    const failure = { errno: 5, call: 'read', file: 'f', offset: 8192 };
    expect(await formatReads('--name=a', [{ failure }])).toContain(
      'err= 5 (file:f:8192, func=read, error=Input/output error): pid=',
    );
  });

  it('gives a stacked disk the means of its member disks', async () => {
    const [model] = figuresFrom(jsonIn(recording('queued.txt').text), []).disks;
    const disk = (name, readIos, busyTicks, members = []) => ({ ...model, name, readIos, busyTicks, members });
    const disks = [disk('md0', 30, 0, ['a', 'b']), disk('a', 10, 20), disk('b', 20, 500)];
    expect(JSON.parse(await formatReads('--output-format=json --name=a', [{}], { disks })).disk_util).toMatchObject([
      { name: 'md0', read_ios: 30, aggr_read_ios: 15, aggr_util: 100 },
      { name: 'a', util: 20 },
      { name: 'b', util: 100 },
    ]);
  });
});

it('percentiles ascend, lie within the extremes and are within 1% of the truth; the bins hold every I/O', () => {
  const latencies = fc.array(fc.oneof(fc.integer({ min: 1, max: 999 }), fc.integer({ min: 1, max: 2 ** 40 })), {
    minLength: 1,
  });
  const percents = [1, 25, 50, 75, 100];
  const check = (all) => {
    const sorted = all.toSorted((a, b) => a - b);
    const values = computePercentiles(summarize(all), percents);
    const bounded = [sorted[0], ...values, sorted.at(-1)];
    expect(bounded).toEqual(bounded.toSorted((a, b) => a - b));
    percents.forEach((percent, i) => {
      expect(Math.abs(values[i] / sorted[Math.ceil((percent * all.length) / 100) - 1] - 1)).toBeLessThan(0.01);
    });
    expect(toFioBins(summarize(all)).reduce((sum, bin) => sum + bin.count, 0)).toBe(all.length);
  };
  fc.assert(fc.property(latencies, check), { seed: 1 });
});

it('numbers are scaled and rounded as in fio', () => {
  expect([9999, 10_000, 128_400, 2_187_000, 99_960].map((value) => formatScaled(value, 4))).toEqual([
    '9999',
    '10.0k',
    '128k',
    '2187k',
    '100.0k',
  ]);
  expect([8_192_000, 27_238, 10_000].map((value) => formatScaled(value, 4, true))).toEqual([
    '8000Ki',
    '26.6Ki',
    '9.77Ki',
  ]);
  expect([3.125, 3.375, 0.005].map((value) => fixed(value, 2))).toEqual(['3.12', '3.38', '0.01']);
  expect(formatLayoutLine('w', 2, 1500 * 1024)).toBe('w: Laying out IO files (2 files / total 1MiB)\n');
});

it('the status line shows the rates since the previous line, and pads to overwrite it', async () => {
  const [mixed, later] = (await parse('--size=1m --name=a --rw=randrw --rate_iops=100 --name=b --rw=write')).jobs;
  const totals = (reads, writes) => ({
    read: { ios: reads, bytes: reads * 4096 },
    write: { ios: writes, bytes: writes * 4096 },
    trim: { ios: 0, bytes: 0 },
  });
  const clones = (first, second) => [
    ...Array.from({ length: 2 }, () => ({ job: mixed, state: first, openFiles: 1 })),
    { job: later, state: second, openFiles: 1 },
  ];
  const line = new StatusLine(4e9);
  const first = line.next({
    elapsedNs: 3e9,
    remainingNs: 4e9,
    clones: clones('running', 'waiting'),
    transferred: totals(600, 600),
  });
  const second = line.next({
    elapsedNs: 4e9,
    remainingNs: 4e12,
    clones: clones('done', 'running'),
    transferred: totals(600, 856),
  });
  expect(first).toBe(
    'Jobs: 2 (f=2), 0-400 IOPS: [m(2),P(1)][42.9%][r=800KiB/s,w=800KiB/s][r=200,w=200 IOPS][eta 00m:04s]\r',
  );
  expect(second).toBe(
    `${'Jobs: 1 (f=1): [_(2),W(1)][0.1%][w=1024KiB/s][w=256 IOPS][eta 01h:06m:40s]'.padEnd(first.length - 1)}\r\n`,
  );
});

it.for([
  { goal: 'iops:10%', rates: [50, 100, 100, 99, 0], after: 4, criterion: 0.668896 },
  { goal: 'iops:5', rates: [100, 110, 100, 110, 100], after: 0, criterion: 6.666667 },
  { goal: 'iops_slope:1', rates: [100, 110, 100], after: 3, criterion: 0 },
  { goal: 'bw_slope:10k', rates: [10, 20, 30, 40], after: 0, criterion: 40_960 },
  { goal: 'iops:10%', rates: [0, 0, 0], after: 0, criterion: 0 },
])('steady state $goal over $rates', async ({ goal, rates, after, criterion }) => {
  const { jobs } = await parse(`--name=a --size=1m --ss=${goal} --ss_dur=3`);
  const state = createSteadyState(jobs[0].options);
  const verdicts = rates.map((ios) => state.add({ ios, bytes: ios * 4096, elapsedNs: 1e9 }));
  expect(verdicts.indexOf(true) + 1).toBe(after);
  expect(state.figures().criterion).toBeCloseTo(criterion, 5);
});
