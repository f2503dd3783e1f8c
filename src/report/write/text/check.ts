import type { Check, JudgedLimit } from '../../../model/experiment.js';
import { time } from '../../../util/format.js';
import { formatInUnit } from '../../../analysis/scorecard/metrics.js';
import { diagnosticLines, findingLines, joinPhrases } from '../phrases.js';
import { hostBlocks } from '../content/hosts.js';
import { paragraphs, table } from '../table.js';
import { workloadBlocks } from './result.js';

export const limitName = ({ workload, metric, host }: JudgedLimit): string =>
  `${workload === null ? metric : `${workload}: ${metric}`}${host === undefined ? '' : ' of each host'}`;

export const limitBounds = ({ min, max, unit }: JudgedLimit): string =>
  joinPhrases(min !== null && `min ${formatInUnit(min, unit)}`, max !== null && `max ${formatInUnit(max, unit)}`);

function limitRow(limit: JudgedLimit): string[] {
  const [value, low, high] = [limit.value, limit.low, limit.high].map((one) =>
    one === null ? '?' : formatInUnit(one, limit.unit),
  );
  return [limitName(limit), limitBounds(limit), value!, `${low} to ${high}`, limit.verdict];
}

export const limitRows = ({ limits }: Check): string[][] => [
  ['', 'limit', 'measured', '95% bounds', ''],
  ...limits.map(limitRow),
];

export const checkVerdict = ({ verdict, reason, budgetNs, elapsedNs }: Check): string =>
  `${verdict.toUpperCase()} after ${time(elapsedNs)} of a ${time(budgetNs)} budget: ${reason}`;

export const presetLines = ({ preset }: Check): string[] =>
  preset ? [`${preset.name} preset, version ${preset.version}. Source: ${preset.source}.`] : [];

export function checkText(check: Check, width: number = Infinity): string {
  const { preset, result, scorecard } = check;
  // A preset's settings are deliberate, so notes that suggest changing them would mislead.
  const diagnostics = result?.diagnostics.filter(({ severity }) => !preset || severity === 'warning') ?? [];
  return paragraphs([
    presetLines(check),
    ...(result?.workloads.flatMap((workload) => workloadBlocks(workload, width)) ?? []),
    ...(result ? hostBlocks(result, width) : []),
    diagnosticLines(diagnostics, result?.workloads.length ?? 0),
    findingLines(scorecard?.findings ?? []),
    table(limitRows(check), 5),
    [checkVerdict(check)],
  ]);
}
