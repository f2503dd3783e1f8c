// Bar charts as the Phoronix Test Suite prints them.
import { printable } from '../printable.js';
import { type Bar, barAnnotation, type BarChart, type ChartGroup } from '../content/bar-charts.js';
import { digits } from '../content/metrics.js';
import { widest, displayWidth, wrapped } from '../table.js';

const SHORTEST_BAR = 14;
const SHORTEST_NAME = 24;

function rowsOf({ bars, scale }: BarChart, width: number): string[] {
  const valueOf = ({ metric }: Bar): string => (metric ? digits(metric.value, scale) : '-');
  const [values, own] = [bars.map(valueOf), bars.map((bar) => barAnnotation(bar, scale))];
  // What holds for every bar is said once.
  const common = bars.length > 1 && own[0] !== '' && new Set(own).size === 1 ? wrapped(`(each: ${own[0]})`, width) : [];
  const remarks = common.length > 0 ? own.map(() => '') : own;
  const valueWidth = widest(values);
  const remarkWidth = widest(remarks) && widest(remarks) + 2;
  const forNames = Math.max(width - valueWidth - 5 - SHORTEST_BAR, 6);
  // A long name takes two lines, if that leaves room for the remarks beside the bars.
  const longestName = forNames - remarkWidth >= SHORTEST_NAME ? forNames - remarkWidth : forNames;
  const nameWidth = Math.min(widest(bars.map(({ name }) => printable(name))), longestName);
  const room = Math.max(width - nameWidth - valueWidth - 5, 0);
  const isBeside = room - remarkWidth >= SHORTEST_BAR;
  const barWidth = isBeside ? room - remarkWidth : room;
  const most = bars.reduce((high, { metric }) => Math.max(high, metric?.value ?? 0), 0);
  const rows = bars.flatMap(({ name, metric }, i) => {
    const above = wrapped(name, nameWidth, '  ');
    const last = above.pop()!;
    const bar = '='.repeat(most > 0 ? Math.round((Math.max(metric?.value ?? 0, 0) / most) * barWidth) : 0);
    const row = `${last} ${'.'.repeat(nameWidth + 1 - displayWidth(last))} ${values[i]!.padEnd(valueWidth)} |`;
    if (isBeside || remarks[i] === '') return [...above, `${row}${bar.padEnd(barWidth)}  ${remarks[i]}`.trimEnd()];
    return [...above, row + bar, ...wrapped(`  ${remarks[i]}`, width, '  ')];
  });
  return [...rows, ...common];
}

const footnoteLines = (footnotes: readonly string[], width: number): string[] =>
  footnotes.flatMap((note) => wrapped(`* ${note}`, width, '  '));

/** A paragraph for each chart. The group's footnotes follow the first, which has the score. */
export function barsText({ title, charts, footnotes }: ChartGroup, width: number): string[][] {
  const heading = title === '' ? [] : wrapped(title, width);
  const blocks = charts.map((chart) => [
    ...heading,
    ...(chart.title === chart.scale.unit ? [] : wrapped(chart.title, width)),
    ...wrapped(`${chart.scale.unit} ${chart.higherIsBetter ? '> Higher' : '< Lower'} Is Better`, width),
    ...rowsOf(chart, width),
    ...footnoteLines(chart.footnotes, width),
  ]);
  return [[...(blocks[0] ?? heading), ...footnoteLines(footnotes, width)], ...blocks.slice(1)];
}
