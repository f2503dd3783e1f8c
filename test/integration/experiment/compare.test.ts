import { readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { compare, format, run } from '../../../src/index.ts';
import { cli, onFaultfs } from '../../support/children.ts';
import { MiB, scratchDir, scratchFile } from '../../support/files.ts';
import { FAULTFS, need } from '../../support/needs.ts';
import { noise, scorecardWith, frequency, systemWith, testWith } from '../../support/synthetic.ts';

const around = (value) => [0.98, 0.99, 1, 1.01, 1.02].map((factor) => value * factor);
const disk = (iops, p99 = 1e6, parameters = {}) =>
  testWith('reads', parameters, { 'read.iops': around(iops), 'read.p99': around(p99) });
const card = (...tests) => scorecardWith(tests);

describe('by simulation, on a machine where one run against one raises false alarms 40% of the time', () => {
  /** IOPS vary by 4% from run to run, and p99 by 8%. */
  function measure({ normal }, repeats, speed = 1, tests = 1) {
    const runs = (value, spread) => Array.from({ length: repeats }, () => value * Math.exp(spread * normal()));
    const slowed = (i) => (i === 0 ? speed : 1);
    return scorecardWith(
      Array.from({ length: tests }, (_, i) =>
        testWith(
          `test ${i}`,
          {},
          { 'read.iops': runs(1e4 * slowed(i), 0.04), 'read.p99': runs(1e6 / slowed(i), 0.08) },
        ),
      ),
    );
  }
  const rateOf = (verdict, repeats, speed, tests) => {
    const random = noise(repeats + tests);
    return frequency(
      1000,
      () => compare(measure(random, repeats, 1, tests), measure(random, repeats, speed, tests)).verdict === verdict,
    );
  };

  test('that is so of a plain 5% threshold, and ours is always inconclusive there', () => {
    const random = noise(1);
    const isAlarm = ({ changePercent, higherIsBetter }) => (higherIsBetter ? -changePercent : changePercent) > 5;
    const plain = frequency(2000, () => compare(measure(random, 1), measure(random, 1)).changes.some(isAlarm));
    expect(plain).toBeGreaterThan(0.4);
    expect(plain).toBeLessThan(0.5);
    expect(rateOf('inconclusive', 1, 1, 1)).toBe(1);
  });

  test.each([1, 6])('five repeats of %i tests raise at most 5% of false alarms', (tests) => {
    expect(rateOf('pass', 5, 1, tests)).toBeGreaterThanOrEqual(0.95);
  });

  test.each([1, 6])('five repeats catch a 20% slowdown in one of %i tests 9 times in 10', (tests) => {
    expect(rateOf('fail', 5, 0.8, tests)).toBeGreaterThanOrEqual(0.9);
  });
});

test('a change is better, worse or not detectable, with its interval', () => {
  const { changes, verdict } = compare(card(disk(1000, 1e6)), card(disk(800, 0.5e6)));
  expect(verdict).toBe('fail');
  expect(changes).toMatchObject([
    { test: 'reads', metric: 'read.iops', verdict: 'worse', regression: true, changePercent: expect.closeTo(-20) },
    { metric: 'read.p99', verdict: 'better', regression: false, changePercent: expect.closeTo(-50) },
  ]);
  // Each side's mean is known to 0.707%, so the ratio to 1%; t is 2.752 for two comparisons at 8 degrees of freedom.
  expect(changes[0].lowPercent).toBeCloseTo(100 * (0.8 / Math.exp(0.02752) - 1), 2);
  expect(changes[0].highPercent).toBeCloseTo(100 * (0.8 * Math.exp(0.02752) - 1), 2);
  expect(compare(card(disk(1000)), card(disk(990))).changes[0].verdict).toBe('no detectable change');
});

test('what is worse by less than the threshold passes', () => {
  const [before, after] = [card(disk(1000)), card(disk(920))];
  expect(compare(before, after).verdict).toBe('fail');
  expect(compare(before, after, { thresholdPercent: 10 })).toMatchObject({
    verdict: 'pass',
    changes: [{ verdict: 'worse' }, {}],
  });
});

test('a change that clears the threshold by less than its own uncertainty is not a regression', () => {
  expect(compare(card(disk(1000)), card(disk(940))).changes[0]).toMatchObject({ verdict: 'worse', regression: false });
});

test('metrics can be chosen', () => {
  const [before, after] = [card(disk(1000, 1e6)), card(disk(1000, 2e6))];
  expect(compare(before, after).verdict).toBe('fail');
  expect(compare(before, after, { metrics: ['read.iops'] }).verdict).toBe('pass');
  expect(() => compare(before, after, { metrics: ['read.ipos'] })).toThrow("Did you mean 'read.iops'?");
});

test('tests are matched by id, and one that is missing, failed or cut short is never a pass', () => {
  const writes = (status?) => testWith('writes', {}, { 'write.iops': around(50) }, status);
  const both = card(disk(1000), writes());
  expect(compare(both, card(writes(), disk(1000))).verdict).toBe('pass');
  for (const other of [card(disk(1000)), card(disk(1000), writes('failed')), card(disk(1000), writes('stopped'))]) {
    expect(compare(both, other)).toMatchObject({ verdict: 'inconclusive', missing: [{ test: 'writes' }] });
    expect(compare(other, both).verdict).toBe('inconclusive');
  }
  expect(compare(both, card(disk(500))).verdict).toBe('fail');
  expect(compare(card(), card()).verdict).toBe('inconclusive');
});

test('a figure that one side lacks is never a pass', () => {
  const without = card(testWith('reads', {}, { 'read.iops': around(1000) }));
  expect(compare(card(disk(1000)), without, { metrics: ['read.iops', 'read.p99'] }).verdict).toBe('inconclusive');
});

test('runs too noisy to show a halving are not a pass', () => {
  const wild = card(testWith('reads', {}, { 'read.iops': [500, 1500] }));
  expect(compare(wild, wild)).toMatchObject({
    verdict: 'inconclusive',
    reason: expect.stringContaining('more repeats'),
  });
});

test('a pass says how large a slowdown the noise could have hidden', () => {
  const noisy = card(testWith('reads', {}, { 'read.iops': [800, 900, 1000, 1100, 1200] }));
  // The ratio is known to 10%, and t is 2.306: 1 - e^-0.2306.
  expect(compare(noisy, noisy)).toMatchObject({ verdict: 'pass', reason: expect.stringContaining('up to 21%') });
});

test('it warns where the settings or the machines differ', () => {
  const before = scorecardWith([disk(1000, 1e6, { engine: 'libaio' })], systemWith(null));
  const after = scorecardWith([disk(1000, 1e6, { engine: 'sync', warmup: '1s' })], systemWith(null, { kernel: '6.8' }));
  expect(compare(before, before).warnings).toEqual([]);
  expect(compare(before, after).warnings).toEqual([
    'The settings differ in engine (libaio, then sync).',
    'The settings differ in warmup (not set, then 1s).',
    'The machines differ in kernel (6.1, then 6.8).',
  ]);
});

test('two results have one sample a side', async () => {
  const once = () => run({ workload: { pattern: 'randread', engine: 'null', ios: 1000 } });
  const comparison = compare(await once(), await once());
  expect(comparison).toMatchObject({ verdict: 'inconclusive', missing: [], changes: [{ lowPercent: null }, {}] });
  expect(format(comparison)).toContain('sweep --repeat 5');
});

test('real sweeps show a disk that has become four times slower', async (context) => {
  need(context, FAULTFS);
  const body = ({ iodyno, env }) =>
    iodyno.sweep({ target: env.RIG_DIR, workload: { size: '1MiB', ios: 20 }, repeat: 8 });
  const quick = (await onFaultfs({ DELAY_US: 3000 }, body)).value;
  const slow = (await onFaultfs({ DELAY_US: 12_000 }, body)).value;
  expect(compare(quick, slow, { metrics: ['read.p50'] }).verdict).toBe('fail');
  expect(compare(slow, quick, { metrics: ['read.p50'] })).toMatchObject({
    verdict: 'pass',
    changes: [{ verdict: 'better' }],
  });
});

describe('the command', () => {
  const BASELINE = JSON.stringify(card(disk(1000)), null, 2);
  const against = (contents, ...flags) => cli(['compare', scratchFile(BASELINE), scratchFile(contents), ...flags]);

  test('exits with 0, 20 or 21', async () => {
    const slower = JSON.stringify(card(disk(800)));
    const failed = await against(slower);
    expect(failed.code).toBe(20);
    expect(failed.stdout).toMatch(
      /read\.iops +1,000 IOPS +800 IOPS +-20\.0% +-22\.2% to -17\.8% +5, 5 +worse: a regression/,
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

test.for([
  [around(1e4), [1000, 1200, 900, 1100, 9000]],
  [
    [10_000, 10_100],
    [5000, 5600],
  ],
  [around(1e4), [6000, 9900, 7000, 9500, 6500]],
])('a speed that looks far lower is never a pass, however steady p99 is (%#)', (samples) => {
  const [before, after] = samples.map((iops) =>
    card(testWith('reads', {}, { 'read.iops': iops, 'read.p99': around(1e6) })),
  );
  expect(compare(before, after).verdict).toBe('inconclusive');
});

test('a cache on one side and a disk on the other is never a pass', () => {
  const warning = { code: 'READS_NOT_FROM_DEVICE', severity: 'warning', message: 'cached', workload: 'reads' };
  const measured = (iops, diagnostics) =>
    card({ ...disk(iops), results: [{ kind: 'result', schemaVersion: 1, diagnostics }] });
  expect(compare(measured(1e4, []), measured(3e5, [warning]))).toMatchObject({
    verdict: 'inconclusive',
    reason: expect.stringContaining('only the candidate warned of READS_NOT_FROM_DEVICE'),
  });
});
