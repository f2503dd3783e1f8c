// Each option is given as a flag, in a config file, in a suite file and to a sweep, and must reach the run's settings.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { COMMANDS } from '../../../src/cli/commands.ts';
import { check, compare, compareEngines, run, suite, sweep } from '../../../src/index.ts';
import { librarySpelling, setSpelling } from '../../../src/model/remedy.ts';
import { withValueAt } from '../../../src/util/nested.ts';
import { KiB, MiB, scratchDir } from '../../support/files.ts';
import { rejection } from '../../support/results.ts';

// Each command listens for signals until its process ends.
process.setMaxListeners(0);

const target = scratchDir({ onTestFinished: afterAll });
const BASE = { pattern: 'randrw', blockSize: '4k', size: '256k', ios: 8 };
const WRITE = { ...BASE, pattern: 'write' };

function writeJson(name, value) {
  writeFileSync(join(target, name), JSON.stringify(value));
  return join(target, name);
}

/** A fio I/O log of this many reads. */
function writeTrace(name, reads) {
  const lines = Array.from({ length: reads }, (_, i) => `${i + 1} data read ${i * 4096} 4096\n`);
  writeFileSync(join(target, name), `fio version 3 iolog\n0 data add\n0 data open\n${lines.join('')}`);
  return join(target, name);
}
const [SHORT, LONG] = [writeTrace('short.log', 2), writeTrace('long.log', 5)];

/** Runs a command in this process, which saves starting one for each of the many cases. */
async function command(name, ...args) {
  let stdout = '';
  const write = vi.spyOn(process.stdout, 'write').mockImplementation((text) => Boolean((stdout += String(text))));
  try {
    expect(await (await COMMANDS[name].load()).main([...args, '--json'])).toBe(0);
    return JSON.parse(stdout);
  } finally {
    write.mockRestore();
    setSpelling(librarySpelling);
  }
}

const settingsOf = ({ results }) => results[0].workloads[0].settings;

/** Each of the two `values` is [in the library, on the command line, in the settings, in a sweep's title]. */
// prettier-ignore
const CASES = [
  { key: 'files', flag: 'files', values: [[2, '2', { files: 2 }, 'files 2'], [4, '4', { files: 4 }, 'files 4']] },
  { key: 'fileDistribution', flag: 'file-distribution', base: { ...BASE, files: 4 }, values: [
    ['sequential', 'sequential', { fileDistribution: 'sequential' }, 'fileDistribution sequential'],
    [{ zipf: 1.1 }, 'zipf:1.1', { fileDistribution: { zipf: 1.1 } }, 'zipf 1.1 over the files']] },
  { key: 'fileDistribution.zipf', base: { ...BASE, files: 4 }, values: [
    [0.8, '0.8', { fileDistribution: { zipf: 0.8 } }, 'fileDistribution.zipf 0.8'],
    [1.2, '1.2', { fileDistribution: { zipf: 1.2 } }, 'fileDistribution.zipf 1.2']] },
  { key: 'startAfter', flag: 'start-after', values: [
    ['5ms', '0.005', { startAfterNs: 5e6 }, 'startAfter 5.00 ms'],
    ['0s', '0', { startAfterNs: 0 }, 'startAfter 0 s']] },
  { key: 'burst', flag: 'burst', values: [
    [{ on: '2s', off: '8s' }, '2s/8s', { burst: { onNs: 2e9, offNs: 8e9 } }, 'bursts of 2.00 s, 8.00 s apart'],
    [{ on: '1s', off: '8s' }, '1/8', { burst: { onNs: 1e9, offNs: 8e9 } }, 'bursts of 1.00 s, 8.00 s apart']] },
  { key: 'burst.off', base: { ...BASE, burst: { on: '2s', off: '1s' } }, values: [
    ['3s', '3', { burst: { onNs: 2e9, offNs: 3e9 } }, 'burst.off 3.00 s'],
    ['20ms', '20ms', { burst: { onNs: 2e9, offNs: 20e6 } }, 'burst.off 20.0 ms']] },
  { key: 'append', flag: 'append', base: WRITE, values: [
    [true, '1', { append: true, layout: 'none' }, 'append true'],
    [false, '0', { layout: 'written' }, 'append false']] },
  { key: 'reads.blockSize', flag: 'read-block-size', values: [
    ['8k', '8k', { reads: { blockSize: 8 * KiB } }, 'reads.blockSize 8 KiB'],
    ['16k', '16k', { reads: { blockSize: 16 * KiB } }, 'reads.blockSize 16 KiB']] },
  { key: 'reads.rate.iops', flag: 'read-rate-iops', base: { ...BASE, reads: { blockSize: '8k', rate: { bandwidth: 1e9 } } }, values: [
    [5000, '5000', { reads: { blockSize: 8 * KiB, rate: { iops: 5000, bandwidth: 1e9 } } }, 'reads.rate.iops 5000'],
    [9000, '9000', { reads: { rate: { iops: 9000 } } }, 'reads.rate.iops 9000']] },
  { key: 'writes.rate.bandwidth', flag: 'write-rate-bandwidth', values: [
    ['50MB/s', '50MB/s', { writes: { rate: { bandwidth: 50e6 } } }, 'writes.rate.bandwidth 50.0 MB/s'],
    ['1GB/s', '1GB/s', { writes: { rate: { bandwidth: 1e9 } } }, 'writes.rate.bandwidth 1,000 MB/s']] },
  { key: 'writes', flag: 'writes', values: [
    [{ blockSize: '8k' }, '{"blockSize":"8k"}', { writes: { blockSize: 8 * KiB } }, 'writes of 8 KiB'],
    [{ rate: { iops: 9000 } }, '{"rate":{"iops":9000}}', { writes: { rate: { iops: 9000 } } }, 'writes at most 9,000 IOPS']] },
  { key: 'sync', flag: 'fdatasync', base: WRITE, values: [
    [{ call: 'fdatasync', every: '10ms' }, '10ms', { sync: { everyNs: 10e6 } }, 'fdatasync every 10.0 ms'],
    [{ call: 'fdatasync', every: '2ms' }, '2ms', { sync: { everyNs: 2e6 } }, 'fdatasync every 2.00 ms']] },
  { key: 'sync.every', base: { ...WRITE, sync: { call: 'fsync', every: 1 } }, values: [
    ['10ms', '10ms', { sync: { call: 'fsync', everyNs: 10e6 } }, 'sync.every 10.0 ms'],
    ['end', 'end', { sync: { call: 'fsync', every: 'end' } }, 'sync.every end']] },
  { key: 'trace', flag: 'trace', base: { size: '256k' }, values: [
    [{ file: SHORT }, SHORT, { pattern: 'replay', trace: { totals: { reads: 2 } } }, `trace ${SHORT}`],
    [{ file: LONG }, LONG, { pattern: 'replay', trace: { totals: { reads: 5 } } }, `trace ${LONG}`]] },
  { key: 'speed', flag: 'speed', base: { trace: { file: SHORT } }, values: [
    [2, '2', { speed: 2 }, 'speed 2'],
    ['max', 'max', { speed: 'max' }, 'speed max']] },
  { key: 'duration', flag: 'duration', values: [
    ['forever', 'forever', { durationNs: null }, 'duration forever'],
    ['9s', '9', { durationNs: 9e9 }, 'for 9.00 s']] },
];

describe.each(CASES)('$key', ({ key, flag, base = BASE, values }) => {
  const workloads = values.map(([value]) => withValueAt(base, key, value));
  const texts = values.map(([, text]) => text as string);
  const [settings, titles] = [2, 3].map((column) => values.map((value) => value[column]));

  if (flag)
    test('is a flag', async () => {
      const result = await command('run', target, '--config', writeJson('base.json', base), `--${flag}=${texts[0]}`);
      expect(result.workloads[0].settings).toMatchObject(settings[0]);
    });

  test('is a key of a config file', async () => {
    const result = await command('run', target, '--config', writeJson('config.json', workloads[0]));
    expect(result.workloads[0].settings).toMatchObject(settings[0]);
  });

  test('is a key of a suite file, and a part of its ids, its digest and a comparison', async () => {
    const tests = workloads.map((workload) => ({ workload }));
    const both = await command('suite', writeJson('suite.json', tests), target);
    expect(both.tests.map(settingsOf)).toMatchObject(settings);
    expect(both.tests[1].id).not.toMatch(/-2$|Ns=/);
    const changed = await suite({ name: 'suite', tests: [tests[1], tests[1]] }, { target });
    expect(changed.suite.digest).not.toBe(both.suite.digest);
    const [baseline, candidate] = both.tests.map((row) => ({ ...both, tests: [{ ...row, id: 'same' }] }));
    expect(compare(baseline, candidate).warnings.join()).toContain(`differ in ${key}`);
  });

  test('can be swept', async () => {
    const vary = { [key]: values.map(([value]) => value) };
    const { tests } = await sweep({ target, workload: base, vary, repeat: 1 });
    expect(tests.map(settingsOf)).toMatchObject(settings);
    expect(tests.map(({ title }) => title)).toEqual(titles);
    expect(tests.flatMap(({ results }) => results[0].diagnostics.map(({ code }) => code))).not.toContain(
      'OPTION_UNUSED',
    );
    const args = [
      '--config',
      writeJson('base.json', base),
      '--repeat',
      '1',
      '--vary',
      `${flag ?? key}=${texts.join()}`,
    ];
    expect((await command('sweep', target, ...args)).tests.map(({ id }) => id)).toEqual(tests.map(({ id }) => id));
  });
});

test.each([
  ['fileDistribution', ['uniform', 'sequential']],
  ['burst.on', ['1s', '2s'], { burst: { on: '1s', off: '0s' } }],
])('a sweep warns that %s has no effect', async (key, values, more?) => {
  const { tests } = await sweep({ target, workload: { ...BASE, ...more }, vary: { [key]: values }, repeat: 1 });
  expect(tests[0].results[0].diagnostics[0]).toMatchObject({ code: 'OPTION_UNUSED', severity: 'warning' });
});

test('traces in memory are swept by their position', async () => {
  const trace = [1, 3].map((length) => Array.from({ length }, () => ({ op: 'read', offset: 0, length: 4096 })));
  const { tests } = await sweep({ target, vary: { trace }, repeat: 2 });
  expect(tests.map(({ title, results }) => [title, results.map(({ read }) => read.ios)])).toEqual([
    ['trace 1', [1, 1]],
    ['trace 2', [3, 3]],
  ]);
});

test('a report never replaces a trace that a suite or a sweep reads', async () => {
  const file = writeTrace('kept.txt', 1);
  const before = readFileSync(file, 'utf8');
  const suiteFile = writeJson('replay.json', [{ workload: [{ trace: { file } }] }]);
  for (const [name, ...args] of [
    ['suite', suiteFile, target],
    ['sweep', target, '--vary', `trace=${file}`],
  ])
    await expect(command(name, ...args, '--output', file)).rejects.toThrow(/a trace/);
  expect(readFileSync(file, 'utf8')).toBe(before);
});

const ENDLESS = { pattern: 'read', size: '1m', duration: 'forever' };

test.each([
  ['a sweep', () => sweep({ target, workload: BASE, vary: { ios: [1] }, prepare: ENDLESS })],
  ['one point of a sweep', () => sweep({ target, workload: ENDLESS, vary: { duration: ['1s', 'forever'] } })],
  ['an engine comparison', () => compareEngines({ target, workload: ENDLESS })],
  ['a check', () => check({ target, workload: ENDLESS, limits: [{ metric: 'read.iops', min: 1 }] })],
  ['a suite', () => suite({ name: 'a', tests: [{ workload: [BASE, ENDLESS] }] }, { target, scale: 0.5 })],
  ["a suite's preparation", () => suite({ name: 'a', prepare: ENDLESS, tests: [{ workload: BASE }] }, { target })],
  ["a run's preparation", () => run({ target, workload: BASE, prepare: ENDLESS })],
])('%s that would never end is refused', async (_, call) => {
  const { code, message } = await rejection(call());
  expect([code, message]).toEqual([
    'INVALID_OPTION',
    expect.stringMatching(/'forever', so .* never end\. Give a time/),
  ]);
});

test('a suite takes forever in the background, or with a duration that overrides it', async () => {
  const workload = [ENDLESS, { ...ENDLESS, background: true }];
  const { status } = await suite({ name: 'a', tests: [{ workload }] }, { target, duration: '10ms' });
  expect(status).toBe('complete');
});

test('scale shrinks a delayed start and bursts, and leaves room in every file', async () => {
  const workload = {
    pattern: 'randrw',
    size: '1g',
    files: 20,
    writes: { blockSize: '128k' },
    duration: '20s',
    startAfter: '5s',
    burst: { on: '2s', off: '8s' },
  };
  const { tests } = await suite({ name: 'a', tests: [{ workload }] }, { target, scale: 0.001 });
  const expected = { size: 3 * MiB, files: 20, startAfterNs: 5e6, burst: { onNs: 2e6, offNs: 8e6 } };
  expect(settingsOf(tests[0])).toMatchObject(expected);
});

test("a suite's estimate counts a delayed start", async () => {
  const tests = [{ workload: { pattern: 'read', size: '1m', duration: '3s', startAfter: '4s' }, runs: 2 }];
  expect((await command('suite', writeJson('late.json', tests), target, '--dry-run')).durationNs).toBe(14e9);
});

describe('a check', () => {
  const limits = [{ metric: 'read.iops', min: 1 }];

  test('does not decide before a late workload has run', async () => {
    const late = { name: 'late', pattern: 'read', engine: 'null', startAfter: '1200ms', background: true };
    const workload = [{ pattern: 'read', engine: 'null', rate: { iops: 1000 }, duration: '1500ms' }, late];
    const { result } = await check({ workload, limits, budget: '10s' });
    expect(result.workloads[1].read.ios).toBeGreaterThan(0);
  });

  test.each([
    [{ startAfter: '5s' }, 'The delayed start would'],
    [{ burst: { on: '1s', off: '9s' } }, 'One cycle of the bursts would'],
  ])('is refused if its budget has no room for %j', async (more, words) => {
    const { message } = await rejection(check({ target, workload: { ...BASE, ...more }, limits, budget: '5s' }));
    expect(message).toContain(words);
  });

  test('takes a limit on response time only for a direction that has a rate', async () => {
    const workload = { ...BASE, reads: { rate: { iops: 9000 } }, ios: 200 };
    const limit = (op) => check({ target, workload, limits: [{ metric: `${op}.response.p50`, max: '1h' }] });
    expect((await limit('read')).limits[0].value).toBeGreaterThan(0);
    expect((await rejection(limit('write'))).message).toContain('need a rate');
  });
});
