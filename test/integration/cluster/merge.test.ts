// Merging, against hosts whose every I/O is known.
import * as fc from 'fast-check';
import { beforeAll, describe, expect, it } from 'vitest';
import { IodynoError, mergeResults, run } from '../../../src/index.ts';
import { COARSE_STEPS, FINE_STEPS, toLatency } from '../../../src/analysis/histogram.ts';
import { toInterval } from '../../../src/analysis/timeline.ts';
import { expectWithin, rejection, total } from '../../support/results.ts';
import { summarizeLatencies } from '../../support/latencies.ts';

const SLOT_NS = 250e6;
let real;
beforeAll(async () => {
  real = await run({ workload: { pattern: 'randread', engine: 'null', ios: 1000 } });
});

/** `slots` holds, for each interval, the latencies of its reads of one byte each. */
function hostResult(name, slots, startOffsetNs = 0) {
  const ios = slots.flat().length;
  const iops = (ios / (slots.length * SLOT_NS)) * 1e9;
  const read = {
    ios,
    bytes: ios,
    iops,
    bytesPerSecond: iops,
    megabytesPerSecond: iops / 1e6,
    latency: toLatency(summarizeLatencies(slots.flat(), FINE_STEPS)),
    responseTime: null,
    intervals: slots.map((times, i) => toInterval(summarizeLatencies(times, COARSE_STEPS), (i + 1) * SLOT_NS)),
  };
  return { ...real, name, startOffsetNs, read, workloads: [{ ...real.workloads[0], read }] };
}

const steady = (name, iops, ns = 1e5, slots = 4, startOffsetNs = 0) =>
  hostResult(
    name,
    Array.from({ length: slots }, () => Array.from({ length: iops / 4 }, () => ns)),
    startOffsetNs,
  );

const time = fc.double({ min: 0, max: 36, noNaN: true }).map((power) => Math.floor(2 ** power));
const slotsOfHost = fc.array(fc.array(time, { minLength: 1, maxLength: 30 }), { minLength: 3, maxLength: 8 });
const clusters = fc.array(fc.tuple(slotsOfHost, fc.nat(2)), { minLength: 1, maxLength: 6 });
const hostResults = (hostSpecs) => hostSpecs.map(([slots, late], i) => hostResult(`h${i}`, slots, late * SLOT_NS));
const checkProperty = (check) => fc.assert(fc.asyncProperty(clusters, check), { seed: 9, numRuns: 100 });

it('the latencies are those of all the I/Os taken together', () =>
  checkProperty(async (hostSpecs) => {
    const { read, workloads } = await mergeResults(hostResults(hostSpecs));
    const all = hostSpecs.flatMap(([slots]) => slots.flat());
    const { meanNs, stddevNs, ...exact } = toLatency(summarizeLatencies(all));
    expect(read.latency).toMatchObject(exact);
    expectWithin(read.latency.meanNs, meanNs, 1e-9);
    expect(Math.abs(read.latency.stddevNs - stddevNs)).toBeLessThan(meanNs * 1e-6);
    expect([read.ios, read.bytes, total(read.intervals, 'ios')]).toEqual([all.length, all.length, all.length]);
    expect(workloads[0].read).toEqual(read);
  }));

it("the buffers are the hosts' total", async () => {
  const { workloads } = await mergeResults([steady('a', 40), steady('b', 40)]);
  expect(workloads[0].buffers).toEqual({ bytes: 2 * real.workloads[0].buffers.bytes, hugePageBytes: 0 });
});

it('the rate is of the I/Os in the window in which all ran', () =>
  checkProperty(async (hostSpecs) => {
    const { read, cluster } = await mergeResults(hostResults(hostSpecs));
    const from = Math.max(...hostSpecs.map(([, late]) => late));
    const to = Math.min(...hostSpecs.map(([slots, late]) => late + slots.length));
    const within = hostSpecs.flatMap(([slots, late]) => slots.slice(from - late, to - late).flat());
    expect(cluster.windowNs).toBe((to - from) * SLOT_NS);
    expectWithin(read.iops, (within.length / cluster.windowNs) * 1e9, 1e-6);
    expect(cluster.startSkewNs).toBe((from - Math.min(...hostSpecs.map(([, late]) => late))) * SLOT_NS);
  }));

it('a host that runs on alone, and faster, does not raise the total', async () => {
  const tail = Array.from({ length: 1000 }, () => 1e5);
  const both = tail.slice(0, 100);
  const { read } = await mergeResults([hostResult('a', [both, both, both]), hostResult('b', [both, both, both, tail])]);
  expectWithin(read.iops, 800, 1e-9);
});

it('hosts that never ran at once say so, with a rate over the whole time', async () => {
  const { read, cluster } = await mergeResults([steady('a', 400), steady('b', 400, 1e5, 4, 1e9)]);
  expect([cluster.windowNs, Math.round(read.iops)]).toEqual([0, 400]);
  const distant = await mergeResults([steady('a', 400), steady('b', 400, 1e5, 4, 1e15)]);
  expect(distant.read.intervals.length).toBeLessThanOrEqual(4096);
});

it('one result merges to its own figures, under its hostname', async () => {
  const { read, hosts } = await mergeResults([JSON.parse(JSON.stringify(real))]);
  expect([hosts[0].name, read.latency.histogram]).toEqual([real.system.hostname, real.read.latency.histogram]);
  expectWithin(read.iops, real.read.iops, 1e-6);
});

describe('the stragglers', () => {
  it.for([
    ['are none among hosts that are nearly alike', [[400], [380], [340]], []],
    ['may be one of two', [[400], [200]], ['h1']],
    ['are none where all did too few I/Os to tell', [[8], [4], [8]], []],
    ['include one that did few I/Os where the others did many', [[400], [4], [400]], ['h1']],
    ['come slowest first', [[400], [200], [400], [40], [400]], ['h3', 'h1']],
    ['are not all but one fast host', [[400], [400], [400], [4000]], []],
    ['include one with the same rate and a long tail', [[400], [400, 20e6], [400]], ['h1']],
  ])('%s', async ([, speeds, expected]) => {
    const { cluster } = await mergeResults(speeds.map((speed, i) => steady(`h${i}`, ...speed)));
    expect(cluster.stragglers.map(({ host }) => host)).toEqual(expected);
  });
});

it('results of other workloads, or merged ones, are refused', async () => {
  const other = await run({ workload: { pattern: 'write', engine: 'null', ios: 1 } });
  for (const results of [[], [real, other], [await mergeResults([real])], [null], real])
    expect((await rejection(mergeResults(results))).code).toBe('INVALID_OPTION');
});

it('a result that lacks any one key is merged, or refused with an IodynoError', async () => {
  const pathsIn = (value) =>
    Object.entries(value instanceof Object ? value : {}).flatMap(([key, inner]) =>
      Array.isArray(value) && key !== '0' ? [] : [[key], ...pathsIn(inner).map((path) => [key, ...path])],
    );
  for (const path of pathsIn(real)) {
    const damaged = JSON.parse(JSON.stringify(real));
    delete path.slice(0, -1).reduce((value, key) => value[key], damaged)[path.at(-1)];
    const error = await mergeResults(JSON.parse(JSON.stringify([damaged, real]))).then(
      () => null,
      (thrown) => thrown,
    );
    expect(error === null || error instanceof IodynoError, `${path.join('.')}: ${error}`).toBe(true);
  }
});
