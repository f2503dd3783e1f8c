import type { Change, Comparison } from '../../../model/experiment.js';
import { count } from '../../../util/format.js';
import { formatInUnit } from '../../../analysis/scorecard/metrics.js';
import { paragraphs, table } from '../table.js';

function signed(percent: number | null): string {
  if (percent === null) return '?';
  if (percent >= 1e4) return 'over +9,999%';
  const amount = Math.abs(percent);
  return `${percent < 0 ? '-' : '+'}${amount < 99.95 ? amount.toFixed(1) : count(amount)}%`;
}

export function changeCells(change: Change): [before: string, after: string, change: string, interval: string] {
  const { baseline, candidate, unit, changePercent, lowPercent, highPercent } = change;
  const interval = lowPercent === null ? '?' : `${signed(lowPercent)} to ${signed(highPercent)}`;
  return [formatInUnit(baseline.value, unit), formatInUnit(candidate.value, unit), signed(changePercent), interval];
}

/** The last column is the verdict. */
export function changeRows({ changes }: Comparison): string[][] {
  const rows = changes.map((change, i) => [
    change.test === changes[i - 1]?.test ? '' : change.title,
    change.metric,
    ...changeCells(change),
    `${change.baseline.samples}, ${change.candidate.samples}`,
    change.regression ? 'worse: a regression' : change.verdict,
  ]);
  return rows.length > 0 ? [['', '', 'baseline', 'candidate', 'change', '95% interval', 'runs', ''], ...rows] : [];
}

export const sideLines = ({ baseline, candidate }: Comparison): string[] => [
  `baseline:  ${baseline}`,
  `candidate: ${candidate}`,
];
export const missingLines = ({ missing }: Comparison): string[] =>
  missing.map((one) => `not compared (${one.title}): ${one.reason}.`);
export const warningLines = ({ warnings }: Comparison): string[] => warnings.map((warning) => `warning: ${warning}`);
export const comparisonVerdict = ({ verdict, reason }: Comparison): string => `${verdict.toUpperCase()}: ${reason}`;

export function comparisonText(comparison: Comparison): string {
  const rows = changeRows(comparison);
  const figures = rows.map((row) => row.slice(0, -1));
  return paragraphs([
    sideLines(comparison),
    table(figures, 2).map((line, i) => `${line}  ${rows[i]!.at(-1)}`.trimEnd()),
    missingLines(comparison),
    warningLines(comparison),
    [comparisonVerdict(comparison)],
  ]);
}
