// The tables of figures that several formats share.
import type { Scorecard } from '../../../model/scorecard.js';
import { count, time } from '../../../util/format.js';
import type { Chart, AlignedResults } from '../../../analysis/scorecard/align.js';
import { scaleOf } from '../../../analysis/scorecard/test-settings.js';
import { joinPhrases } from '../phrases.js';
import type { Table } from '../table.js';
import { type ChartGroup, groupOfTest, isShared } from './bar-charts.js';
import { digits, errorOf, metricTitle, operationsOf, runsOf, scaleFor } from './metrics.js';
import { hostTables } from './hosts.js';
import { statusLabel } from './remarks.js';

/** The headline figures of the tests that several systems share, with a column for each of those. */
export function overviewOf(lineUp: AlignedResults): Table | null {
  const groups = lineUp.tests
    .filter(isShared)
    .map((test) => groupOfTest(test, lineUp))
    .filter(({ charts }) => charts.length > 0);
  const sharing = new Set(groups.flatMap(({ tests }) => tests[0]!.entries.map(({ system }) => system)));
  const columns = new Map([...sharing].toSorted((a, b) => a - b).map((system, i) => [system, i + 1]));
  const rows = [['', ...[...columns.keys()].map((system) => lineUp.systems[system]!.label)]];
  const best: Table['best'] = [];
  for (const group of groups) {
    rows.push([group.title]);
    for (const { title, scale, higherIsBetter, bars } of group.charts) {
      const unit = joinPhrases(!title.endsWith(scale.unit) && scale.unit, !higherIsBetter && 'lower is better');
      const cells = [`  ${title}${unit && ` (${unit})`}`, ...Array<string>(columns.size).fill('')];
      for (const { system, metric, status } of bars)
        cells[columns.get(system)!] = joinPhrases(metric && digits(metric.value, scale), status);
      const [first, second] = bars
        .filter(({ metric, problem }) => metric && !problem)
        .toSorted((a, b) => (b.metric!.value - a.metric!.value) * (higherIsBetter ? 1 : -1));
      const isAlike = new Set(bars.map(({ system }) => scaleOf(lineUp.systems[system]!))).size === 1;
      if (isAlike && second && first!.metric!.value !== second.metric!.value)
        best[rows.length] = columns.get(first!.system);
      rows.push(cells);
    }
  }
  return groups.length > 0 ? { title: 'Overview', rows, best } : null;
}

/** Every metric of a group, with a row for each test of each system. Null if its charts and the overview have them all. */
export function figuresOf({ tests, charts: drawn }: ChartGroup, { systems }: AlignedResults): Table | null {
  if (drawn.length === 0 || (isShared(tests[0]!) && drawn.length === tests[0]!.charts.length)) return null;
  const keyOf = ({ name, unit }: Chart): string => `${name}\0${unit}`;
  const columns = [...new Map(tests.flatMap(({ charts }) => charts.map((chart) => [keyOf(chart), chart] as const)))];
  const places = new Map(columns.map(([key], i) => [key, i + 2]));
  const rows = tests.flatMap((lined) => {
    const own = new Map(
      lined.entries.map(({ system, test }) => {
        const name = isShared(lined) ? systems[system]!.label : lined.title;
        const status = statusLabel(test);
        const runs = test.metrics[0] && runsOf(test.metrics[0]);
        return [system, [status ? `${name} (${status})` : name, `${runs ?? ''}`, ...columns.map(() => '')]];
      }),
    );
    for (const chart of lined.charts) {
      const scale = scaleFor(
        chart.unit,
        chart.bars.map(({ metric }) => metric.value),
      );
      const write = (value: number, of: number): string =>
        chart.unit === 'ns' ? time(value) : digits(value, scale, of);
      for (const { system, metric } of chart.bars) {
        const error = errorOf(metric);
        own.get(system)![places.get(keyOf(chart))!] =
          write(metric.value, metric.value) + (error === null ? '' : ` ± ${write(error, metric.value)}`);
      }
    }
    return [...own.values()];
  });
  const headings = columns.map(([, { name, unit }]) =>
    unit === 'ns' || unit === 'IOPS' ? metricTitle(name, 'latency') : `${metricTitle(name)} (${unit})`,
  );
  const hasErrors = tests.some(({ charts }) => charts.some(({ bars }) => bars.some(({ metric }) => errorOf(metric))));
  return {
    title: `All figures${hasErrors ? ', ± their standard error' : ''}`,
    rows: [['', 'runs', ...headings], ...rows],
  };
}

/** Of an application's tests: the latency of each kind of operation. */
function operationTables({ tests }: Scorecard): Table[] {
  return tests.flatMap((test) => {
    const rows = operationsOf(test).map((one) => [one.name, count(one.count), ...one.times.map(([, ns]) => time(ns))]);
    const head = ['', 'count', 'mean', 'p50', 'p99', 'p99.9', 'max'];
    return rows.length > 0 ? { title: `${test.title}: latency by operation`, rows: [head, ...rows] } : [];
  });
}

/** What lies under the metrics of each system. */
export function detailTables(systems: readonly Scorecard[]): Table[] {
  return systems.flatMap((system) =>
    [...hostTables(system), ...operationTables(system)].map((table) =>
      systems.length > 1 ? { ...table, title: `${system.label}, ${table.title}` } : table,
    ),
  );
}
