// Commit latency in results, scorecards, reports and comparisons.
import { beforeAll, expect, it } from 'vitest';
import { compare, format, mergeHistograms, mergeResults, parseReport, run } from '../../../dist/index.js';
import { time } from '../../../src/util/format.ts';
import { SCRATCH_ROOT } from '../../support/files.ts';
import { DISK, need, needs } from '../../support/needs.ts';
import { total } from '../../support/results.ts';
import { expectValid } from '../../support/schemas.ts';
import { csvRows, PROMTOOL, promSeries, PYTHON } from './parsers.ts';

needs(DISK);

const WRITES = { pattern: 'write', blockSize: '4KiB', size: '1MiB', ios: 40, engine: 'sync' };
const LOG = { ...WRITES, name: 'log', jobs: 2, sync: { call: 'fdatasync', every: 4 } };
const JOURNAL = { ...WRITES, name: 'journal', blockSize: '8KiB', sync: 'O_DSYNC' };
const FLUSH = { ...WRITES, name: 'flush', blockSize: '16KiB' };

let mixed, single;
beforeAll(async () => {
  mixed = await run({ target: SCRATCH_ROOT, workload: [LOG, JOURNAL, FLUSH] });
  single = await run({ target: SCRATCH_ROOT, workload: LOG });
});

/** The result as a release without `commit` stored it. */
const withoutCommits = (result) =>
  JSON.parse(JSON.stringify(result, (key, value) => (key === 'commit' ? undefined : value)));

it('jobs add up to their workload, and workloads to the result, and a commit is no I/O', () => {
  expectValid('result', mixed);
  const [log, journal, flush] = mixed.workloads;
  expect(log.jobs.map(({ commit }) => commit.ios)).toEqual([20, 20]);
  expect(log.commit.latency.histogram).toEqual(mergeHistograms(log.jobs.map(({ commit }) => commit.latency)));
  expect(journal.commit.latency).toEqual(journal.write.latency);
  expect(flush).not.toHaveProperty('commit');
  expect(mixed.commit).toMatchObject({ ios: 80, bytes: 40 * (4096 + 8192), responseTime: null });
  expect([mixed.write.ios, total(mixed.write.intervals, 'ios')]).toEqual([120, 120]);
  expect(mixed.cpu.nsPerIo).toBe((mixed.cpu.userNs + mixed.cpu.systemNs) / 120);
});

it("hosts' commits are merged, and shown by host", async () => {
  const hosts = ['a', 'b'].map((name) => ({ ...single, name }));
  const merged = await mergeResults(hosts);
  expect(merged.commit.latency.histogram).toEqual(mergeHistograms([single.commit.latency, single.commit.latency]));
  expect([merged.workloads[0].commit.ios, merged.write.ios]).toEqual([80, 80]);
  expect(format(merged)).toMatch(/^b +commit /m);
  expect(format(merged, 'prometheus')).toMatch(/^iodyno_host_commit_latency_seconds\{.*host="b"/m);
  const damaged = { ...hosts[0], commit: { ...single.commit, latency: {} } };
  await expect(mergeResults([damaged])).rejects.toThrow('damaged');
});

it('text, Markdown and HTML show it', () => {
  const { meanNs, maxNs } = single.commit.latency;
  expect(format(single)).toMatch(new RegExp(`^commit +${time(meanNs)} .* ${time(maxNs)}$`, 'm'));
  const [scorecard] = parseReport(JSON.stringify(single));
  expect(format(scorecard)).toMatch(new RegExp(`^log: commit +${time(meanNs)} `, 'm'));
  for (const as of ['markdown', 'html']) expect(format(single, as)).toContain('commit p99.9');
  expect(format(single, 'pts-xml')).toContain('commit p99 latency');
});

it('CSV and Prometheus gain rows, and the others stay as they were', (context) => {
  need(context, PYTHON, PROMTOOL);
  const rows = csvRows(format(mixed, 'csv'));
  expect(rows.filter(({ metric }) => !metric.startsWith('commit.'))).toEqual(
    csvRows(format(withoutCommits(mixed), 'csv')),
  );
  const p99 = rows.filter(({ metric }) => metric === 'commit.p99').map(({ title, value }) => [title, Number(value)]);
  const [log, journal] = mixed.workloads.map(({ commit }) => commit?.latency.p99Ns);
  expect(p99).toEqual([
    ['log', log],
    ['journal', journal],
    ['all together', mixed.commit.latency.p99Ns],
  ]);

  const text = format(mixed, 'prometheus');
  const series = [...promSeries(text)];
  expect(series.filter(([name]) => !name.includes('commit'))).toEqual([
    ...promSeries(format(withoutCommits(mixed), 'prometheus')),
  ]);
  const pattern = /^iodyno_workload_commit_latency_seconds\{.*workload="log",statistic="p99"/;
  expect(series.filter(([name]) => pattern.test(name)).map(([, value]) => value)).toEqual([log / 1e9]);
});

it('compare judges it where both sides have it', () => {
  const compared = (a, b, title) =>
    compare(a, b).changes.flatMap((change) => (change.title === title ? change.metric : []));
  const before = ['write.iops', 'write.p99', 'sync.p99'];
  expect(compared(mixed, mixed, 'log')).toEqual([...before, 'commit.p99']);
  expect(compared(mixed, mixed, 'journal')).toEqual(['write.iops', 'write.p99']);
  expect(compared(withoutCommits(mixed), mixed, 'log')).toEqual(before);
  expect(compare(withoutCommits(mixed), mixed).missing).toEqual([]);
  const { missing } = compare(withoutCommits(single), single, { metrics: ['commit.p99'] });
  expect(missing).toMatchObject([{ reason: 'commit.p99 is missing from the baseline' }]);
});
