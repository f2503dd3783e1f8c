// Which tests and metrics of several scorecards share a chart.
import type { Result, Settings } from '../../model/result.js';
import type { Metric, Scorecard, ScorecardTest } from '../../model/scorecard.js';
import { standardError } from '../statistics.js';
import { type Footnote, type Member, metricFootnotes, testFootnotes } from './footnotes.js';
import { formatTestId } from './parameters.js';
import { resultToScorecard, formatTestTitle } from './scorecard.js';
import { conflicts, statedOf, valueText } from './test-settings.js';

/** One metric of one test. `system` is an index into `LineUp.systems`, here and below. */
export interface Chart extends Pick<Metric, 'name' | 'unit' | 'higherIsBetter'> {
  /** Only the systems that have the figure, in order. */
  bars: { system: number; metric: Metric }[];
  /** Those that hold for this metric alone. The test's hold too. */
  footnotes: Footnote[];
}

export interface AlignedTest {
  /** Not unique: tests of one id whose settings differ are lined up apart. */
  id: string;
  /** The systems' own if they agree on it, with the settings that set it apart from another test of its id. */
  title: string;
  /** The systems that have the test, in order, also those on which it failed. */
  entries: { system: number; test: ScorecardTest }[];
  charts: Chart[];
  footnotes: Footnote[];
}

export interface AlignedResults {
  /** The scorecards, in order, with labels made unique. */
  systems: Scorecard[];
  /** In order of first appearance. Every test of every system is in exactly one. */
  tests: AlignedTest[];
}

interface Group {
  binding: Map<string, string | number | boolean>;
  members: Member[];
}

/** Keeps the work linear where every system has other settings. Identical settings are found at any number. */
const MOST_GROUPS_TRIED = 64;

/** A result becomes a scorecard with a test for each workload, each of which holds the result. */
export function asScorecard(report: Result | Scorecard): Scorecard {
  if (report.kind === 'scorecard') return report;
  const scorecard = resultToScorecard(report);
  return { ...scorecard, tests: scorecard.tests.map((test) => ({ ...test, results: [report] })) };
}

export function withUniqueLabels(scorecards: readonly Scorecard[]): Scorecard[] {
  const taken = new Set(scorecards.map(({ label }) => label));
  const lastNumbers = new Map<string, number>();
  return scorecards.map((scorecard) => {
    let nth = (lastNumbers.get(scorecard.label) ?? 0) + 1;
    while (nth > 1 && taken.has(`${scorecard.label} (${nth})`)) nth++;
    lastNumbers.set(scorecard.label, nth);
    return nth === 1 ? scorecard : { ...scorecard, label: `${scorecard.label} (${nth})` };
  });
}

function groupsById(systems: readonly Scorecard[]): Map<string, Group[]> {
  const byId = new Map<string, Group[]>();
  const bySettings = new Map<string, Group>();

  /** False if no group takes it. With `isChoosy`, only one of the same engine does, and none is begun. */
  function place(member: Member, isChoosy: boolean): boolean {
    const { id, binding, values } = member.stated;
    const settings = JSON.stringify([id, ...binding]);
    const groups = byId.get(id) ?? byId.set(id, []).get(id)!;
    const fits = (group: Group | undefined): boolean =>
      group !== undefined &&
      group.members.at(-1)!.system !== member.system &&
      (!isChoosy || group.members[0]!.stated.values.get('engine') === values.get('engine')) &&
      conflicts(binding, group.binding).length === 0;
    let group = [bySettings.get(settings), ...groups.slice(0, MOST_GROUPS_TRIED)].find(fits);
    if (!group && isChoosy) return false;
    if (!group) groups.push((group = { binding: new Map(), members: [] }));
    bySettings.set(settings, group);
    group.members.push(member);
    for (const [key, value] of binding) group.binding.set(key, value);
    return true;
  }

  for (const [system, scorecard] of systems.entries()) {
    const members = scorecard.tests.map((test) => ({ system, test, stated: statedOf(scorecard, test) }));
    // An engine that iodyno chose may stand beside any other, and is best beside itself.
    for (const member of members.filter((one) => !place(one, true))) place(member, false);
  }
  return byId;
}

/** CrystalDiskMark gives one speed for a mix of reads and writes, and we give one for each. */
function mixedTotals({ metrics }: ScorecardTest): Metric[] {
  return ['iops', 'bandwidth'].flatMap((statistic) => {
    const [read, write, mixed] = ['read', 'write', 'mixed'].map((op) =>
      metrics.find(({ name }) => name === `${op}.${statistic}`),
    );
    if (!read || !write || mixed) return [];
    const isPaired = read.samples.length === write.samples.length;
    const samples = isPaired ? read.samples.map((sample, i) => sample + write.samples[i]!) : [];
    const value =
      read.aggregate === 'best' && isPaired && samples.length > 0
        ? samples.reduce((a, b) => Math.max(a, b))
        : read.value + write.value;
    return { ...read, name: `mixed.${statistic}`, value, samples, standardError: standardError(samples) };
  });
}

function chartsOf({ members }: Group, systems: readonly Scorecard[]): Chart[] {
  const charts = new Map<string, Chart>();
  const hasTotals = members.some(({ test }) => test.metrics.some(({ name }) => name.startsWith('mixed.')));
  for (const { system, test } of members) {
    for (const metric of hasTotals ? [...mixedTotals(test), ...test.metrics] : test.metrics) {
      const { name, unit, higherIsBetter } = metric;
      const key = `${name}\0${unit}\0${higherIsBetter}`;
      if (!charts.has(key)) charts.set(key, { name, unit, higherIsBetter, bars: [], footnotes: [] });
      charts.get(key)!.bars.push({ system, metric });
    }
  }
  for (const chart of charts.values()) chart.footnotes = metricFootnotes(chart.bars, systems);
  return [...charts.values()];
}

/** A sweep's "depth 1" means something only among its own tests, and a scaled test's title holds only for itself. */
function titleIn({ members }: Group): string {
  const { test, stated } = members.find((member) => !('scale' in member.test.parameters)) ?? members[0]!;
  const shape = test.parameters as unknown as Settings;
  const isShared = members.every((member) => member.test.title === test.title);
  return !isShared && typeof shape.blockSize === 'number' && formatTestId(shape) === stated.id
    ? formatTestTitle(shape)
    : test.title;
}

function keysThatSplit(groups: readonly Group[]): string[] {
  const seen: Group['binding'] = new Map();
  const keys = new Set<string>();
  for (const { binding } of groups) {
    for (const key of conflicts(binding, seen)) keys.add(key);
    for (const [key, value] of binding) seen.set(key, value);
  }
  return [...keys];
}

/**
 * Tests match by id. A parameter that a source does not state matches anything, and tests whose stated settings differ
 * stay apart. The length of a run, an engine that iodyno chose and what `scale` shrank are footnotes instead.
 */
export function alignResults(reports: readonly (Result | Scorecard)[]): AlignedResults {
  const systems = withUniqueLabels(reports.map(asScorecard));
  const tests = [...groupsById(systems)].flatMap(([id, groups]) => {
    const splitBy = keysThatSplit(groups);
    const systemsWithIt = new Set(groups.flatMap(({ members }) => members.map(({ system }) => system))).size;
    const areTitlesDistinct = new Set(groups.map(titleIn)).size === groups.length;
    return groups.map((group): AlignedTest => {
      const { binding, members } = group;
      // A sweep's titles tell its tests apart already.
      const isTold = members.length === systemsWithIt && areTitlesDistinct;
      const apart = (isTold ? [] : splitBy).flatMap((key) =>
        binding.has(key) ? `${key} ${valueText(key, binding.get(key)!)}` : [],
      );
      return {
        id,
        title: titleIn(group) + (apart.length > 0 ? ` (${apart.join(', ')})` : ''),
        entries: members.map(({ system, test }) => ({ system, test })),
        charts: chartsOf(group, systems),
        footnotes: testFootnotes(members, systems, members.length < systemsWithIt ? splitBy : []),
      };
    });
  });
  const places = new Map(
    systems
      .flatMap((system) => system.tests)
      .map((test, i) => [test, i] as const)
      .toReversed(),
  );
  const placeOf = ({ entries }: AlignedTest): number => places.get(entries[0]!.test)!;
  return { systems, tests: tests.toSorted((a, b) => placeOf(a) - placeOf(b)) };
}
