import { groupBy } from '../../../util/lists.js';
import type { Scorecard } from '../../../model/scorecard.js';
import { type AlignedResults, alignResults } from '../../../analysis/scorecard/align.js';
import { cdmText } from '../cdm.js';
import { applicationOf, chartGroupsOf } from '../content/bar-charts.js';
import { labelledCautions, remarksOf } from '../content/remarks.js';
import { systemRows } from '../content/system-table.js';
import { detailTables, overviewOf } from '../content/tables.js';
import { fitted, paragraphsOf, tableText, wrapped } from '../table.js';
import { barsText } from './bars.js';
import { scorecardText } from './scorecard.js';

const USUAL_WIDTH = 80;
const WIDEST_CHART = 110;

const chartWidth = (width: number | undefined): number => Math.min(width ?? USUAL_WIDTH, WIDEST_CHART);

/** As a list, since a column for each system would leave no room for a processor's name. */
function systemLines(systems: readonly Scorecard[], width: number): string[] {
  const rows = systemRows(systems);
  const lines = rows.flatMap(({ name, values, differs }) => {
    const stated = values.flatMap((value, i) => (value ? { value, label: systems[i]!.label } : []));
    if (stated.length === systems.length && new Set(values).size === 1) return `  ${name}: ${values[0]}`;
    const alike = groupBy(stated, ({ value }) => value);
    return [
      `${differs ? '*' : ' '} ${name}`,
      ...alike.map((same) => `    ${same.map(({ label }) => label).join(', ')}: ${same[0]!.value}`),
    ];
  });
  const heading = `Systems: ${systems.map(({ label }) => label).join(', ')}${rows.some(({ differs }) => differs) ? ' (* differs)' : ''}`;
  return [heading, ...lines].flatMap((line) => wrapped(line, width, '      '));
}

function manyText(lined: AlignedResults, width: number): string {
  const { systems } = lined;
  const overview = overviewOf(lined);
  const remarks = systems.flatMap((system) =>
    remarksOf(system).map(([heading, lines]) =>
      fitted([`${heading}: ${system.label}`, ...lines.map(({ text }) => `- ${text}`)], width),
    ),
  );
  return paragraphsOf([
    systemLines(systems, width),
    fitted(labelledCautions(systems), width),
    overview ? tableText(overview, width) : wrapped('These systems have no figures for a test in common.', width),
    ...chartGroupsOf(lined).flatMap((group) => barsText(group, chartWidth(width))),
    ...detailTables(systems).map((table) => tableText(table, width)),
    ...remarks,
  ]);
}

/** Tables, then bar charts. */
export function sideBySideText(lined: AlignedResults, width?: number): string {
  const [only, second] = lined.systems;
  if (!only || second) return manyText(lined, width ?? USUAL_WIDTH);
  // The table above the charts has given the reasons and the scale.
  const charts = chartGroupsOf(lined).flatMap((group) =>
    group.charts.length > 0 ? barsText({ ...group, footnotes: [] }, chartWidth(width)) : [],
  );
  return scorecardText(only, width, only.source ? [...charts, systemLines([only], width ?? Infinity)] : charts);
}

/** A suite's scorecard, in the form in which people know that suite. */
export function suiteText(scorecard: Scorecard, width?: number): string {
  if (scorecard.suite?.name.startsWith('cdm')) return cdmText([scorecard], width);
  const isReviewed = scorecard.suite?.name.startsWith('pts') || scorecard.tests.some(applicationOf);
  return isReviewed ? sideBySideText(alignResults([scorecard]), width) : scorecardText(scorecard, width);
}
