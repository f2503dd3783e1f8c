// The Phoronix Test Suite's composite.xml.
import type { Scorecard } from '../../model/scorecard.js';
import { VERSION } from '../../model/version.js';
import type { Chart, AlignedTest } from '../../analysis/scorecard/align.js';
import { escaped } from './markup.js';
import { headlinesOf } from './content/bar-charts.js';
import { metricTitle, scaleFor } from './content/metrics.js';
import { cautionsOf, plainText, remarksOf } from './content/remarks.js';
import { type Sheet, titleOf } from './content/report-model.js';
import { dateOf, traitsOf } from './content/system-table.js';

const HARDWARE = /^(Processor|Motherboard|Chipset|Memory|Disk|Disk Link|Write Cache|Graphics|Audio|Monitor|Network)$/;
const SCALES = new Map([
  ['s', 'Seconds'],
  ['µs', 'us'],
]);

/** Its text children first, then the elements in `inner`. */
function element(name: string, depth: number, fields: Readonly<Record<string, string>>, inner: string = ''): string {
  const indent = '  '.repeat(depth);
  const lines = Object.entries(fields).map(([tag, text]) => `${indent}  <${tag}>${escaped(text)}</${tag}>\n`);
  return `${indent}<${name}>\n${lines.join('')}${inner}${indent}</${name}>\n`;
}

function systemOf(scorecard: Scorecard): string {
  const traits = [...traitsOf(scorecard)].filter(([name]) => name !== 'Date');
  const listed = (isHardware: boolean): string =>
    traits.flatMap(([name, value]) => (HARDWARE.test(name) === isHardware ? `${name}: ${value}` : [])).join(', ');
  return element('System', 1, {
    Identifier: scorecard.label,
    Hardware: listed(true),
    Software: listed(false),
    User: '',
    TimeStamp: dateOf(scorecard) ?? '',
    TestClientVersion: VERSION,
    Notes: [...cautionsOf(scorecard), ...remarksOf(scorecard).flatMap(([, lines]) => plainText(lines))].join(' '),
  });
}

/** With no chart, it is a test that failed everywhere: the value, the scale and the proportion are then empty. */
function resultOf(lined: AlignedTest, chart: Chart | null, systems: readonly Scorecard[]): string {
  const metrics = new Map(chart?.bars.map(({ system, metric }) => [system, metric]));
  const values = [...metrics.values()].map(({ value }) => value);
  const { unit, divisor } = scaleFor(chart?.unit ?? '', values);
  const written = (value: number): string => String(Number((value / divisor).toPrecision(12)));
  const entries = lined.entries.map(({ system, test: { error, parameters } }) => {
    const metric = metrics.get(system);
    if (!metric && !error) return '';
    return element('Entry', 3, {
      Identifier: systems[system]!.label,
      Value: metric ? written(metric.value) : '',
      RawString: metric?.samples.map(written).join(':') ?? '',
      JSON: JSON.stringify({
        error: error ?? undefined,
        iodyno: { id: lined.id, metric: chart?.name, unit: chart?.unit, parameters, aggregate: metric?.aggregate },
      }),
    });
  });
  const footnotes = [...lined.footnotes, ...(chart?.footnotes ?? [])].map(({ text }) => text);
  const fields = {
    Identifier: `local/iodyno-${VERSION}`,
    Title: lined.title,
    AppVersion: '',
    Arguments: lined.id,
    Description: chart ? metricTitle(chart.name) : '',
    Scale: SCALES.get(unit) ?? unit,
    Proportion: chart ? (chart.higherIsBetter ? 'HIB' : 'LIB') : '',
    DisplayFormat: 'BAR_GRAPH',
    ...(footnotes.length > 0 && { Annotation: footnotes.join(' ') }),
  };
  return element('Result', 1, fields, element('Data', 2, {}, entries.join('')));
}

export function ptsXml(sheet: Sheet): string {
  const { systems, tests } = sheet;
  const dates = systems.flatMap((system) => dateOf(system) ?? []);
  const generated = element('Generated', 1, {
    Title: titleOf(sheet),
    LastModified: dates.toSorted().at(-1) ?? '',
    TestClient: `iodyno ${VERSION}`,
    Description: 'Written by iodyno, not by the Phoronix Test Suite. MB/s is 1,000,000 bytes a second.',
  });
  const results = tests.flatMap((test) =>
    (test.charts.length > 0 ? headlinesOf(test) : [null]).map((chart) => resultOf(test, chart, systems)),
  );
  const inner = [generated, ...systems.map(systemOf), ...results].join('');
  return `<?xml version="1.0" encoding="UTF-8"?>\n${element('PhoronixTestSuite', 0, {}, inner)}`;
}
