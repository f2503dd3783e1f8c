// The prose of a report: cautions, failures, findings, diagnostics and notes.
import { groupBy } from '../../../util/lists.js';
import type { Diagnostic } from '../../../model/result.js';
import type { Finding, Scorecard, ScorecardTest } from '../../../model/scorecard.js';
import { getScale } from '../../../analysis/scorecard/test-settings.js';
import { plural } from '../../../util/format.js';
import { diagnosticLines } from '../phrases.js';
import { STATUS_LINES } from '../text/result.js';
import { hostLines } from './hosts.js';

const MAX_NAMED = 3;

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
export const describeProblem = (test: ScorecardTest): string | null =>
  test.error ? `${statusLabel(test)}: ${test.error}` : statusLabel(test);

const firstAndOthers = (names: readonly string[]): string =>
  `${names[0]} and ${plural(names.length - 1, 'other test')}`;

/** Shown before any figure, because they change what the figures mean. */
export function listCautions(scorecard: Scorecard): string[] {
  const { status, tests, findings } = scorecard;
  const scale = getScale(scorecard);
  const isExplained = status === 'failed' && tests.some(({ error }) => error);
  return [
    ...(scale === 1 ? [] : [`Scaled by ${scale}: sizes and times differ from the published tests.`]),
    ...findings.flatMap(({ code, message }) => (code === 'SETTINGS_CHANGED' ? message : [])),
    ...(isExplained ? [] : (STATUS_LINES[status] ?? [])),
  ];
}

/** The findings that `listCautions` does not show. */
export const remainingFindings = ({ findings }: Scorecard): Finding[] =>
  findings.filter(({ code }) => code !== 'SCALED' && code !== 'SETTINGS_CHANGED');

function factLines({ facts = {} }: ScorecardTest): string[] {
  const stated = Object.entries(facts).map(([key, value]) => `${key} ${value}`);
  return stated.length > 0 ? [`Ran with ${stated.join(', ')}.`] : [];
}

export const testNotes = (test: ScorecardTest): string[] => [...(test.notes ?? []), ...factLines(test)];

/** Each distinct note, after `prefix` and the tests that it applies to. */
export function noteLines({ tests }: Scorecard, prefix: string = 'note'): string[] {
  const all = tests.flatMap((test) => testNotes(test).map((note) => ({ note, title: test.title })));
  return groupBy(all, ({ note }) => note).map((alike) => {
    const titles = alike.map(({ title }) => title);
    const named = titles.length > MAX_NAMED ? firstAndOthers(titles) : titles.join('; ');
    const head = titles.length === tests.length ? prefix : `${prefix} (${named})`.trimStart();
    return head ? `${head}: ${alike[0]!.note}` : alike[0]!.note;
  });
}

export const testDiagnostics = ({ results }: ScorecardTest): Diagnostic[] =>
  results.flatMap(({ diagnostics }) => diagnostics);

/** Runs repeat a diagnostic with different figures, so the first of each code and severity stands for the others. */
export function summarizeDiagnostics({ tests }: Scorecard): Remark[] {
  return groupBy(tests.flatMap(testDiagnostics), ({ code, severity }) => [code, severity]).flatMap((alike) => {
    const first = alike[0]!;
    const names = [...new Set(alike.map(({ workload }) => workload))];
    const isVerbatim = alike.every(({ message }) => message === first.message);
    const isListed = names.length === 1 || (isVerbatim && (names.length <= MAX_NAMED || names.length === tests.length));
    const shown = (isListed ? names : [firstAndOthers(names)]).map((workload) => ({ ...first, workload }));
    return toRemarks(diagnosticLines(shown, tests.length), first.severity === 'warning');
  });
}

/** Tests with the same error share a line. */
export const problemLines = ({ tests }: Scorecard): string[] =>
  groupBy(
    tests.filter(({ error }) => error),
    describeProblem,
  ).map((alike) => `${alike.map(({ title }) => title).join('; ')}: ${describeProblem(alike[0]!)}`);

/** A system's remarks, by heading. Omits empty sections. */
export function remarkSections(scorecard: Scorecard): [heading: string, remarks: Remark[]][] {
  const all: [string, Remark[]][] = [
    ['Tests that did not finish', toRemarks(problemLines(scorecard))],
    ['Hosts', toRemarks(hostLines(scorecard))],
    ['Findings', toRemarks(remainingFindings(scorecard).map(({ message }) => message))],
    ['Diagnostics', summarizeDiagnostics(scorecard)],
    ['Notes', toRemarks(noteLines(scorecard))],
  ];
  return all.filter(([, remarks]) => remarks.length > 0);
}

export const labelledCautions = (systems: readonly Scorecard[]): string[] =>
  systems.flatMap((system) =>
    listCautions(system).map((line) => (systems.length > 1 ? `${system.label}: ${line}` : line)),
  );
