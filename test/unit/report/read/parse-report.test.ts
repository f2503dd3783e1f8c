import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { expectRefusal, fixture, parseReport } from '../../../support/imported-reports.ts';

const FIO = JSON.stringify(
  { 'fio version': 'fio-3.30', jobs: [{ jobname: 'é', read: { io_bytes: 4, bw: 2, iops: 0.5 } }] },
  null,
  2,
);
const TEXTS = {
  ...Object.fromEntries(
    ['cdm-3.txt', 'cdm-9.txt', 'kdiskmark.txt', 'pts-charts.txt', 'pts-composite.xml'].map((n) => [n, fixture(n)]),
  ),
  'fio.json': FIO,
};
const NAMES = Object.keys(TEXTS);
const utf16 = (text) => Buffer.from(text, 'utf16le');

test.for(NAMES)('%s reads the same however it is saved', (name) => {
  const text = TEXTS[name];
  const saved = [
    Buffer.from(`\ufeff${text}`),
    Buffer.from(text),
    utf16(`\ufeff${text.replaceAll('\n', '\r\n')}`),
    utf16(`\ufeff${text}`).swap16(),
  ];
  for (const bytes of saved) expect(parseReport(bytes)).toEqual(parseReport(text));
});

test.for([
  ['nothing', ' \n', /is empty/],
  ['a screenshot', Buffer.from('89504e470d0a1a0a0000000d', 'hex'), /a picture/],
  ['an archive', gzipSync(FIO), /compressed/],
  ['a program', Buffer.from('7f454c4602010100000000', 'hex'), /binary data/],
  ['UTF-16 read as UTF-8', utf16(`\ufeff${FIO}`).toString(), /UTF-16.*bytes/],
  ['UTF-16 with no byte order mark', utf16(FIO), /NUL on line 1.*Save it as UTF-8/],
  ['a job file', '[global]\nrw=read\n', /fio job file/],
  ["fio's complaint", 'fio: engine nope not loadable\n', /fio's messages/],
  ['a web page', '<!DOCTYPE html>\n<html></html>', /web page/],
  ['other XML', '<?xml version="1.0"?>\n<testsuites/>', /no <PhoronixTestSuite>/],
  ['other JSON', '{ "name": "app" }', /no 'kind'/],
  ['a later version', '{ "kind": "scorecard", "schemaVersion": 2 }', /Upgrade iodyno/],
  ['half of some JSON', FIO.slice(0, 60), /cut short/],
  ['prose', 'It does 500 MB/s.', /nor any other report.*CrystalDiskMark/],
])('%s is refused by name', ([, report, cause]) => expectRefusal(report, cause));

const latin1 = (text) => Buffer.from(text, 'latin1');
const listMetrics = (report) => parseReport(report).map(({ tests }) => tests.map(({ metrics }) => metrics));

test.for(NAMES)('%s in Windows-1252 gives the same figures', (name) => {
  const text = `${TEXTS[name]}\n\n\nGröße\n`.replace(/Windows|Debian|Slow/g, '$& é').replace('(C)', '©');
  expect(listMetrics(latin1(text))).toEqual(listMetrics(TEXTS[name]));
});

test('an undecoded byte in a label is shown as U+FFFD', () => {
  expect(parseReport(latin1(TEXTS['cdm-9.txt']))[0].label).toBe('Drive \ufffd');
});

test.for([
  ['cdm-9.txt', '665.10 us', '665.10 µs', 8],
  ['cdm-9.txt', '  SEQ ', '\u00a0SEQ ', 8],
  ['cdm-9.txt', 'Measure 5', 'Measure\u00a05', 23],
  ['pts-charts.txt', 'Read - Engine', 'Read \u0096 Engine', 19],
  ['pts-charts.txt', 'MB/s > ', 'MB/s\u00a0> ', 20],
  ['pts-charts.txt', '. 2000 ', '.\u00a02000 ', 28],
])('%s is refused where an undecoded byte affects %j', ([name, from, to, line]) =>
  expectRefusal(
    latin1(TEXTS[name].replace(from, to)),
    new RegExp(`byte on line ${line} that is not UTF-8.*Save it as`),
  ),
);

test("a post with fio's JSON and a CrystalDiskMark report gives both", () => {
  const tools = parseReport(`Linux:\n${FIO}\nWindows:\n${TEXTS['cdm-9.txt']}`).map(({ source }) => source.tool);
  expect(tools).toEqual(['fio', 'CrystalDiskMark']);
});

test('anything but bytes or text is refused', () => expectRefusal({ kind: 'result' }, /bytes/, 'INVALID_OPTION'));
