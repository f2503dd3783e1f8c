import { count, size, time } from '../../../util/format.js';
import { estimateBytesWritten } from '../../../workload/cost.js';
import type { SuitePlan, TestPlan } from '../../../suites/plan.js';
import { diagnosticLines } from '../phrases.js';
import { paragraphs, table } from '../table.js';
import { fileRow } from './plan.js';

const range = (least: string, most: string): string => (least === most ? least : `${least} to ${most}`);

function testRow({ title, runs, mostRuns, durationNs, bytesToWrite }: TestPlan): string[] {
  return [
    title,
    range(count(runs), count(mostRuns)),
    durationNs === null ? 'by speed' : time(durationNs),
    bytesToWrite === null ? 'by speed' : bytesToWrite === 0 ? 'nothing' : size(bytesToWrite),
  ];
}

function writesOf(plan: SuitePlan): string {
  const { bytesToWrite, knownBytesToWrite, layoutBytes, prepareBytes, writingNs, atMost } = plan;
  if (bytesToWrite === 0) return 'nothing';
  const parts = [
    layoutBytes > 0 && `${size(layoutBytes)} of layout`,
    prepareBytes > 0 && `${size(prepareBytes)} of preparation`,
  ].filter(Boolean);
  const known = `${size(knownBytesToWrite)}${parts.length > 0 ? ` (${parts.join(', ')})` : ''}`;
  if (bytesToWrite !== null) return known;
  const [least, most] = [writingNs, atMost.writingNs];
  const isOpenEnded =
    least === 0 ||
    plan.tests.some((test) => test.runs > 0 && test.bytesToWrite === null && test.writingNs === 0) ||
    plan.prepare.some(({ settings }) => estimateBytesWritten(settings) === Infinity);
  const amounts = [
    knownBytesToWrite > 0 && known,
    least > 0 &&
      `as much as the target takes in ${range(time(least), time(most))} (${range(size(least / 10), size(most / 10))} for each 100 MB/s)`,
    isOpenEnded && "an amount that depends on the target's speed",
  ];
  return amounts.filter(Boolean).join(', and ');
}

function timeOf({ durationNs, knownDurationNs, atMost, layoutBytes }: SuitePlan): string {
  if (knownDurationNs === 0 && durationNs === null) return "depends on the target's speed";
  const known = range(time(knownDurationNs), time(atMost.knownDurationNs));
  if (durationNs === null) return `${known}, and more that depends on the target's speed`;
  return layoutBytes > 0 ? `${known}, after the layout` : known;
}

/** For a suite that wears a drive, before it starts. */
export const wearWarning = (plan: SuitePlan): string =>
  `${plan.suite.name} will write ${writesOf(plan)}. It will take ${timeOf(plan)}.`;

export function suitePlanText(plan: SuitePlan): string {
  const { suite, tests, files, spaceBytes, memoryBytes, warnings } = plan;
  const running = tests.filter(({ error }) => error === null);
  const totals = [
    ...new Map(files.map(fileRow).map((row) => [row.join(), row])).values(),
    ...(spaceBytes > 0 ? [['space', size(spaceBytes)]] : []),
    ['writes', writesOf(plan)],
    ...(memoryBytes > 0 ? [['memory', size(memoryBytes)]] : []),
    ['time', timeOf(plan)],
  ];
  return paragraphs(
    [`${suite.name} suite, version ${suite.version}${suite.scale === 1 ? '' : `, scaled by ${suite.scale}`}`],
    running.length > 0
      ? table([['', 'runs', 'a run takes', 'and writes'], ...running.map(testRow)])
      : ['No test is to run.'],
    tests.flatMap(({ title, error }) => (error === null ? [] : `${title} cannot run: ${error}`)),
    running.length > 0 ? table(totals, 2) : [],
    [...new Set(diagnosticLines(warnings, 1))],
    ['This is a dry run: nothing was written.'],
  );
}
