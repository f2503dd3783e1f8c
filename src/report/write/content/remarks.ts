// What a report says of a scorecard in words.
import { groupBy } from '../../../util/lists.js';
import type { Diagnostic } from '../../../model/result.js';
import type { Finding, Scorecard, ScorecardTest } from '../../../model/scorecard.js';
import { scaleOf } from '../../../analysis/scorecard/test-settings.js';
import { plural } from '../../../util/format.js';
import { diagnosticLines } from '../phrases.js';
import { STATUS_LINES } from '../text/result.js';
import { hostLines } from './hosts.js';

const MOST_NAMED = 3;

export interface Remark {
  text: string;
  isWarning: boolean;
}

export const toRemarks = (lines: readonly string[], isWarning: boolean = false): Remark[] =>
  lines.map((text) => ({ text, isWarning }));

export const plainText = (remarks: readonly Remark[]): string[] => remarks.map(({ text }) => text);

const STATUS_LABELS = { complete: null, skipped: 'skipped', stopped: 'cut short', failed: 'failed' };

/** Null for a test that completed. */
export const statusLabel = ({ status, error }: ScorecardTest): string | null =>
  STATUS_LABELS[status] ?? (error ? status : null);

/** The status and its reason. Null for a test that completed. */
export const problemOf = (test: ScorecardTest): string | null =>
  test.error ? `${statusLabel(test)}: ${test.error}` : statusLabel(test);

const firstAndOthers = (names: readonly string[]): string =>
  `${names[0]} and ${plural(names.length - 1, 'other test')}`;

/** What must be known before any figure is read. */
export function cautionsOf(scorecard: Scorecard): string[] {
  const { status, tests, findings } = scorecard;
  const scale = scaleOf(scorecard);
  const isExplained = status === 'failed' && tests.some(({ error }) => error);
  return [
    ...(scale === 1 ? [] : [`Scaled by ${scale}: with other sizes and times, these are not the published tests.`]),
    ...findings.flatMap(({ code, message }) => (code === 'SETTINGS_CHANGED' ? message : [])),
    ...(isExplained ? [] : (STATUS_LINES[status] ?? [])),
  ];
}

/** Those that the cautions have not given already. */
export const findingsOf = ({ findings }: Scorecard): Finding[] =>
  findings.filter(({ code }) => code !== 'SCALED' && code !== 'SETTINGS_CHANGED');

function factsOf({ facts = {} }: ScorecardTest): string[] {
  const stated = Object.entries(facts).map(([key, value]) => `${key} ${value}`);
  return stated.length > 0 ? [`Ran with ${stated.join(', ')}.`] : [];
}

export const testNotesOf = (test: ScorecardTest): string[] => [...(test.notes ?? []), ...factsOf(test)];

/** Each distinct note, after `prefix` and the tests that it applies to. */
export function notesOf({ tests }: Scorecard, prefix: string = 'note'): string[] {
  const all = tests.flatMap((test) => testNotesOf(test).map((note) => ({ note, title: test.title })));
  return groupBy(all, ({ note }) => note).map((alike) => {
    const titles = alike.map(({ title }) => title);
    const named = titles.length > MOST_NAMED ? firstAndOthers(titles) : titles.join('; ');
    const head = titles.length === tests.length ? prefix : `${prefix} (${named})`.trimStart();
    return head ? `${head}: ${alike[0]!.note}` : alike[0]!.note;
  });
}

export const diagnosticsIn = ({ results }: ScorecardTest): Diagnostic[] =>
  results.flatMap(({ diagnostics }) => diagnostics);

/** Runs repeat a diagnostic with different figures, so the first of each code and severity stands for the others. */
export function diagnosticsOf({ tests }: Scorecard): Remark[] {
  const all = tests.flatMap(({ results }) =>
    // One run can have several diagnostics of a code, such as one for each operation. `nth` keeps those apart.
    results.flatMap(({ diagnostics }) =>
      groupBy(diagnostics, ({ code, workload }) => [code, workload]).flatMap((ofCode) =>
        ofCode.map((diagnostic, nth) => ({ ...diagnostic, nth })),
      ),
    ),
  );
  return groupBy(all, ({ code, severity, nth }) => [code, severity, nth]).flatMap((alike) => {
    const first = alike[0]!;
    const names = [...new Set(alike.map(({ workload }) => workload))];
    const isVerbatim = alike.every(({ message }) => message === first.message);
    const isListed =
      names.length === 1 || (isVerbatim && (names.length <= MOST_NAMED || names.length === tests.length));
    const shown = (isListed ? names : [firstAndOthers(names)]).map((workload) => ({ ...first, workload }));
    return toRemarks(diagnosticLines(shown, tests.length), first.severity === 'warning');
  });
}

/** Tests that ended in the same words are named together. */
export const problemsOf = ({ tests }: Scorecard): string[] =>
  groupBy(
    tests.filter(({ error }) => error),
    problemOf,
  ).map((alike) => `${alike.map(({ title }) => title).join('; ')}: ${problemOf(alike[0]!)}`);

/** Everything that goes under a system's name, by heading. */
export function remarksOf(scorecard: Scorecard): [heading: string, remarks: Remark[]][] {
  const all: [string, Remark[]][] = [
    ['Tests that did not finish', toRemarks(problemsOf(scorecard))],
    ['Hosts', toRemarks(hostLines(scorecard))],
    ['Findings', toRemarks(findingsOf(scorecard).map(({ message }) => message))],
    ['Diagnostics', diagnosticsOf(scorecard)],
    ['Notes', toRemarks(notesOf(scorecard))],
  ];
  return all.filter(([, remarks]) => remarks.length > 0);
}

export const labelledCautions = (systems: readonly Scorecard[]): string[] =>
  systems.flatMap((system) =>
    cautionsOf(system).map((line) => (systems.length > 1 ? `${system.label}: ${line}` : line)),
  );
