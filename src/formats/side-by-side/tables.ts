// Tables as cells of plain text, for each format to lay out in its own way.
import type { Scorecard } from '../../contract/scorecard.js';
import { count, time } from '../../contract/words.js';
import type { Chart, LinedTest, LineUp } from '../../experiment/line-up.js';
import { sum } from '../../experiment/statistics.js';
import { fittedTable, wrapped } from '../table.js';
import { groupOfTest, isShared } from './bar-charts.js';
import { betterOf, digits, errorOf, metricTitle, runsOf, scaleFor } from './figures.js';
import { hostTables } from './hosts.js';
import { problemOf } from './remarks.js';

export interface Table {
  title: string;
  /** The first holds the headings. */
  rows: string[][];
  /** For each row, the column to stress. */
  best?: (number | undefined)[];
}

export const tableText = ({ title, rows }: Table, width: number): string[] => [
  ...wrapped(title, width),
  ...fittedTable(rows, width),
];

export const firstWordsOf = (problem: string): string => problem.split(':')[0]!;

/** The headline figures of the tests that several systems share, with a column for each system. */
export function overviewOf(lineUp: LineUp): Table | null {
  const { systems, tests } = lineUp;
  const rows = [['', ...systems.map(({ label }) => label)]];
  const best: Table['best'] = [];
  for (const test of tests.filter(isShared)) {
    for (const { title, scale, higherIsBetter, bars } of groupOfTest(test, lineUp).charts) {
      const unit = title.endsWith(scale.unit) ? '' : `${scale.unit}, `;
      const cells = [`${test.title}: ${title} (${unit}${betterOf({ higherIsBetter })})`, ...systems.map(() => '')];
      for (const { system, metric, problem } of bars)
        cells[system + 1] = [metric && digits(metric.value, scale), problem && firstWordsOf(problem)]
          .filter(Boolean)
          .join(', ');
      const [first, second] = bars
        .filter(({ metric, problem }) => metric && !problem)
        .toSorted((a, b) => (b.metric!.value - a.metric!.value) * (higherIsBetter ? 1 : -1));
      if (second && first!.metric!.value !== second.metric!.value) best[rows.length] = first!.system + 1;
      rows.push(cells);
    }
  }
  return rows.length > 1 ? { title: 'Overview', rows, best } : null;
}

/** Every metric of some tests, with a row for each test of each system. */
export function figuresOf(tests: readonly LinedTest[], { systems }: LineUp): Table {
  const keyOf = ({ name, unit }: Chart): string => `${name}\0${unit}`;
  const columns = [...new Map(tests.flatMap(({ charts }) => charts.map((chart) => [keyOf(chart), chart] as const)))];
  const places = new Map(columns.map(([key], i) => [key, i + 2]));
  const rows = tests.flatMap((lined) => {
    const own = new Map(
      lined.entries.map(({ system, test }) => {
        const name = isShared(lined) ? systems[system]!.label : lined.title;
        const problem = problemOf(test);
        const runs = test.metrics[0] && runsOf(test.metrics[0]);
        return [
          system,
          [problem ? `${name} (${firstWordsOf(problem)})` : name, `${runs ?? ''}`, ...columns.map(() => '')],
        ];
      }),
    );
    for (const chart of lined.charts) {
      const scale = scaleFor(chart.unit, []);
      const write = chart.unit === 'ns' ? time : (value: number): string => digits(value, scale);
      for (const { system, metric } of chart.bars) {
        const error = errorOf(metric);
        own.get(system)![places.get(keyOf(chart))!] =
          write(metric.value) + (error === null ? '' : ` ± ${write(error)}`);
      }
    }
    return [...own.values()];
  });
  const headings = columns.map(([, { name, unit }]) =>
    unit === 'ns' || unit === 'IOPS' ? metricTitle(name).replace(/ latency$/, '') : `${metricTitle(name)} (${unit})`,
  );
  return { title: 'All figures, ± their standard error', rows: [['', 'runs', ...headings], ...rows] };
}

/** Of an application's tests: the latency of each kind of operation. */
function operationTables({ tests }: Scorecard): Table[] {
  return tests.flatMap(({ title, operations = {} }) => {
    const rows = Object.entries(operations).map(([name, { histogram, meanNs, p50Ns, p99Ns, p999Ns, maxNs }]) => [
      name,
      count(sum(histogram.counts)),
      ...[meanNs, p50Ns, p99Ns, p999Ns, maxNs].map(time),
    ]);
    const head = ['', 'count', 'mean', 'p50', 'p99', 'p99.9', 'max'];
    return rows.length > 0 ? { title: `${title}: latency by operation`, rows: [head, ...rows] } : [];
  });
}

/** What lies under the metrics of each system. */
export function detailTables(systems: readonly Scorecard[]): Table[] {
  return systems.flatMap((system) =>
    [...hostTables(system), ...operationTables(system)].map(({ title, rows }) => ({
      title: systems.length > 1 ? `${system.label}, ${title}` : title,
      rows,
    })),
  );
}
