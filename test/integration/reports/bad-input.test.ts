import { format, IodynoError, parseReport } from 'iodyno';
import { describe, expect, it } from 'vitest';
import { scorecardWith } from '../../support/synthetic.ts';
import { needs } from '../../support/needs.ts';
import { CMARK, csvCells, csvRows, markdownAsHtml, PROMTOOL, promSeries, PYTHON, XMLLINT, xpath } from './parsers.ts';
import { application, blockTest, twoDrives } from '../../support/sample-scorecards.ts';
import { cluster, filledWith, FORMATS, HOSTILE } from './samples.ts';

/** Each text in every field. The reports are combined, so that each parser is started only once. */
async function inEveryField(texts = HOSTILE) {
  const all = await Promise.all(texts.map(filledWith));
  return all.flatMap(({ result, scorecards }) => [...scorecards, result]);
}

const tagsIn = (html) => new Set(html.match(/(?<=<)[a-z!][\w-]*/g));

describe('user text is escaped', () => {
  needs(PYTHON, PROMTOOL, XMLLINT, CMARK);

  it.for(FORMATS)('%s holds no control character, and no line break from a name', async (as) => {
    const reports = await inEveryField();
    const text = [reports, ...reports].map((report) => format(report, as)).join('\n');
    expect(text.match(/(?!\n)[\p{Cc}\u202a-\u202e]/gu)).toBeNull();
    if (as !== 'csv') expect(text).not.toContain('one\ntwo');
  });

  it("in CrystalDiskMark's layout, where it cannot be parsed as a row", async () => {
    const { scorecards } = await filledWith(HOSTILE.at(-1));
    const [{ tests }] = parseReport(format(scorecards[0], 'cdm'));
    expect(tests.map(({ id }) => id)).toEqual(['randread-4096-q32-j1', 'write-1048576-q8-j1']);
  });

  it('in CSV, where no cell starts a formula, also if it is split at semicolons', async () => {
    const text = format(await inEveryField([...HOSTILE, '+1', '-1', '@A1', ' =1', 'a\n=1']), 'csv');
    expect(csvRows(text).map(({ system }) => system)).toEqual(expect.arrayContaining([HOSTILE[0], HOSTILE[4], "'+1"]));
    for (const delimiter of ',;')
      expect(
        csvCells(text, delimiter)
          .flat()
          .filter((cell) => /^\s*[-=+@]/.test(cell)),
      ).toEqual([]);
  });

  it('in Prometheus labels', async () => {
    const series = [...promSeries(format(await inEveryField(), 'prometheus')).keys()];
    expect(series).toContain(String.raw`iodyno_scale_ratio{system="one\ntwo\\u{d}\n# three\\n{a=\"b\"} 1"}`);
  });

  it('in XML', async () => {
    const xml = format(await inEveryField(), 'pts-xml');
    expect(xpath(xml, 'string(//System[1]/Identifier)')).toBe(HOSTILE[0]);
    expect(xpath(xml, 'string(//System[13]/Identifier)')).toBe(HOSTILE[4]);
    expect(xpath(xml, 'count(//script | //img | //b | //comment())')).toBe('0');
  });

  it('in Markdown, where it makes no tag, link or cell', async () => {
    const more = ['https://example.invalid www.example.invalid', '~~a~~ _b_', '1. a', '- a', '> a', '---', '    a'];
    const [hostile, plain] = await Promise.all(
      [[...HOSTILE, ...more], [...HOSTILE, ...more].map((_, i) => `plain${i}`)].map(async (texts) =>
        markdownAsHtml(format(await inEveryField(texts), 'markdown')),
      ),
    );
    expect(tagsIn(hostile)).toEqual(tagsIn(plain));
    expect(hostile.match(/<(td|ul|h\d)/g)).toEqual(plain.match(/<(td|ul|h\d)/g));
    expect(hostile).toContain('<th>[link](page) | *a* `b` ![c](d) &lt;b&gt;&amp;amp; ]]&gt; $x$ \\</th>');
  });
});

it.for(FORMATS)('%s shows nothing undefined where there are few figures, or only zeros', (as) => {
  const zeros = blockTest('read', 4096, 1, { 'read.iops': [0, 0], 'read.bandwidth': [0, 0], 'read.p99': 0 });
  const failed = twoDrives()[1].tests[1];
  for (const tests of [[], [zeros], [failed]]) {
    const one = { ...scorecardWith(tests), startedAt: '' };
    for (const reports of [one, [one, one]]) {
      const text = format(reports, as).replace(/<(script|style)>.*?<\/\1>/gs, '');
      expect(text.match(/.*(NaN|undefined|Infinity).*/g)).toBeNull();
    }
  }
});

/** The path to each value, through only the first entry of a list. */
const pathsIn = (value) =>
  typeof value === 'object' && value !== null
    ? Object.keys(Array.isArray(value) ? value.slice(0, 1) : value).flatMap((key) => [
        [key],
        ...pathsIn(value[key]).map((path) => [key, ...path]),
      ])
    : [];

it('a report with any one value missing is written, or refused with the field named', async () => {
  const scorecard = application('mine', 'on');
  const result = await cluster();
  scorecard.tests[0].results = [result];
  const faults = new Set();
  let refusals = 0;
  for (const report of [result, scorecard]) {
    // These subtrees only repeat shapes that are covered elsewhere.
    const paths = pathsIn(report).filter(
      (path) => !/\b(jobs|write|sync|responseTime|engines)\.|hosts.0.(system|work)/.test(path.join('.')),
    );
    for (const [i, path] of paths.entries()) {
      const [parent, key] = [path.slice(0, -1).reduce((inner, step) => inner[step], report), path.at(-1)];
      const kept = parent[key];
      parent[key] = i % 2 ? null : undefined;
      for (const as of ['text', FORMATS[1 + (i % 6)]]) {
        try {
          format(report, as);
        } catch (error) {
          refusals++;
          if (!(error instanceof IodynoError)) faults.add(`${path.join('.')} as ${as}: ${String(error)}`);
        }
      }
      parent[key] = kept;
    }
  }
  expect([...faults]).toEqual([]);
  expect(refusals).toBeGreaterThan(50);
  scorecard.system = result.system;
  delete scorecard.tests[0].operations.flush.histogram;
  expect(() => format([result, scorecard], 'html')).toThrow(
    'Report 2 is a damaged scorecard: tests[0].operations.flush.histogram is missing',
  );
});

it.for([
  [[[]], /at least one/],
  [[{ kind: 'plan' }], /Give a result, a scorecard/],
  [[twoDrives(), 'pdf'], /pdf/],
  [[twoDrives(), 'junit'], /needs a verdict/],
  [[twoDrives(), 'text', { labels: ['a', 'b', 'c'] }], /at most 2 labels/],
  [[twoDrives(), 'text', { label: ['a'] }], /labels/],
  [[twoDrives(), 'text', { width: 10 }], /40/],
])('format refuses what it cannot write: %#', ([args, message]) => {
  expect(() => format(...args)).toThrow(
    expect.objectContaining({ code: 'INVALID_OPTION', message: expect.stringMatching(message) }),
  );
});
