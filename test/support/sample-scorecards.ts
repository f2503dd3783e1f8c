// Scorecards with known figures, for the tests of reports.
import { toLatency } from '../../src/analysis/histogram.ts';
import { scorecardWith, systemWith, testWith } from './synthetic.ts';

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
