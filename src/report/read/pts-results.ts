// A Phoronix file goes result by result, and scorecards go system by system.
import type { Scorecard, ScorecardSource, ScorecardTest } from '../../model/scorecard.js';
import { standardError } from '../../analysis/statistics.js';
import { conversionNotes, figureOf, importedScorecard, testOf, times } from './imported.js';
import type { Meaning } from './pts-tests.js';

export const PTS = 'Phoronix Test Suite';

export interface PtsEntry {
  system: string;
  /** Null where the test failed. */
  value: number | null;
  samples?: number[];
  standardError?: number;
  runs?: number;
  aggregate?: 'mean' | 'best';
  error?: string;
  /** In place of the result's: a file that iodyno wrote gives each system's own settings. */
  meaning?: Meaning;
}

export interface PtsResult {
  meaning: Meaning;
  /** Of the program that was run. */
  version: string;
  entries: PtsEntry[];
}

export type PtsSystem = Pick<Scorecard, 'startedAt' | 'systemTable'>;

/** `Key: value, Key: value`, where a value may hold commas. */
export function systemRows(line: string): [key: string, value: string][] {
  return line.split(/, (?=[A-Z][\w /-]{0,40}: )/).flatMap((part): [string, string][] => {
    const colon = part.indexOf(': ');
    return colon > 0 ? [[part.slice(0, colon).trim(), part.slice(colon + 2).trim()]] : [];
  });
}

function addEntry(test: ScorecardTest, { metric, factorFor }: Meaning, entry: PtsEntry): void {
  if (entry.value === null) {
    if (test.metrics.length === 0) test.error = entry.error || 'It gave no result.';
    return;
  }
  const factor = factorFor(entry.value);
  const samples = (entry.samples ?? []).map((sample) => times(sample, factor));
  const stated = entry.standardError === undefined ? null : times(entry.standardError, factor);
  const figure = figureOf(metric, times(entry.value, factor), {
    aggregate: entry.aggregate ?? 'mean',
    samples,
    standardError: standardError(samples) ?? stated,
    ...(entry.runs ? { runs: entry.runs } : {}),
  });
  Object.assign(test, { status: 'complete', error: null }).metrics.push(figure);
  const notes = conversionNotes(factor);
  if (notes.length > 0) test.notes = notes;
}

/** Results that differ only in their unit become one test. A system with no result at all is left out. */
export function ptsScorecards(
  results: readonly PtsResult[],
  systems: ReadonlyMap<string, PtsSystem>,
  source: ScorecardSource,
  startedAt: string,
): Scorecard[] {
  const testsOf = new Map([...systems.keys()].map((label) => [label, [] as ScorecardTest[]]));
  const open = new Map<string, ScorecardTest>();
  for (const { meaning: shared, version, entries } of results) {
    for (const entry of entries) {
      const { meaning = shared } = entry;
      const key = JSON.stringify([meaning.test, entry.system]);
      let test = open.get(key);
      if (!test || test.metrics.some((metric) => metric.name === meaning.metric.name)) {
        test = testOf(meaning.test, { status: 'failed', ...(version ? { facts: { version } } : {}) });
        open.set(key, test);
        if (!testsOf.get(entry.system)?.push(test)) testsOf.set(entry.system, [test]);
      }
      addEntry(test, meaning, entry);
    }
  }
  return [...testsOf]
    .filter(([, tests]) => tests.length > 0)
    .map(([label, tests]) => importedScorecard({ label, startedAt, ...systems.get(label), source, tests }));
}
