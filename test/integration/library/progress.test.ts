// Each workload's figures in progress events add up to the event's, and over a run to the workload's result.
import { expect, it } from 'vitest';
import { check, mergeHistograms, run, runFio, start, suite, sweep } from '../../../dist/index.js';
import { scratchDir } from '../../support/files.ts';
import { localHosts } from '../../support/local-hosts.ts';
import { DISK, needs } from '../../support/needs.ts';
import { total } from '../../support/results.ts';

needs(DISK);

const KEYS = ['read', 'write', 'trim', 'sync', 'commit'];
const SMALL = { size: '1MiB', blockSize: '4KiB', ios: 80, rate: { iops: 800 } };
const GET = { ...SMALL, name: 'get', pattern: 'randread', jobs: 2 };
const LOG = { ...SMALL, name: 'log', pattern: 'write', sync: { call: 'fdatasync', every: 2 } };

const coarse = (parts) => mergeHistograms([...parts, { steps: 16, buckets: [0], counts: [0] }]);
const counts = (parts, histograms = parts) => [total(parts, 'ios'), total(parts, 'bytes'), coarse(histograms)];

/** `results` are the workloads' results, in the order in which events list them. */
function expectToAddUp(events, results) {
  const measuring = events.filter(({ phase }) => phase === 'measure' || phase === 'warmup');
  expect(measuring.length).toBeGreaterThan(0);
  for (const event of measuring) {
    expect(event.workloads.map(({ name }) => name)).toEqual(results.map(({ name }) => name));
    for (const key of ['iops', 'bytesPerSecond']) expect(total(event.workloads, key)).toBeCloseTo(event[key], 2);
    for (const key of KEYS) expect(counts(event.workloads.map((one) => one[key]))).toEqual(counts([event[key]]));
  }
  for (const [i, result] of results.entries()) {
    for (const key of KEYS) {
      const expected = counts([result[key]], [result[key]?.latency]);
      expect(counts(events.map(({ workloads }) => workloads[i]?.[key])), key).toEqual(expected);
      expect(counts(result[key]?.intervals ?? []), key).toEqual(expected);
    }
  }
}

async function collect(call) {
  const events = [];
  return { events, value: await call({ interval: '25ms', onProgress: (event) => void events.push(event) }) };
}

it.for(['sync', 'node-fs'])('on %s', async (engine) => {
  const workload = [GET, LOG].map((one) => ({ ...one, engine, warmup: '30ms' }));
  const { events, value } = await collect((options) => run({ target: scratchDir(), workload, ...options }));
  expectToAddUp(events, value.workloads);
  expect(value.workloads.map((one) => 'commit' in one)).toEqual([false, true]);
  expect(events.filter(({ phase }) => phase === 'layout').flatMap(({ workloads }) => workloads)).toEqual([]);
});

it.for(['sync', 'node-fs'])('each workload has a speed during a warm-up on %s', async (engine) => {
  const workload = [GET, LOG].map((one) => ({ ...one, engine, warmup: '20s' }));
  const running = start({ target: scratchDir(), workload, interval: '25ms' });
  let last;
  for await (last of running) if (last.workloads.filter(({ iops }) => iops > 0).length === 2) break;
  await running.stop();
  expect(last).toMatchObject({ phase: 'warmup', workloads: [{ read: null }, { write: null }] });
});

it.for(['sync', 'node-fs'])('in a run on %s that goes on until it is stopped', async (engine) => {
  const events = [];
  const running = start({
    target: scratchDir(),
    workload: { ...LOG, engine, ios: undefined, rate: undefined, duration: 'forever' },
    interval: '25ms',
    onProgress: (event) => void events.push(event),
  });
  // Twice over the file, which is where a run with no limit would end.
  for await (const _ of running)
    if (
      total(
        events.map(({ write }) => write),
        'bytes',
      ) >
      2 ** 21
    )
      break;
  expect(events.at(-1)).toMatchObject({ phase: 'measure', fraction: 0, remainingNs: null });
  const result = await running.stop();
  expectToAddUp(events, result.workloads);
});

it("in fio's jobs, with clones, stages and a histogram log", async () => {
  const job = `[global]\nioengine=psync\nsize=1m\ntime_based\nruntime=100ms
[a]\nrw=randread\nnumjobs=2\n[b]\nrw=write\nwrite_hist_log=b\nlog_hist_msec=50\n[c]\nstonewall\nrw=randrw`;
  const { events, value } = await collect((options) => runFio(job, { cwd: scratchDir(), ...options }));
  const workloads = value.results.flatMap((result) => result.workloads);
  expect(workloads).toHaveLength(4);
  expectToAddUp(events, workloads);
});

it('in a sweep and in a suite', async () => {
  const target = scratchDir();
  const { name: _, ...unnamed } = LOG;
  const calls = [
    (options) => sweep({ target, workload: unnamed, vary: { jobs: [1, 2] }, repeat: 1, ...options }),
    (options) => suite({ name: 'db', runs: 1, tests: [{ workload: [GET, LOG] }] }, { target, ...options }),
  ];
  for (const call of calls) {
    const { events, value } = await collect(call);
    for (const { title, results } of value.tests.filter(({ partOf }) => !partOf)) {
      const own = events.filter(({ test }) => test === title);
      expectToAddUp(own, results[0].workloads);
    }
  }
});

it('in a check', async () => {
  const limits = [{ workload: 'log', metric: 'commit.max', max: '1min' }];
  const options = { target: scratchDir(), workload: [GET, LOG], limits };
  const { events, value } = await collect(({ onProgress }) => check({ ...options, onProgress }));
  expectToAddUp(events, value.result.workloads);
  expect(value.limits[0].value).toBe(value.result.commit.latency.maxNs);
});

it('over several hosts', async (context) => {
  const { events, result } = await localHosts(context).inChild(
    async ({ iodyno, input: { via, workload } }) => {
      const all = [];
      const onProgress = (event) => void all.push(event);
      return { events: all, result: await iodyno.run({ target: '.', via, workload, interval: '25ms', onProgress }) };
    },
    { workload: [GET, LOG] },
  );
  expectToAddUp(events, result.workloads);
  expect(result.commit.ios).toBe(
    total(
      result.hosts.map(({ commit }) => commit),
      'ios',
    ),
  );
});
