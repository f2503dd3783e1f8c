import { printable } from './printable.js';
import { barAnnotation, chartGroupsOf, type ChartGroup } from './content/bar-charts.js';
import { betterOf, digits } from './content/metrics.js';
import { labelledCautions, plainText, remarksOf } from './content/remarks.js';
import { type Sheet, titleOf } from './content/report-model.js';
import { systemRows } from './content/system-table.js';
import { detailTables, figuresOf, overviewOf } from './content/tables.js';
import type { Table } from './table.js';

const BAR_CELLS = 20;

/** Nothing in it can start a tag, a link, a cell, emphasis or a formula. An underscore inside a word starts nothing. */
const escaped = (text: string): string =>
  printable(text)
    .replace(/[\\`*[\]|~#$]|(?<![a-z\d])_|_(?![a-z\d])|:(?=\/\/)|(?<=www)\./gi, '\\$&')
    .replace(/[&<>@]/g, (character) => ({ '&': '&amp;', '<': '&lt;', '>': '&gt;' })[character] ?? '&#64;');

const bold = (text: string): string => (text.trim() ? `**${escaped(text.trim())}**` : '');

/** The start of a line has more that could begin a block. */
const bullets = (lines: readonly string[]): string =>
  lines.map((line) => `- ${escaped(line.trimStart()).replace(/^(\d*)([-+=]|[.)](?= |$))/, '$1\\$2')}`).join('\n');

/** The cells are Markdown already. `alignments` has a letter for each column; the last stands for the rest. */
function grid([head = [], ...rows]: readonly (readonly string[])[], alignments: string): string {
  const rule = head.map((_, i) => ((alignments[i] ?? alignments.at(-1)) === 'r' ? '--:' : '---'));
  return head.length === 0 ? '' : [head, rule, ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

const tableOf = ({ rows, best }: Table): string =>
  grid(
    rows.map((cells, row) => cells.map((cell, i) => (best?.[row] === i || cells.length === 1 ? bold : escaped)(cell))),
    'lr',
  );

function systemTable({ systems }: Sheet): string[] {
  const rows = systemRows(systems);
  const cells = rows.map(({ name, values, differs }) => [
    differs ? `${bold(name)} ≠` : escaped(name),
    ...values.map(escaped),
  ]);
  return [
    '## Systems',
    grid([['', ...systems.map(({ label }) => escaped(label))], ...cells], 'l'),
    rows.some(({ differs }) => differs) ? '≠ marks where the systems differ.' : '',
  ];
}

function groupBlocks(group: ChartGroup, sheet: Sheet): string[] {
  const { title, charts, footnotes } = group;
  const tables = charts.flatMap((chart) => {
    const { bars, scale } = chart;
    const most = bars.reduce((high, { metric }) => Math.max(high, metric?.value ?? 0), 0) || 1;
    const rows = bars.map((bar) => [
      escaped(bar.name),
      bar.metric ? digits(bar.metric.value, scale) : '',
      '█'.repeat(Math.round((Math.max(bar.metric?.value ?? 0, 0) / most) * BAR_CELLS)),
      barAnnotation(bar, scale),
    ]);
    return [
      grid([[escaped(chart.title), escaped(scale.unit), betterOf(chart), ''], ...rows], 'lrl'),
      bullets(chart.footnotes),
    ];
  });
  const figures = figuresOf(group, sheet);
  return [
    title && `### ${escaped(title)}`,
    ...tables,
    bullets(footnotes),
    ...(figures ? [`${figures.title}:`, tableOf(figures)] : []),
  ];
}

/** GitHub's dialect, for a pull request or a wiki. */
export function markdown(sheet: Sheet): string {
  const { systems, gates } = sheet;
  const overview = overviewOf(sheet);
  const blocks = [
    `# ${escaped(titleOf(sheet))}`,
    ...gates.flatMap((gate) => [bold(gate.title), tableOf(gate), bullets(plainText(gate.lines))]),
    bullets(labelledCautions(systems)),
    ...(systems.length > 0 ? systemTable(sheet) : []),
    ...(overview
      ? ['## Overview', tableOf(overview), 'The best figure of a row is in bold, unless its runs differ in scale.']
      : []),
    sheet.tests.length > 0 ? '## Results' : '',
    ...chartGroupsOf(sheet).flatMap((group) => groupBlocks(group, sheet)),
    ...detailTables(systems).flatMap((table) => [`### ${escaped(table.title)}`, tableOf(table)]),
    ...systems.flatMap((system) =>
      remarksOf(system).flatMap(([heading, lines]) => [
        `## ${heading}${systems.length > 1 ? `: ${escaped(system.label)}` : ''}`,
        bullets(plainText(lines)),
      ]),
    ),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}
