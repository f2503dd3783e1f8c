// What the types promise is so at run time. The types themselves are tested in test/types.
import { describe, expect, it } from 'vitest';
import {
  check,
  compare,
  compareEngines,
  findWorkload,
  format,
  monitor,
  open,
  parseFio,
  parseReport,
  plan,
  planSuite,
  run,
  runFio,
  start,
  sweep,
} from '../../../src/index.ts';
import { WORKLOAD_KEYS } from '../../../src/workload/workload.ts';
import { scratchDir } from '../../support/files.ts';

const SMALL = { engine: 'null', size: '1MiB', blockSize: '4KiB', ios: 200, seed: 1 };
const rate = { iops: 100_000 };
const fsync = { call: 'fsync', every: '10ms' };

const listFigures = (result) =>
  ['read', 'write', 'trim', 'sync', 'commit']
    .flatMap((key) => [result[key] && key, result[key]?.responseTime && `${key}.responseTime`])
    .filter(Boolean);

it.for([
  [{ pattern: 'randrw' }, ['read', 'write']],
  [{ pattern: 'randrw', readPercent: 0 }, ['write']],
  [{ pattern: 'randrw', readPercent: 100, sync: fsync }, ['read']],
  [{ pattern: 'randrw', rate }, ['read.responseTime', 'write.responseTime']],
  [{ pattern: 'randrw', writes: { rate }, ios: undefined, duration: '50ms' }, ['read', 'write.responseTime']],
  [{ pattern: 'trim', rate }, ['trim.responseTime']],
  [{ pattern: 'write', sync: fsync }, ['write', 'sync', 'commit']],
  [{ pattern: 'write', sync: { call: 'fsync', every: 'end' } }, ['sync', 'commit']],
  [{ pattern: 'write', sync: 'O_DSYNC' }, ['write', 'commit']],
])('%j has %j, in a list too', async ([keys, figures]) => {
  const result = await run({
    workload: [Object.assign({ name: 'it' }, SMALL, keys), { ...SMALL, pattern: 'randrw' }],
  });
  for (const one of [result, result.workloads[0], findWorkload(result, 'it')])
    expect(listFigures(one)).toEqual(expect.arrayContaining(figures));
});

describe('findWorkload', () => {
  const workload = ['read', 'read', 'write'].map((pattern) => ({ ...SMALL, pattern }));

  it('finds a workload by its pattern and number, in a result or a plan', async () => {
    for (const found of [await run({ workload }), await plan({ workload })])
      expect(findWorkload(found, 'read 2')).toBe(found.workloads[1]);
  });

  it('says which names there are', async () => {
    const result = await run({ workload });
    expect(() => findWorkload(result, 'get')).toThrow(
      expect.objectContaining({
        code: 'INVALID_OPTION',
        message: expect.stringMatching(/'get'.*'read', 'read 2' or 'write'/),
      }),
    );
    expect(() => findWorkload({ workloads: [] }, 'get')).toThrow(/No workload/);
    for (const wrong of [undefined, result.workloads, { workloads: [null] }])
      expect(() => findWorkload(wrong, 'get')).toThrow(expect.objectContaining({ code: 'INVALID_OPTION' }));
  });
});

it("format writes 'json' that reads back as the report", async () => {
  const result = await run({ workload: { ...SMALL, pattern: 'read' } });
  const comparison = compare(result, result);
  expect(JSON.parse(format(result, 'json'))).toEqual(result);
  expect(JSON.parse(format([result], 'json'))).toEqual([result]);
  expect(JSON.parse(format([result, comparison], 'json'))).toEqual([result, comparison]);
  expect(parseReport(format(result, 'json'))[0].tests[0].results).toEqual([result]);
  expect(() => format({ kind: 'result' }, 'json')).toThrow(/report/);
  expect(() => format(result, 'json', { labels: ['a'] })).toThrow(/labels/);
});

describe('a key that is undefined is absent', () => {
  const unset = (keys) => Object.fromEntries(keys.map((key) => [key, undefined]));
  const controls = unset(['signal', 'interval', 'ioTimeout', 'onProgress']);
  const settingsOf = (result) => result.workloads.map(({ settings }) => settings);
  const settingsOfTests = ({ tests }) => tests.flatMap(({ results }) => results.flatMap(settingsOf));

  /** Each takes a function that adds keys to a workload, and gives the settings that were used. */
  const CALLS = {
    run: async (add) =>
      settingsOf(
        await run({ ...controls, via: undefined, prepare: undefined, workload: add({ ...SMALL, pattern: 'read' }) }),
      ),
    start: async (add) =>
      settingsOf(await start({ ...controls, workload: [add({ ...SMALL, pattern: 'read' })] }).result),
    sweep: async (add) =>
      settingsOfTests(await sweep({ ...controls, workload: add(SMALL), vary: add({}), maxP99: undefined, repeat: 1 })),
    'sweep of a list': async (add) =>
      settingsOfTests(
        await sweep({ workload: [add(SMALL), add(SMALL)], vary: { '0.jobs': [1], ...add({}) }, repeat: 1 }),
      ),
    compareEngines: async (add) =>
      settingsOfTests(
        await compareEngines({
          ...controls,
          workload: add({ size: '1MiB', ios: 10, seed: 1 }),
          engines: ['null'],
          queueDepths: [1],
          repeat: 1,
        }),
      ),
    check: async (add) =>
      settingsOf(
        (
          await check({
            signal: undefined,
            preset: undefined,
            workload: add({ ...SMALL, pattern: 'read', duration: '10s' }),
            limits: [{ metric: 'read.iops', min: 1, ...unset(['max', 'workload', 'eachHost']) }],
          })
        ).result,
      ),
    planSuite: async (add) => {
      const definition = {
        name: 'a',
        prepare: undefined,
        tests: [{ workload: add({ ...SMALL, pattern: 'read' }), runs: undefined }],
      };
      return (
        await planSuite(definition, {
          ...controls,
          ...unset(['scale', 'only', 'resume', 'loadfile']),
          target: scratchDir(),
        })
      ).tests;
    },
    async open(add) {
      const disk = await open({
        ...controls,
        target: { dir: scratchDir(), keep: undefined },
        size: '1MiB',
        files: undefined,
      });
      const result = await disk
        .run({ ...controls, workload: add({ pattern: 'randread', direct: false, ios: 10, seed: 1 }) })
        .finally(() => disk.close());
      return settingsOf(result);
    },
    async monitor(add) {
      const probe = monitor({
        ...unset(['signal', 'window', 'stallAfter']),
        target: scratchDir(),
        workload: add({ size: '1MiB', direct: false, seed: 1 }),
      });
      const planned = await new Promise((resolve, reject) => probe.once('plan', resolve).once('error', reject)).finally(
        () => probe.stop(),
      );
      return settingsOf(planned);
    },
  };

  it.for(Object.keys(CALLS))('in %s', async (name) => {
    const expected = await CALLS[name]((workload) => workload);
    expect(expected).not.toEqual([]);
    expect(await CALLS[name]((workload) => ({ ...unset(WORKLOAD_KEYS), ...workload }))).toEqual(expected);
  });

  it('in the options of fio jobs and reports', async () => {
    const job = '[a]\nioengine=null\nsize=64k\n';
    const options = unset(['signal', 'interval', 'onProgress', 'cwd', 'env', 'path', 'destroyData', 'allowExec']);
    const [result] = (await runFio(job, options)).results;
    expect(parseFio(job, unset(['path', 'env', 'sections']))).toEqual(parseFio(job));
    expect(format(result, undefined, unset(['labels', 'width']))).toBe(format(result));
    expect(compare(result, result, unset(['metrics', 'thresholdPercent']))).toEqual(compare(result, result));
  });
});
