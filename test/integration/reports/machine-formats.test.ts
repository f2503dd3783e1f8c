// Each format is read back by an independent parser.
import { check, compare, format, parseReport } from 'iodyno';
import { describe, expect, it } from 'vitest';
import { scorecardWith } from '../../support/synthetic.ts';
import { scratchDir } from '../../support/files.ts';
import { needs } from '../../support/needs.ts';
import { CMARK, csvRows, markdownAsHtml, PROMTOOL, promSeries, PYTHON, XMLLINT, xpath } from './parsers.ts';
import { application, blockTest, twoDrives } from '../../support/sample-scorecards.ts';
import { cluster, measured } from './samples.ts';

describe('CSV', () => {
  needs(PYTHON);

  it('has a row for each figure, unrounded, and one for a test that failed', () => {
    const rows = csvRows(format(twoDrives(), 'csv'));
    expect(rows[0]).toEqual({
      system: 'fast',
      test: 'randread-4096-q32-j1',
      title: 'randread at 32',
      metric: 'read.iops',
      value: '40000',
      unit: 'IOPS',
      standard_error: String(40_000 / Math.sqrt(300)),
      runs: '3',
      aggregate: 'mean',
      higher_is_better: 'true',
      pattern: 'randread',
      block_size: '4096',
      queue_depth: '32',
      jobs: '1',
      engine: '',
      scale: '1',
      host: '',
      status: 'complete',
      error: '',
      diagnostics: '',
      notes: '',
    });
    expect(rows).toHaveLength(10);
    expect(rows.at(-1)).toMatchObject({ system: 'slow', value: '', status: 'failed', error: 'The disk is full.' });
  });

  it("has an application's operations and notes, and each host", async () => {
    const result = await cluster();
    const rows = csvRows(format([application('mine', 'on'), result], 'csv'));
    const rowOf = (metric, host = '') => rows.find((row) => row.metric === metric && row.host === host);
    expect(rowOf('bandwidth').notes).toBe('This is a re-implementation. Ran with version 4.0, fsync on.');
    expect(rowOf('operations.flush.p99')).toMatchObject({ value: '240', unit: 'ns' });
    expect(Number(rowOf('read.iops').value)).toBe(result.read.iops);
    expect(rowOf('read.iops', 'a')).toMatchObject({ value: String(result.hosts[0].read.iops), notes: '' });
    expect(rowOf('read.iops', 'c').notes).toMatch(/^Straggler: /);
    expect(rowOf('', 'd')).toMatchObject({ status: 'failed', error: 'Connection lost.' });
  });

  it('of a comparison has a row for each change', () => {
    const [row] = csvRows(format(compare(...twoDrives()), 'csv'));
    expect(row).toMatchObject({ metric: 'read.iops', baseline: '40000', candidate: '10000', regression: 'true' });
  });
});

describe('Prometheus text', () => {
  needs(PROMTOOL);

  it('is in base units, with no series for a figure that is missing', () => {
    const series = promSeries(format(twoDrives(), 'prometheus'));
    const reads = 'system="fast",test="randread-4096-q32-j1"';
    expect(series.get(`iodyno_iops{${reads},op="read"}`)).toBe(40_000);
    expect(series.get(`iodyno_bandwidth_bytes_per_second{${reads},op="read"}`)).toBeCloseTo(40_000 * 4096, 3);
    expect(series.get(`iodyno_latency_seconds{${reads},op="read",statistic="p99"}`)).toBe(0.000_25);
    expect(series.get(`iodyno_standard_error_ratio{${reads},metric="read.iops"}`)).toBeCloseTo(1 / Math.sqrt(300), 9);
    expect([...series].filter(([name]) => name.includes('system="slow",test="write'))).toEqual([
      [expect.stringMatching(/^iodyno_test_complete\{.*status="failed"/), 0],
    ]);
  });

  it('has applications, hosts and verdicts, and no series twice', async () => {
    const result = await measured();
    const limits = [{ metric: 'read.iops', min: 1e12 }];
    const workload = { pattern: 'read', size: '1MiB', direct: false };
    const verdict = await check({ target: scratchDir(), workload, limits, budget: '1s' });
    const reports = [application('mine', 'on'), await cluster(), result, result, verdict];
    const series = promSeries(format(reports, 'prometheus'));
    const valuesOf = (pattern) => [...series].filter(([name]) => pattern.test(name)).map(([, value]) => value);
    expect(valuesOf(/^iodyno_score.*metric="bandwidth",unit="MB\/s"/)).toEqual([301]);
    expect(valuesOf(/^iodyno_operation_latency_seconds.*op="flush",statistic="p99"/)).toEqual([240e-9]);
    expect(valuesOf(/^iodyno_test_fact_info.*name="fsync",value="on"/)).toEqual([1]);
    expect(valuesOf(/^iodyno_host_straggler/)).toEqual([0, 0, 1, 0]);
    expect(valuesOf(/^iodyno_host_failed/)).toEqual([0, 0, 0, 1]);
    expect(valuesOf(/^iodyno_response_time_seconds.*op="read",statistic="p99"/)).toHaveLength(3);
    expect(valuesOf(/^iodyno_check_passed/)).toEqual([0]);
  });
});

describe('PTS XML', () => {
  needs(XMLLINT);

  it('has a Result for each chart, with the runs, the direction and the failure', () => {
    const xml = format(twoDrives(), 'pts-xml');
    const at = (path) => xpath(xml, `string(/PhoronixTestSuite/${path})`);
    const fields = [
      'Scale',
      'Proportion',
      'Data/Entry[2]/Identifier',
      'Data/Entry[2]/Value',
      'Data/Entry[2]/RawString',
    ];
    expect(fields.map((field) => at(`Result[1]/${field}`))).toEqual([
      'IOPS',
      'HIB',
      'slow',
      '10000',
      '9000:10000:11000',
    ]);
    expect(fields.map((field) => at(`Result[3]/${field}`))).toEqual(['us', 'LIB', 'slow', '1000', '1000']);
    expect(at('Result[4]/Data/Entry[2]/Value')).toBe('');
    expect(JSON.parse(at('Result[4]/Data/Entry[2]/JSON')).error).toBe('The disk is full.');
    expect(at('System[2]/Hardware')).toMatch(/^Disk: Tortoise, Processor: some CPU/);
    expect(at('Generated/TestClient')).toMatch(/^iodyno /);
  });
});

describe('Markdown', () => {
  needs(CMARK);

  it("is tables to GitHub's parser, with differences and the best figures marked", async () => {
    const html = markdownAsHtml(format([...twoDrives(), application('mine', 'on'), await cluster()], 'markdown'));
    const rows = html
      .match(/<tr>.*?<\/tr>/gs)
      .map((row) => row.replace(/\n|<\/?tr>|<\/t[dh]>/g, '').replace(/<t[dh].*?>/g, '|'));
    expect(rows).toEqual(
      expect.arrayContaining([
        expect.stringMatching(/^\|<strong>Disk<\/strong> ≠\|Hare\|Tortoise\|/),
        '|read IOPS|<strong>40,000</strong>|10,000',
        `|slow|10,000|${'█'.repeat(5)}|SE +/- 577, N = 3`,
        '|flush|1,000|132 ns|120 ns|240 ns|240 ns|240 ns',
        expect.stringMatching(/^\|c\|read\|.*\|slow$/),
      ]),
    );
    expect(html).not.toContain('|');
  });
});

describe("CrystalDiskMark's layout", () => {
  const speed = (op, megabytes, iops, meanNs) => ({
    [`${op}.bandwidth`]: megabytes,
    [`${op}.iops`]: iops,
    [`${op}.mean`]: meanNs,
  });
  const tests = [
    blockTest('read', 2 ** 20, 8, speed('read', 2293.007, 2186.8, 3_611_160)),
    blockTest('randwrite', 4096, 32, speed('write', 220.477, 53_827.4, 18_460)),
    blockTest(
      'randrw',
      4096,
      1,
      { ...speed('read', 28.672, 7000, 100_000), ...speed('write', 12.288, 3000, 50_000) },
      { readPercent: 70 },
    ),
  ];
  const suite = (name, own = tests) => ({ ...scorecardWith(own), suite: { name, version: 1, scale: 1 } });

  it('of version 8 has its columns, totals a mix, and names iodyno', () => {
    const text = format(suite('cdm'), 'cdm');
    expect(text).toMatch(/^-{78}\niodyno \d/);
    expect(text).toContain(`[Read]
  SEQ    1MiB (Q=  8, T= 1):  2293.007 MB/s [   2186.8 IOPS] <  3611.16 us>

[Write]
  RND    4KiB (Q= 32, T= 1):   220.477 MB/s [  53827.4 IOPS] <    18.46 us>

[Mix] Read 70%/Write 30%
  RND    4KiB (Q=  1, T= 1):    40.960 MB/s [  10000.0 IOPS] <    85.00 us>

Profile: Default
   Test: 1 GiB (x1)
   Time: Measure 5 sec
   Date: 2020/01/01 00:00:00
`);
    expect(text).not.toContain('Note:');
    const rowsOf = (report) => report.split('\n').filter((line) => line.includes('(Q='));
    expect(rowsOf(format(parseReport(text), 'cdm'))).toEqual(rowsOf(text));
  });

  it('of version 3 has its own columns', () => {
    expect(format(suite('cdm3', tests.slice(0, 2)), 'cdm')).toContain(`
           Sequential Read :  2293.007 MB/s
  Random Write 4KB (QD=32) :   220.477 MB/s [ 53827.4 IOPS]

  Test : 1024 MB (x1)
`);
  });

  it('says what failed, what it has no row for, and that the method differs', () => {
    const slow = twoDrives()[1];
    const text = format({ ...slow, tests: [...slow.tests, ...application('', 'on').tests] }, 'cdm');
    expect(text).toContain('  SEQ    1MiB (Q=  8, T= 1):     0.000 MB/s [      0.0 IOPS] <     0.00 us>');
    expect(text).toContain("Note: These tests did not follow CrystalDiskMark's method.");
    expect(text).toContain('Note: This layout has no row for Dbench, 6 clients (301 MB/s).');
    expect(text).toContain('Note: write at 8: failed: The disk is full.');
  });

  it('prints a shared reason once', () => {
    const slow = twoDrives()[1];
    const failed = slow.tests.find(({ error }) => error);
    const twins = ['a', 'b'].map((title) => ({ ...failed, id: title, title }));
    expect(format({ ...slow, tests: twins }, 'cdm').match(/.*disk is full.*/g)).toEqual([
      expect.stringContaining('a; b: failed:'),
    ]);
  });
});
