// The same job, as a workload and as a fio job, gives the same counts, parameters and diagnostics.
import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { run, runFio } from '../../dist/index.js';
import { KiB, scratchDir } from '../support/files.ts';
import { DISK, needs, URING } from '../support/needs.ts';

needs(DISK, URING);

/** These depend on how busy the machine is at that moment. */
const NOISY = new Set(['CPU_BOUND', 'OTHER_IO', 'UNSTABLE']);

const BLOCKS_PER_JOB = 32;

const JOB = fc.record({
  pattern: fc.constantFrom('read', 'write', 'randread', 'randwrite'),
  blockSize: fc.constantFrom(4 * KiB, 64 * KiB),
  engine: fc.constantFrom('sync', 'libaio', 'io_uring', 'posixaio', 'null'),
  queueDepth: fc.constantFrom(1, 8),
  jobs: fc.integer({ min: 1, max: 3 }),
  direct: fc.boolean(),
  written: fc.boolean(),
  iops: fc.constantFrom(null, 1e9),
  sync: fc.constantFrom(null, 'O_DSYNC', { call: 'fsync', every: 'end' }, { call: 'fdatasync', every: 5 }),
  distribution: fc.constantFrom('permutation', 'uniform', { zipf: 1.2 }),
  zeros: fc.boolean(),
});

/** Each face's form is written out here, so that neither is derived by the code under test. */
function bothForms({ pattern, blockSize, engine, queueDepth, jobs, direct, written, iops, sync, distribution, zeros }) {
  const [writes, isRandom, doesIo] = [pattern.endsWith('write'), pattern.startsWith('rand'), engine !== 'null'];
  const sizePerJob = BLOCKS_PER_JOB * blockSize;
  const workload = {
    pattern,
    blockSize,
    engine,
    queueDepth,
    jobs,
    direct: direct && doesIo,
    size: sizePerJob * jobs,
    bytes: '100%',
    layout: writes && doesIo && !written ? 'allocated' : 'written',
    ...(iops && { rate: { iops: iops * jobs } }),
    ...(isRandom && { distribution }),
    ...(writes && { data: zeros ? 'zeros' : 'random' }),
    ...(writes && doesIo && sync && { sync }),
  };
  const options = {
    rw: pattern,
    bs: blockSize,
    ioengine: engine === 'sync' ? 'psync' : engine,
    iodepth: queueDepth,
    numjobs: jobs,
    direct: Number(direct),
    size: sizePerJob,
    overwrite: Number(written),
    group_reporting: 1,
    rate_iops: iops ?? 0,
    norandommap: Number(distribution === 'uniform'),
    random_distribution: distribution.zipf ? 'zipf:1.2' : 'random',
    zero_buffers: Number(zeros),
    sync: workload.sync === 'O_DSYNC' ? 'dsync' : 'none',
    end_fsync: Number(workload.sync?.every === 'end'),
    fdatasync: workload.sync?.every === 5 ? 5 : 0,
  };
  return { workload, args: ['--name=job', ...Object.entries(options).map(([name, value]) => `--${name}=${value}`)] };
}

const listCodes = (diagnostics, ignored) =>
  diagnostics
    .filter(({ code }) => !NOISY.has(code) && !ignored.includes(code))
    .map(({ code, severity }) => `${code} ${severity}`)
    .toSorted();

function summarize({ read, write, sync, workloads: [{ settings, jobs }], diagnostics }, ignored) {
  // fio has its own seeds, and chooses io_uring's features by its own defaults.
  const { seed: _seed, features: _features, tuning: _tuning, ...parameters } = settings;
  return {
    counts: [read, write].map((stats) => stats && [stats.ios, stats.bytes, stats.responseTime !== null]),
    syncs: sync !== null,
    jobs: jobs.length,
    parameters,
    diagnostics: listCodes(diagnostics, ignored),
  };
}

it.for(fc.sample(JOB, { seed: 14, numRuns: 60 }))('%j', async (job) => {
  const { workload, args } = bothForms(job);
  // Whether so short a run falls 10 ms behind is chance, and so is read-ahead. Rates have a test in timing/fio.
  const ignored = [
    'RATE_NOT_REACHED',
    ...(workload.direct || workload.engine === 'null' ? [] : ['READS_NOT_FROM_DEVICE']),
  ];
  const library = await run({ target: scratchDir(), workload });
  const { results } = await runFio({ args }, { cwd: scratchDir() });
  expect(results.map((result) => summarize(result, ignored))).toEqual([summarize(library, ignored)]);
});
