import type { Change, Comparison } from '../contract/experiment.js';
import { count } from '../contract/words.js';
import { inUnit } from '../experiment/metrics.js';
import { paragraphs, table } from './table.js';

function signed(percent: number | null): string {
  if (percent === null) return '?';
  if (percent >= 1e4) return 'over +9,999%';
  const amount = Math.abs(percent);
  return `${percent < 0 ? '-' : '+'}${amount < 99.95 ? amount.toFixed(1) : count(amount)}%`;
}

export function changeCells(change: Change): [before: string, after: string, change: string, interval: string] {
  const { baseline, candidate, unit, changePercent, lowPercent, highPercent } = change;
  const interval = lowPercent === null ? '?' : `${signed(lowPercent)} to ${signed(highPercent)}`;
  return [inUnit(baseline.value, unit), inUnit(candidate.value, unit), signed(changePercent), interval];
}

export function comparisonText({
  baseline,
  candidate,
  changes,
  missing,
  warnings,
  verdict,
  reason,
}: Comparison): string {
  const rows = changes.map((change, i) => [
    change.test === changes[i - 1]?.test ? '' : change.title,
    change.metric,
    ...changeCells(change),
    `${change.baseline.samples}, ${change.candidate.samples}`,
  ]);
  const verdicts = ['', ...changes.map((change) => (change.regression ? 'worse: a regression' : change.verdict))];
  const lines = table([['', '', 'baseline', 'candidate', 'change', '95% interval', 'runs'], ...rows], 2);
  return paragraphs(
    [`baseline:  ${baseline}`, `candidate: ${candidate}`],
    rows.length > 0 ? lines.map((line, i) => `${line}  ${verdicts[i]}`.trimEnd()) : [],
    missing.map((one) => `not compared (${one.title}): ${one.reason}.`),
    warnings.map((warning) => `warning: ${warning}`),
    [`${verdict.toUpperCase()}: ${reason}`],
  );
}
