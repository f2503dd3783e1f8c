// The line charts of a report, from the histograms and intervals that its tests hold.
import {
  FINE_STEPS,
  intervalSummary,
  percentiles,
  sumSummaries,
  toHistogram,
  toSummary,
} from '../../../analysis/histogram.js';
import { toInterval } from '../../../analysis/timeline.js';
import { groupBy, sum } from '../../../util/lists.js';
import { DIRECTIONS, type Interval, type Latency, type Op, OPS, type Stats } from '../../../model/result.js';
import type { Scorecard, ScorecardTest } from '../../../model/scorecard.js';
import { count } from '../../../util/format.js';
import { type Load, loadsOf, nameOf, metricValue } from '../../../analysis/findings/test-summary.js';
import type { Figures } from '../../../analysis/scorecard/metrics.js';
import { valueText } from '../../../analysis/scorecard/test-settings.js';
import { definitionOf } from '../content/metrics.js';
import type { Axis, Curve, LinePlot } from './plot.js';

export interface LineChart {
  title: string;
  caption: string;
  plot: LinePlot;
}

/** A test, under the name that its curves go by. */
export interface Subject {
  name: string;
  test: ScorecardTest;
  /** Its own colour, where it has only one curve. */
  colour: number;
}

const PERCENTS = [0, 10, 25, 50, 65, 75, 85, 90, 95, 97.5, 99, 99.5, 99.75, 99.9, 99.95, 99.99, 99.995, 99.999];
const STATED_PERCENTS = { p50: 50, p90: 90, p95: 95, p99: 99, p999: 99.9, p9999: 99.99 };
const MOST_POINTS = 120;
const SECONDS: Axis = { label: 'seconds', unit: 's' };

/** To five digits, which keeps the page small. */
function rounded(value: number): number {
  if (!(value > 0)) return 0;
  let scale = 1;
  while (value * scale < 1e4) scale *= 10;
  return Math.round(value * scale) / scale;
}

/** A result of several workloads is held by the test of each, and by that of their total. */
function runsIn({ results, metrics: [first] }: ScorecardTest): Figures[] {
  const of = first && definitionOf(first.name)?.of;
  return results.map((result) => result.workloads.find((one) => of?.(one) === first?.value) ?? result);
}

/** Only as far out as there were I/Os to tell. */
function percentilesOf(runs: readonly Latency[]): Pick<Curve, 'x' | 'y'> {
  const all = sumSummaries(runs.map(toSummary));
  if (!all) return { x: [], y: [] };
  const x = PERCENTS.filter((one) => all.count * (1 - one / 100) > 0.999);
  return { x, y: percentiles({ ...all, histogram: toHistogram(all, FINE_STEPS) }, x) };
}

type Part = Pick<Curve, 'x' | 'y'> & { part: string };

const operationParts = ({ operations = {} }: ScorecardTest): Part[] =>
  Object.entries(operations)
    .map(([part, latency]) => ({ part, ...percentilesOf([latency]) }))
    .filter(({ x }) => x.length > 1);

function latencyParts(test: ScorecardTest): Part[] {
  const runs = runsIn(test);
  const ofBlocks = OPS.flatMap((op) =>
    (['latency', 'responseTime'] as const).map((key) => {
      const part = key === 'latency' ? op : `${op}.response`;
      const spreads = runs.flatMap((run) => run[op]?.[key] ?? []);
      if (spreads.length > 0) return { part, ...percentilesOf(spreads) };
      // An imported test has a few percentiles, and no histogram.
      const stated = (runs.length > 0 ? [] : Object.entries(STATED_PERCENTS)).filter(
        ([name]) => metricValue(test, `${part}.${name}`) !== undefined,
      );
      return {
        part,
        x: stated.map(([, percent]) => percent),
        y: stated.map(([name]) => metricValue(test, `${part}.${name}`)!),
      };
    }),
  );
  const operations = operationParts(test);
  // Several kinds of operation have a chart of their own.
  return [...ofBlocks, ...(operations.length === 1 ? operations : [])].filter(({ x }) => x.length > 1);
}

/** The runs end to end. Neighbours are merged down to what a chart can show, by histogram, never by average. */
function overTime(
  runs: readonly Stats[],
  of: (intervals: readonly Interval[], seconds: number) => number | null,
): Pick<Curve, 'x' | 'y'> {
  const step = Math.ceil(sum(runs.map(({ intervals }) => intervals.length)) / MOST_POINTS);
  const curve: Pick<Curve, 'x' | 'y'> = { x: [], y: [] };
  let beforeNs = 0;
  for (const { intervals } of runs) {
    // Only its end is recorded, and a workload that starts late has no empty intervals before its first.
    const usualNs = intervals.length > 2 ? intervals[1]!.endNs - intervals[0]!.endNs : intervals[0]!.endNs;
    let fromNs = Math.max(intervals[0]!.endNs - usualNs, 0);
    for (let i = 0; i < intervals.length;) {
      // The sliver in which the last I/Os drain has no speed of its own.
      const isBeforeSliver = intervals.at(-1)!.endNs - (intervals[i + step - 1]?.endNs ?? 0) < usualNs / 2;
      const some = intervals.slice(i, isBeforeSliver ? undefined : i + step);
      const { endNs } = some.at(-1)!;
      const value = endNs > fromNs ? of(some, (endNs - fromNs) / 1e9) : null;
      curve.x.push(rounded((beforeNs + endNs) / 1e9));
      curve.y.push(value === null ? null : rounded(value));
      [fromNs, i] = [endNs, i + some.length];
    }
    beforeNs += fromNs;
  }
  return curve;
}

const throughputOf = (intervals: readonly Interval[], seconds: number): number =>
  sum(intervals.map(({ bytes }) => bytes)) / 1e6 / seconds;

function p99Of(intervals: readonly Interval[]): number | null {
  if (intervals.length === 1) return intervals[0]!.p99Ns;
  return toInterval(sumSummaries(intervals.map(intervalSummary)), 0).p99Ns;
}

function timeParts(test: ScorecardTest, ops: readonly Op[], of: Parameters<typeof overTime>[1]): Part[] {
  const runs = runsIn(test);
  return ops.flatMap((part) => {
    const stats = runs.flatMap((run) => run[part] ?? []).filter(({ intervals }) => intervals.length > 0);
    return stats.length > 0 ? { part, ...overTime(stats, of) } : [];
  });
}

function curvesOf(subjects: readonly Subject[], partsOf: (test: ScorecardTest) => Part[]): Curve[] {
  // A run that was over within one interval has no course to show.
  const isLine = ({ y }: Part): boolean => y.filter((value) => value !== null).length > 1;
  const all = subjects.map((subject) => ({ ...subject, parts: partsOf(subject.test) }));
  const isOneEach = all.every(({ parts }) => parts.length < 2);
  return all
    .flatMap(({ name, colour, parts }) =>
      parts
        .filter(isLine)
        .map(({ part, x, y }) => ({ name: parts.length > 1 ? `${name}: ${part}` : name, colour, x, y })),
    )
    .map((curve, i) => (isOneEach ? curve : { ...curve, colour: i }));
}

const lineChart = (title: string, caption: string, x: Axis, y: Axis, curves: Curve[]): LineChart[] =>
  curves.length > 0 ? [{ title, caption, plot: { kind: 'lines', x, y, curves } }] : [];

const logTime = (label: string): Axis => ({ label, unit: 'ns', isLog: true });

/** Latency by percentile, and throughput and p99 over time, as far as the tests hold what they need. */
export function testCharts(subjects: readonly Subject[]): LineChart[] {
  const runs = subjects.some(({ test }) => test.results.length > 1) ? '; runs end to end' : '';
  const percents = { label: 'percentile', unit: 'percentile' };
  const speeds = curvesOf(subjects, (test) => timeParts(test, DIRECTIONS, throughputOf));
  const tails = curvesOf(subjects, (test) => timeParts(test, OPS, p99Of));
  return [
    ...lineChart(
      'Latency by percentile',
      'log scale, lower is better',
      percents,
      logTime('latency'),
      curvesOf(subjects, latencyParts),
    ),
    ...subjects.flatMap(({ name, test }) => {
      const curves = operationParts(test).map(({ part, x, y }, colour) => ({ name: part, colour, x, y }));
      const caption = `${name}; log scale, lower is better`;
      return lineChart('Latency by operation', caption, percents, logTime('latency'), curves.length > 1 ? curves : []);
    }),
    ...lineChart(
      'Throughput over time',
      `MB/s, higher is better${runs}`,
      SECONDS,
      { label: 'throughput', unit: 'MB/s' },
      speeds,
    ),
    ...lineChart('p99 latency over time', `log scale, lower is better${runs}`, SECONDS, logTime('p99 latency'), tails),
  ];
}

/** A mix has no one p99, so it is that of the slower direction. */
function p99In({ test, directions }: Load): number | undefined {
  const values = directions.flatMap((op) => metricValue(test, `${op}.p99`) ?? []);
  return values.length > 0 ? Math.max(...values) : undefined;
}

/** These set how hard the target is driven, and so move a point along its curve. */
const OF_THE_LOAD = /^(queueDepth|jobs|sharing|rate\.)/;

/** A sweep may vary more than the load, and then each of its other settings has a curve. */
function bySettings<T extends Load>(loads: readonly T[]): { own: T[]; settings: string }[] {
  const keys = new Set(loads.flatMap(({ test }) => Object.keys(test.parameters)));
  const varied = [...keys].filter(
    (key) =>
      !OF_THE_LOAD.test(key) && loads.some(({ test }) => test.parameters[key] !== loads[0]!.test.parameters[key]),
  );
  const settingsOf = ({ test: { parameters } }: Load): string =>
    varied.map((key) => (key in parameters ? `, ${key} ${valueText(key, parameters[key]!)}` : '')).join('');
  return groupBy(loads, settingsOf).map((own) => ({ own, settings: settingsOf(own[0]!) }));
}

/** For each kind of load that a system ran at several depths or on several engines: a curve for each engine. */
export function engineCharts(systems: readonly Scorecard[]): LineChart[] {
  const all = systems.flatMap(({ label, tests }) => loadsOf(tests).map((load) => ({ ...load, label })));
  const known = all.filter(({ test, depth }) => test.parameters.engine !== undefined && depth !== null);
  return groupBy(known, (load) => [nameOf(load), load.test.parameters.readPercent]).flatMap((loads) => {
    const labels = new Set(loads.map(({ label }) => label));
    const engines = new Set(loads.map(({ test }) => test.parameters.engine));
    const byEngine = groupBy(loads, ({ label, test }) => [label, test.parameters.engine]).flatMap(bySettings);
    if (engines.size === 1 && byEngine.every(({ own }) => own.length === 1)) return [];
    const curves = (of: (load: Load) => number | undefined): Curve[] =>
      byEngine.flatMap(({ own, settings }, colour) => {
        const points = own
          .filter((load) => of(load) !== undefined)
          .toSorted((a, b) => a.depth! - b.depth! || a.iops - b.iops);
        const name = `${labels.size > 1 ? `${own[0]!.label}: ` : ''}${own[0]!.test.parameters.engine}${settings}`;
        const [x, y] = [points.map(({ iops }) => rounded(iops)), points.map((load) => rounded(of(load)!))];
        return x.length > 0
          ? { name, colour, x, y, points: points.map(({ depth }) => `${count(depth!)} in flight`) }
          : [];
      });
    const iops = { label: 'IOPS', unit: 'IOPS' };
    const caption = `${nameOf(loads[0]!)}; a point for each depth; log scale; down and right is better`;
    const cpu = curves(({ test }) => metricValue(test, 'cpu.perIo'));
    return [
      ...lineChart('p99 latency against IOPS', caption, iops, logTime('p99 latency'), curves(p99In)),
      ...lineChart('CPU per I/O', caption, iops, logTime('CPU per I/O'), cpu),
    ];
  });
}
