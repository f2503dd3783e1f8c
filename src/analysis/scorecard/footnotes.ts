// What a reader should know before comparing the bars of one chart.
import type { Metric, Scorecard, ScorecardTest } from '../../model/scorecard.js';
import { count, list } from '../../util/format.js';
import { IMPLIED_PARAMETERS } from './parameters.js';
import { scaleOf, type Stated, valueText } from './test-settings.js';

export interface Footnote {
  /** A whole sentence, which names the systems. It holds users' text, to be escaped. */
  text: string;
  /** The systems that it is about. */
  systems: number[];
}

export interface Member {
  system: number;
  test: ScorecardTest;
  stated: Stated;
}

const MOST_NAMED = 4;

export function some(items: readonly string[]): string {
  const others = items.length - MOST_NAMED + 1;
  return list(others > 1 ? [...items.slice(0, MOST_NAMED - 1), `${count(others)} others`] : items);
}

const named = (indexes: readonly number[], systems: readonly Scorecard[]): string =>
  some(indexes.map((system) => systems[system]!.label));

/** The systems under each answer, leaving out those with none. */
function systemsBy<T extends { system: number }>(
  items: readonly T[],
  answerOf: (item: T) => string | undefined,
): [answer: string, systems: number[]][] {
  const found = new Map<string, number[]>();
  for (const item of items) {
    const answer = answerOf(item);
    if (answer !== undefined && !found.get(answer)?.push(item.system)) found.set(answer, [item.system]);
  }
  return [...found];
}

function scaled(members: readonly Member[], systems: readonly Scorecard[]): Footnote[] {
  const scaleIn = ({ system }: Member): string | undefined =>
    scaleOf(systems[system]!) === 1 ? undefined : String(scaleOf(systems[system]!));
  return systemsBy(members, scaleIn).map(([scale, which]) => ({
    text: `${named(which, systems)} ran at scale ${scale}, not at the suite's own sizes and times.`,
    systems: which,
  }));
}

function differing(members: readonly Member[], systems: readonly Scorecard[], key: string): Footnote[] {
  const answers = systemsBy(members, ({ test: { facts = {} }, stated: { values } }) => {
    const value = values.get(key) ?? (Object.hasOwn(facts, key) ? facts[key] : undefined);
    return value === undefined ? undefined : valueText(key, value);
  });
  if (answers.length < 2) return [];
  const parts = answers.slice(0, MOST_NAMED).map(([value, which]) => `${value} for ${named(which, systems)}`);
  if (answers.length > MOST_NAMED) parts.push('and more');
  return [{ text: `They differ in ${key}: ${parts.join('; ')}.`, systems: answers.flatMap(([, which]) => which) }];
}

function unstated(members: readonly Member[], systems: readonly Scorecard[], keys: readonly string[]): Footnote[] {
  const lackOf = ({ system, stated }: Member): string | undefined =>
    // Our own runs leave out only what does not apply.
    systems[system]!.system !== null
      ? undefined
      : list(
          keys.filter((key) => !stated.values.has(key)),
          'or',
        ) || undefined;
  return systemsBy(members, lackOf).map(([lack, which]) => ({
    text: `${named(which, systems)} ${which.length === 1 ? 'does' : 'do'} not state ${lack}, which may differ.`,
    systems: which,
  }));
}

/** `splitBy` holds the settings in which other tests of this id differ. */
export function testFootnotes(
  members: readonly Member[],
  systems: readonly Scorecard[],
  splitBy: readonly string[],
): Footnote[] {
  const keys = new Set<string>();
  for (const { stated } of members)
    for (const [key, value] of stated.values) if (IMPLIED_PARAMETERS.get(key) !== value) keys.add(key);
  const facts = members.flatMap(({ test }) => Object.keys(test.facts ?? {}));
  const apart = { text: `Runs that differ from these in ${list(splitBy, 'or')} are shown apart.`, systems: [] };
  return [
    ...scaled(members, systems),
    ...[...new Set([...keys, ...facts])].flatMap((key) => differing(members, systems, key)),
    ...unstated(members, systems, [...keys]),
    ...(splitBy.length > 0 ? [apart] : []),
  ];
}

export function metricFootnotes(
  bars: readonly { system: number; metric: Metric }[],
  systems: readonly Scorecard[],
): Footnote[] {
  const footnotes: Footnote[] = [];
  const best = bars.filter(({ metric }) => metric.aggregate === 'best').map(({ system }) => system);
  if (best.length > 0 && best.length < bars.length)
    footnotes.push({
      text: `The figure is the best pass for ${named(best, systems)}, and else the mean.`,
      systems: best,
    });
  const scales = new Set(bars.map(({ system }) => scaleOf(systems[system]!)));
  if (scales.size > 1 && bars[0]!.metric.unit === 's') {
    const which = bars.map(({ system }) => system).filter((system) => scaleOf(systems[system]!) !== 1);
    const text = `The time of ${named(which, systems)} is for another amount of work, and cannot be compared.`;
    footnotes.push({ text, systems: which });
  }
  return footnotes;
}
