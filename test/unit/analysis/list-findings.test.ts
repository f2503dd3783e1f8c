// Findings about tests of several workloads, and about loads that are not steady.
import { describe, expect, test } from 'vitest';
import { findBestWithinP99 } from '../../../src/analysis/findings/depth.ts';
import { findBestOfListWithinP99, findKneesOfList } from '../../../src/analysis/findings/list-sweep.ts';
import { flattenParameters } from '../../../src/analysis/scorecard/parameters.ts';
import { findings } from '../../../src/index.ts';
import { scorecardWith, testWith } from '../../support/synthetic.ts';

const SHAPE = { pattern: 'randread', blockSize: 4096, queueDepth: 1, jobs: 1 };
const codesIn = (tests) => findings(scorecardWith(tests)).map(({ code }) => code);

/** A total's row and those of its workloads, each given as [name, parameters, figures]. */
function point(id, totalFigures, ...workloads) {
  const parameters = workloads.map(([, own]) => ({ ...SHAPE, ...own }));
  const total = flattenParameters(Object.fromEntries(parameters.map((own, i) => [i + 1, own])));
  const rows = workloads.map(([name, , figures], i) => ({
    ...testWith(`${name} of ${id}`, parameters[i], figures),
    partOf: { test: id, workload: name },
  }));
  return [testWith(id, total, totalFigures), ...rows];
}

describe('a sweep of a list', () => {
  const at = (depth, compactionIops, getsP99) =>
    point(
      `depth ${depth}`,
      { 'read.iops': 50_000 / depth + compactionIops },
      ['gets', {}, { 'read.iops': 50_000 / depth, ...(getsP99 && { 'read.p99': getsP99 }) }],
      ['compaction', { queueDepth: depth }, { 'read.iops': compactionIops, 'read.p99': 50e6 }],
    );
  const TESTS = [at(1, 100, 1e6), at(4, 390, 2e6), at(16, 400, 9e6), at(64, 405, null)].flat();

  test('has the knee of the varied workload, and not that of the total', () => {
    expect(findKneesOfList(TESTS)).toMatchObject([
      { message: expect.stringContaining('The knee of compaction is at depth 4: 390 IOPS') },
    ]);
  });

  test.each([
    [[3e6, null], 'BEST_WITHIN_P99', 'depth 4'],
    [[1e9, null], 'BEST_WITHIN_P99', 'depth 16'],
    [[0.5e6, null], 'NONE_WITHIN_P99', 'depth 1'],
    [[3e6, 3e6], 'NONE_WITHIN_P99', 'depth 1'],
  ])('with p99 limits of %j is %s at %s', (limits, code, id) => {
    expect(findBestOfListWithinP99(TESTS, [1], limits)).toMatchObject([{ code, tests: [id] }]);
  });
});

test("workloads that run together are CPU-bound by their own CPU time, and not by the total's", () => {
  const figures = (iops, ns) => ({ 'read.iops': iops, 'cpu.perIo': ns });
  const costing = (a, b) =>
    point('both', figures(2e5, (a + b) / 2), ['a', {}, figures(1e5, a)], ['b', {}, figures(1e5, b)]);
  expect(codesIn(costing(6000, 6000))).toEqual([]);
  expect(findings(scorecardWith(costing(2000, 9900)))).toMatchObject([{ code: 'CPU_BOUND', tests: ['b of both'] }]);
});

test.each([
  [{}, ['LATENCY_BOUND']],
  [{ 'burst.on': '1s', 'burst.off': '0s' }, ['LATENCY_BOUND']],
  [{ 'burst.on': '1s', 'burst.off': '1s' }, []],
  [{ 'reads.rate.iops': 5000 }, []],
  [{ pattern: 'replay', speed: 1 }, []],
])('the speed of a test with %j gives %j', (parameters, codes) => {
  expect(codesIn([testWith('one', { ...SHAPE, ...parameters }, { 'read.iops': 5000 })])).toEqual(codes);
});

test('under group commit, a p99 limit covers the wait for the sync', () => {
  const every = (period, iops, p99) =>
    testWith(period, { ...SHAPE, 'sync.every': period }, { 'write.iops': iops, 'write.p99': 1e3, 'commit.p99': p99 });
  expect(findBestWithinP99([every('0.001s', 10, 2e6), every('0.01s', 20, 11e6)], 5e6)[0].tests).toEqual(['0.001s']);
});
