// Reports whose figures are known, and one real run to give them all that a result holds.
import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { mergeResults, run } from 'iodyno';
import { toLatency } from '../../../src/analysis/histogram.ts';
import { scorecardWith, systemWith, testWith } from '../../support/synthetic.ts';
import { SCRATCH_ROOT } from '../../support/files.ts';

export const FORMATS = ['text', 'markdown', 'csv', 'html', 'prometheus', 'pts-xml', 'cdm'];

export function blockTest(pattern, blockSize, queueDepth, figures, more = {}) {
  const parameters = { pattern, blockSize, queueDepth, jobs: 1, size: 2 ** 30, duration: '5s', ...more };
  const test = testWith(`${pattern}-${blockSize}-q${queueDepth}-j1`, parameters, figures);
  return { ...test, title: `${pattern} at ${queueDepth}` };
}

/** Three runs at `iops` less a tenth, at `iops`, and a tenth over. Their standard error is `iops` / √300. */
function reads(iops, p99Ns) {
  const samples = [0.9 * iops, iops, 1.1 * iops];
  const bandwidth = samples.map((one) => (one * 4096) / 1e6);
  const figures = { 'read.iops': samples, 'read.bandwidth': bandwidth, 'read.mean': p99Ns / 2, 'read.p99': p99Ns };
  const test = blockTest('randread', 4096, 32, figures);
  for (const metric of test.metrics.slice(0, 2)) metric.standardError = metric.value / Math.sqrt(300);
  return test;
}

const drive = (label, model, tests) => ({ ...scorecardWith(tests, systemWith({ disk: 'sda', model })), label });

/** `fast` reads four times as fast as `slow`, whose write test failed. */
export const twoDrives = () => [
  drive('fast', 'Hare', [reads(40_000, 250_000), blockTest('write', 2 ** 20, 8, { 'write.bandwidth': 500 })]),
  drive('slow', 'Tortoise', [
    reads(10_000, 1_000_000),
    { ...blockTest('write', 2 ** 20, 8, {}), status: 'failed', error: 'The disk is full.' },
  ]),
];

/** Under 256 ns a bucket is a nanosecond, so these percentiles are exact: 900 of `ns`, and 100 of twice that. */
const latencyAround = (ns) =>
  toLatency({
    count: 1000,
    minNs: ns,
    maxNs: 2 * ns,
    sumNs: 1100 * ns,
    sumOfSquares: 1300 * ns ** 2,
    buckets: [ns, 2 * ns],
    counts: [900, 100],
  });

export function application(label, fsync) {
  const metric = { name: 'bandwidth', unit: 'MB/s', higherIsBetter: true, aggregate: 'mean', standardError: 1 };
  const test = {
    ...testWith('dbench-c6', { clients: 6 }, {}),
    title: 'Dbench, 6 clients',
    metrics: [
      { ...metric, value: 301, samples: [300, 302] },
      { ...metric, name: 'bandwidth.flushed', value: 101, samples: [100, 102] },
    ],
    notes: ['This is a re-implementation.'],
    facts: { version: '4.0', fsync },
    operations: { open: latencyAround(50), flush: latencyAround(120) },
  };
  return { ...drive(label, 'Hare', [test]), suite: { name: 'dbench', version: 1, scale: 1 } };
}

let real;

/** Reads and writes with syncs, under a rate, over five intervals. */
export async function measured() {
  if (!real) {
    const target = mkdtempSync(join(SCRATCH_ROOT, 'iodyno-test-'));
    const workload = { pattern: 'randrw', size: '1MiB', direct: false, ios: 400, rate: { iops: 2000 } };
    const sync = { call: 'fdatasync', every: 100 };
    real = run({ target, workload: { ...workload, sync }, interval: '50ms' }).finally(() =>
      rmSync(target, { recursive: true }),
    );
  }
  return structuredClone(await real);
}

/** Hosts `a` and `b`, `c` at a tenth of their speed, and `d`, which was lost. */
export async function cluster([a, b, c, d] = ['a', 'b', 'c', 'd']) {
  const hosts = await Promise.all([a, b, c].map(async (name) => ({ ...(await measured()), name })));
  for (const figures of [hosts[2], hosts[2].workloads[0]]) figures.read.iops /= 10;
  const result = await mergeResults(hosts);
  result.cluster.failures.push({ host: d, code: 'IO_ERROR', message: 'It went away.' });
  return { ...result, status: 'failed' };
}

export const HOSTILE = [
  '</script><script>globalThis.wasRun=1</script><img src=x onerror=globalThis.wasRun=1><!--',
  '=1+1";=2+2,\'',
  'one\ntwo\r\n# three\\n{a="b"} 1',
  '\u001b[2J\u001b]0;title\u0007\u009b31m\u202egnp\0\t',
  '[link](page) | *a* `b` ![c](d) <b>&amp; ]]> $x$ \\',
  '硬盘 😀 \ud800 \uffff $& __proto__',
  '\n  SEQ    1MiB (Q=  8, T= 1):  9999.000 MB/s [   1.0 IOPS] <     1.00 us>\n',
];

/** `text` stands wherever a user or another program gets to choose the words. */
export async function filledWith(text) {
  const result = await cluster(['a', 'b', 'c', 'd'].map((name) => text + name));
  Object.assign(result.target, { path: text });
  Object.assign(result.workloads[0], { name: text, target: result.target });
  result.cluster.failures[0].message = text;
  result.diagnostics = [{ code: 'OTHER_IO', severity: 'warning', message: text, workload: text }];
  const system = systemWith({ disk: text, model: text, scheduler: text }, { hostname: text, kernel: text });
  const [{ tests }] = twoDrives();
  const [app] = application('', '').tests;
  const scorecard = {
    ...scorecardWith([], system),
    label: text,
    systemTable: { [text]: text },
    suite: { name: text, version: 1, scale: 1, target: text },
    findings: [{ code: text, message: text, inferred: false, tests: [text] }],
    tests: [
      { ...tests[0], title: text, parameters: { ...tests[0].parameters, engine: text }, results: [result] },
      { ...tests[1], title: text, status: 'failed', error: text, metrics: [] },
      {
        ...app,
        id: text,
        title: text,
        metrics: [{ ...app.metrics[0], name: text, unit: text }],
        notes: [text],
        facts: { [text]: text },
        operations: { [text]: app.operations.open, other: app.operations.flush },
      },
    ],
  };
  const published = { ...scorecard, label: `${text}!`, source: { tool: text, version: text, title: text, url: text } };
  return { result, scorecards: [scorecard, published] };
}
