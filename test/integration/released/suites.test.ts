// A stored scorecard is resumed by its suite's digest, and compared by its tests' ids.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { listSuites, planSuite, suite } from '../../../dist/index.js';
import { APPS } from '../../../src/suites/catalogue.ts';
import { readDefinition } from '../../../src/suites/definition.ts';
import { readOptions } from '../../../src/suites/options.ts';
import { computeDigest } from '../../../src/suites/digest.ts';
import { PROJECT, scratchDir } from '../../support/files.ts';
import { DISK, need } from '../../support/needs.ts';
import { expectAsReleased } from '../../support/released.ts';

const RELEASED_SUITES = `quick cdm cdm-nvme cdm-peak cdm-peak-nvme cdm-real-world cdm-mix cdm3 pts-fio pts-fio-2017 wal
  steady fs-mark dbench iozone compilebench sqlite pgbench pgbench-2017 mariadb-slap pts-2017 pts-2024`.split(/\s+/);

const stored = (name) => JSON.parse(readFileSync(join(PROJECT, 'test/fixtures/formats/v1', name), 'utf8'));

const EVERY_KEY = {
  name: 'every-key',
  version: 3,
  runs: 'phoronix-2017',
  unscoredRuns: 1,
  aggregate: 'best',
  idleBeforeTest: '1s',
  idleBeforeRun: '2s',
  prepare: [{ pattern: 'write', bytes: '200%', data: 'zeros' }],
  tests: [
    {
      title: 'all',
      workload: [
        {
          name: 'mix',
          pattern: 'randrw',
          blockSize: [
            { size: '4k', weight: 3 },
            { size: '64k', weight: 1 },
          ],
          queueDepth: 8,
          jobs: 2,
          engine: 'io_uring',
          direct: false,
          size: '50%',
          offset: '1m',
          duration: '3s',
          bytes: '1g',
          ios: 100,
          warmup: '1s',
          layout: 'allocated',
          sharing: 'overlap',
          readPercent: 70,
          rate: { iops: 100, bandwidth: '10MB/s', arrival: 'poisson' },
          thinkTime: { duration: '1ms', every: 4 },
          sync: { call: 'fdatasync', every: 8 },
          distribution: { pareto: 0.2 },
          data: { compressPercent: 50, dedupePercent: 10 },
          seed: 7,
          cpus: [0],
          tuning: { submitBatch: 4, fixedBuffers: true, sqPoll: true, ioPoll: false, forceAsync: 2 },
        },
        { pattern: 'write', background: true, verify: true, sync: 'O_DSYNC', thinkTime: '2ms' },
      ],
    },
    { workload: { pattern: 'read', duration: '1s' }, wholeSweeps: true, runs: 2 },
    { app: 'sqlite', parameters: { copies: 2 }, runs: 'phoronix' },
    { include: 'cdm', only: ['randread'] },
  ],
};

const DEFINITIONS = {
  ...Object.fromEntries(RELEASED_SUITES.map((name) => [name, name])),
  'suite.json': stored('suite.json'),
  'suite-steady.json': stored('suite-steady.json'),
  'every key': EVERY_KEY,
  'fresh file': { name: 'fresh', freshFile: true, tests: [{ workload: { pattern: 'randwrite', layout: 'none' } }] },
};

const OVERRIDES = [{}, { engine: 'libaio', direct: false, size: '64m', duration: '2s', runs: 3 }, { size: '10%' }];

test.for(Object.keys(DEFINITIONS))('the digests of %s are the released ones', (name) => {
  const definition = readDefinition(DEFINITIONS[name], APPS);
  const digests = OVERRIDES.flatMap((overrides) =>
    [null, 'ssh: a, b'].map((hosts) =>
      computeDigest(definition, readOptions({ target: '/', ...overrides }, APPS), hosts),
    ),
  );
  expectAsReleased('digests', name, digests);
});

test.for(RELEASED_SUITES)('the test ids of %s are the released ones', async (name, context) => {
  need(context, DISK);
  const { definition } = (await listSuites()).find((listing) => listing.name === name);
  const { tests } = await planSuite(definition, { target: scratchDir(), scale: 0.01 });
  expectAsReleased(
    'test-ids',
    name,
    tests.map(({ id }) => id),
  );
});

test('a scorecard that the release stopped part-way is resumed', async (context) => {
  need(context, DISK);
  const reads = { pattern: 'randread', engine: 'sync', size: '1MiB', ios: 10 };
  const writes = { ...reads, pattern: 'write', blockSize: '8k', sync: { call: 'fdatasync', every: 'end' } };
  const definition = { name: 'night', version: 2, runs: 2, tests: [{ workload: reads }, { workload: writes }] };
  const released = JSON.parse(readFileSync(join(PROJECT, 'test/fixtures/released/stopped-scorecard.json'), 'utf8'));
  // A scorecard is resumed only on the machine, storage and path where it was started.
  const target = scratchDir();
  const { hostname, filesystem, device } = (await suite(definition, { target, only: 'randread' })).system;
  const system = { ...released.system, hostname, filesystem, device };

  const resume = { ...released, system, suite: { ...released.suite, target } };
  const resumed = await suite(definition, { target, resume });
  expect(released.status).toBe('stopped');
  expect(resumed).toMatchObject({ status: 'complete', label: 'released', startedAt: released.startedAt });
  expect(resumed.suite).toEqual(resume.suite);
  expect(resumed.tests).toEqual([
    released.tests[0],
    expect.objectContaining({ id: 'write-8192-q1-j1', status: 'complete' }),
  ]);
});
