// Which figures get a bar chart, and what its bars are.
import { groupBy } from '../../../util/lists.js';
import type { Metric, ScorecardTest } from '../../../model/scorecard.js';
import { APP_METRICS } from '../../../analysis/scorecard/app-tests.js';
import { some } from '../../../analysis/scorecard/footnotes.js';
import type { Chart, AlignedTest, AlignedResults } from '../../../analysis/scorecard/align.js';
import { joinPhrases } from '../phrases.js';
import { definitionOf, digits, metricTitle, type Scale, scaleFor, spreadOf } from './metrics.js';
import { problemOf, statusLabel } from './remarks.js';

export interface Bar {
  name: string;
  system: number;
  /** Null if the test gave no figure. */
  metric: Metric | null;
  /** Such as "failed". Null if the test completed. */
  status: string | null;
  /** The status with its reason. */
  problem: string | null;
}

export interface BarChart {
  /** What is measured, such as "read IOPS". */
  title: string;
  scale: Scale;
  higherIsBetter: boolean;
  bars: Bar[];
  footnotes: string[];
}

/** Charts under one heading. */
export interface ChartGroup {
  title: string;
  charts: BarChart[];
  footnotes: string[];
  tests: AlignedTest[];
}

const MOST_TESTS_IN_A_CHART = 40;

/** The speeds, and one latency for each kind of operation: the p99, unless more systems have the mean. */
export function headlinesOf({ charts, entries }: AlignedTest): Chart[] {
  const barsOf = (name: string): number => charts.find((chart) => chart.name === name)?.bars.length ?? 0;
  const measured = entries.filter(({ test }) => test.metrics.length > 0).length;
  const isSynced = charts.some(({ name }) => name.startsWith('sync.'));
  const chosen = charts.filter(({ name, unit, bars }) => {
    // The published figure times no flush, so this one always stands beside it.
    if (name === APP_METRICS.compilebench.flushed.name) return true;
    // With one bar, it would compare nothing: a published test may have only one of the two speeds.
    if (bars.length < Math.min(measured, 2)) return false;
    if (name === APP_METRICS.pgbench.latency.name) return true;
    if (name.startsWith('cpu.')) return false;
    if (unit !== 'ns') return name !== 'sync.iops';
    const [, family] = /^(.*)\.(mean|p\d+|max)$/.exec(name) ?? [];
    if (!family) return true;
    // Beside a sync, a write only reaches a cache.
    if (isSynced && family === 'write') return false;
    return name === `${family}.${barsOf(`${family}.mean`) > barsOf(`${family}.p99`) ? 'mean' : 'p99'}`;
  });
  return chosen.length > 0
    ? chosen
    : charts.filter((chart) => entries.some(({ test }) => test.metrics[0]?.name === chart.name));
}

function chartOf(title: string, bars: Bar[], footnotes: string[]): BarChart {
  const metrics = bars.flatMap(({ metric }) => metric ?? []);
  const { unit, higherIsBetter } = metrics[0]!;
  const values = metrics.map(({ value }) => value);
  return { title, scale: scaleFor(unit, values), higherIsBetter, bars, footnotes };
}

const textsOf = (notes: readonly { text: string }[]): string[] => notes.map(({ text }) => text);

/** Null for block I/O. */
export const applicationOf = ({ title, parameters, metrics, results }: ScorecardTest): string | null =>
  'pattern' in parameters || results.length > 0 || metrics.some(({ name }) => name.endsWith('.iops'))
    ? null
    : title.split(',')[0]!;

/** That our FS-Mark is a re-implementation, say, has to stand where its bar is beside the original's. */
function applicationNotes({ entries }: AlignedTest, { systems }: AlignedResults): string[] {
  const all = entries.flatMap(({ system, test }) => {
    const { label, source } = systems[system]!;
    return source || applicationOf(test) === null ? [] : (test.notes ?? []).map((note) => ({ label, note }));
  });
  return groupBy(all, ({ note }) => note).map((alike) =>
    alike.length === entries.length ? alike[0]!.note : `${some(alike.map(({ label }) => label))}: ${alike[0]!.note}`,
  );
}

/** The text beside a bar, such as "SE +/- 0.15, N = 3" or "failed". */
export const barAnnotation = ({ metric, status }: Bar, scale: Scale): string =>
  joinPhrases(metric && spreadOf(metric, scale), status);

/** A bar for each system. */
export function groupOfTest(lined: AlignedTest, lineUp: AlignedResults): ChartGroup {
  const { systems } = lineUp;
  const headlines = headlinesOf(lined);
  // Beside a chart that compares, a lone bar would fill its own whatever its value.
  const lone = headlines.some(({ bars }) => bars.length > 1) ? headlines.filter(({ bars }) => bars.length === 1) : [];
  const asides = lone.map(({ name, unit, bars: [bar] }) => {
    const scale = scaleFor(unit, [bar!.metric.value]);
    return `${systems[bar!.system]!.label}: ${metricTitle(name)}: ${digits(bar!.metric.value, scale)} ${scale.unit}.`;
  });
  const charts = headlines
    .filter((chart) => !lone.includes(chart))
    .map(({ name, bars, footnotes }) => {
      const metrics = new Map(bars.map(({ system, metric }) => [system, metric]));
      const rows = lined.entries.map(({ system, test }) => ({
        name: systems[system]!.label,
        system,
        metric: metrics.get(system) ?? null,
        status: statusLabel(test),
        problem: problemOf(test),
      }));
      const shown = rows.filter(({ metric, problem }) => metric ?? problem);
      return chartOf(metricTitle(name), shown, textsOf(footnotes));
    });
  const problems = lined.entries.flatMap(({ system, test }) =>
    test.error ? `${systems[system]!.label}: ${problemOf(test)}` : [],
  );
  const footnotes = [...problems, ...asides, ...applicationNotes(lined, lineUp), ...textsOf(lined.footnotes)];
  return { title: lined.title, charts, footnotes, tests: [lined] };
}

const opsIn = ({ metrics }: ScorecardTest): number =>
  new Set(metrics.flatMap(({ name }) => definitionOf(name)?.op ?? [])).size;

/** A bar for each test, where there is no other system to set beside it. */
function groupOfSystem(title: string, tests: AlignedTest[], lineUp: AlignedResults): ChartGroup {
  const all = tests.flatMap((lined) =>
    headlinesOf(lined).map(({ name, bars }) => {
      const { system, test } = lined.entries[0]!;
      const op = opsIn(test) > 1 && definitionOf(name)?.op;
      // The heading names the application.
      const own = applicationOf(test) === null ? lined.title : lined.title.replace(/^[^,]*, /, '');
      const bar = { name: op ? `${own}: ${op}` : own, system, metric: bars[0]!.metric };
      return { ...bar, status: statusLabel(test), problem: problemOf(test), what: metricTitle(name, 'op') };
    }),
  );
  const charts = groupBy(all, ({ what, metric }) => [what, metric.unit, metric.higherIsBetter]).flatMap((bars) =>
    Array.from({ length: Math.ceil(bars.length / MOST_TESTS_IN_A_CHART) }, (_, i) =>
      chartOf(bars[0]!.what, bars.slice(i * MOST_TESTS_IN_A_CHART, (i + 1) * MOST_TESTS_IN_A_CHART), []),
    ),
  );
  const problems = tests.flatMap(({ title: own, entries }) =>
    entries[0]!.test.error ? `${own}: ${problemOf(entries[0]!.test)}` : [],
  );
  const footnotes = new Set(
    tests.flatMap((lined) => [...applicationNotes(lined, lineUp), ...textsOf(lined.footnotes)]),
  );
  return { title, charts, footnotes: [...problems, ...footnotes], tests };
}

export const isShared = ({ entries }: AlignedTest): boolean => entries.length > 1;

/** First the tests that systems share, then what each has alone: its block I/O, and each application. */
export function chartGroupsOf(lineUp: AlignedResults): ChartGroup[] {
  const { systems, tests } = lineUp;
  const alone = groupBy(
    tests.filter((test) => !isShared(test)),
    ({ entries: [entry] }) => [entry!.system, applicationOf(entry!.test)],
  );
  return [
    ...tests.filter(isShared).map((test) => groupOfTest(test, lineUp)),
    ...alone.map((own) => {
      const { system, test } = own[0]!.entries[0]!;
      const parts = [systems.length > 1 && `Only on ${systems[system]!.label}`, applicationOf(test)];
      return groupOfSystem(parts.filter(Boolean).join(': '), own, lineUp);
    }),
  ];
}
