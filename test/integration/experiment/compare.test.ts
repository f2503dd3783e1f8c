import { readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { compare, format, run } from '../../../src/index.ts';
import { cli } from '../../support/children.ts';
import { MiB, scratchDir, scratchFile } from '../../support/files.ts';
import { scorecardWith, testWith } from '../../support/synthetic.ts';

const around = (value) => [0.98, 0.99, 1, 1.01, 1.02].map((factor) => value * factor);
const disk = (iops, p99 = 1e6, parameters = {}) =>
  testWith('reads', parameters, { 'read.iops': around(iops), 'read.p99': around(p99) });
const card = (...tests) => scorecardWith(tests);

test('two results have one sample per side', async () => {
  const once = () => run({ workload: { pattern: 'randread', engine: 'null', ios: 1000 } });
  const comparison = compare(await once(), await once());
  expect(comparison).toMatchObject({ verdict: 'inconclusive', missing: [], changes: [{ lowPercent: null }, {}] });
  expect(format(comparison)).toContain('sweep() and repeat: 5');
});

test('a list of repeats is one side, with a sample from each', async () => {
  const repeats = (iops, parameters = {}) =>
    around(iops).map((one) => card(testWith('reads', parameters, { 'read.iops': [one] })));
  const whole = (iops) => card(testWith('reads', {}, { 'read.iops': around(iops) }));
  const { verdict, changes } = compare(repeats(1000), repeats(800));
  expect([verdict, changes]).toEqual(['fail', compare(whole(1000), whole(800)).changes]);

  const [first, second] = repeats(1000);
  const failed = card({ ...second.tests[0], status: 'failed' });
  expect(compare([first, failed], repeats(1000)).missing).toMatchObject([{ reason: 'it failed in the baseline' }]);
  for (const other of [first, { ...second, label: 'other' }, repeats(900, { direct: false })[0]])
    expect(() => compare([first, other], first)).toThrow('Give repeats of one measurement');

  const once = () => run({ workload: { pattern: 'randread', engine: 'null', ios: 1000 } });
  expect(compare([await once(), await once()], [await once()]).changes[0].baseline.samples).toBe(2);
});

describe("repeats of fio's output", () => {
  const CACHED = [{ code: 'READS_NOT_FROM_DEVICE', severity: 'warning', message: 'Cached.', workload: '' }];
  const imported = (version, iops, { diagnostics, ...parameters } = {}) =>
    around(iops).map((one, i) => ({
      ...card({
        ...testWith('reads', { direct: true, ...parameters, bytes: i }, { 'read.iops': [one] }),
        results: [],
        diagnostics,
      }),
      system: null,
      source: { tool: 'fio', version },
    }));
  const ours = (iops, options?) => imported('3.41-iodyno', iops, options);

  test('never pass on a cache, on either side or both', () => {
    const cached = ours(1000, { diagnostics: CACHED });
    expect(compare(ours(1000), ours(1000)).verdict).toBe('pass');
    expect(compare(cached, cached).reason).toContain('No disk was measured');
    expect(compare(ours(1000), cached).reason).toContain('only the candidate warned');
  });

  test.for([
    ['inconclusive', { sync: 'O_DSYNC' }],
    ['inconclusive', { 'sync.call': 'fdatasync' }],
    // Unsynced writes were not meant to reach the disk.
    ['pass', {}],
  ])('give %s for buffered writes that reached no disk, with %j', ([verdict, sync]) => {
    const diagnostics = [{ ...CACHED[0], code: 'WRITES_NOT_DURABLE' }];
    const writes = ours(1000, { direct: false, ...sync, diagnostics });
    expect(compare(writes, writes).verdict).toBe(verdict);
  });

  test("are compared with fio's own, which has no warnings to match", () => {
    const buffered = { direct: false };
    expect(compare(imported('3.41', 1000, buffered), ours(500, { ...buffered, diagnostics: CACHED })).verdict).toBe(
      'fail',
    );
  });

  test('count a run that did no such I/O as 0', () => {
    const [first, ...others] = ours(1000);
    const stalled = { ...first, tests: [{ ...first.tests[0], metrics: [] }] };
    expect(compare(ours(1000), [stalled, ...others]).changes[0].candidate).toEqual({ value: 804, samples: 5 });
  });
});

describe('the command', () => {
  test('takes the runs of a fio job that are joined in one file for repeats', async () => {
    const job = 'fio --name=a --ioengine=null --size=4m --rw=randread --output-format=json'.split(' ');
    const runs = [await cli(job), await cli(job), await cli(job)];
    const file = scratchFile(runs.map(({ stdout }) => stdout).join(''));
    const { changes } = JSON.parse((await cli(['compare', file, file, '--json'])).stdout);
    expect(changes[0]).toMatchObject({ metric: 'read.iops', baseline: { samples: 3 }, changePercent: 0 });
  });

  const BASELINE = JSON.stringify(card(disk(1000)), null, 2);
  const against = (contents, ...flags) => cli(['compare', scratchFile(BASELINE), scratchFile(contents), ...flags]);

  test('exits with 0, 20 or 21', async () => {
    const slower = JSON.stringify(card(disk(800)));
    const failed = await against(slower);
    expect(failed.code).toBe(20);
    expect(failed.stdout).toMatch(
      /^reads \(5 runs each\)\n +read\.iops +1,000 IOPS +800 IOPS +-20\.0% +-22\.2% to -17\.8% +REGRESSION$/m,
    );
    expect((await against(slower, '--threshold', '25%')).code).toBe(0);
    const missing = await against(JSON.stringify(card()), '--json');
    expect([missing.code, JSON.parse(missing.stdout).verdict]).toEqual([21, 'inconclusive']);
  });

  test('saves JUnit XML under a name that ends in .xml', async () => {
    const saved = join(scratchDir(), 'gate.xml');
    await against(JSON.stringify(card(disk(800))), '--output', saved);
    expect(readFileSync(saved, 'utf8')).toMatch(/name="reads: read\.iops">\s+<failure /);
  });

  test.each([
    ['with a byte order mark and CRLF', `\ufeff${BASELINE.replaceAll('\n', '\r\n')}`],
    ['as UTF-16', Buffer.from(`\ufeff${BASELINE}`, 'utf16le')],
    ['in a Markdown fence', `\`\`\`json\n${BASELINE}\n\`\`\`\n`],
    ["under npm's banner", `\n> app@1.0.0 disk\n> iodyno sweep . --json\n\n${BASELINE}`],
  ])('reads a report saved %s', async (_, contents) => {
    expect((await against(contents)).code).toBe(0);
  });

  test.each([
    ['is empty', ''],
    ['is not JSON', 'read 100 MB/s'],
    ['is cut short', BASELINE.slice(0, 300)],
    ['more than one report', BASELINE + BASELINE],
    ["is fio's JSON with no jobs", '{ "fio version": "fio-3.33", "jobs": [] }'],
    ["has no 'kind'", '{ "name": "app" }'],
    ['did not happen', '{ "kind": "error", "code": "IO_ERROR" }'],
    ['Upgrade iodyno', BASELINE.replace('"schemaVersion": 1', '"schemaVersion": 2')],
    ['tests[0].metrics[0].samples[0] is null', BASELINE.replace('980', 'null')],
    ['damaged result: system is missing', '{ "kind": "result" }'],
  ])('refuses a file, saying: %s', async (words, contents) => {
    const { code, stderr } = await against(contents);
    expect([code, stderr]).toEqual([2, expect.stringContaining(words)]);
  });

  test('refuses a file over 256 MiB, and will not save over its input', async () => {
    const file = scratchFile('');
    truncateSync(file, 256 * MiB + 1);
    expect(await cli(['compare', file, file])).toMatchObject({ code: 2, stderr: expect.stringContaining('256 MiB') });
    writeFileSync(file, BASELINE);
    expect((await cli(['compare', file, file, '--output', file])).code).toBe(2);
    expect(readFileSync(file, 'utf8')).toBe(BASELINE);
  });
});
