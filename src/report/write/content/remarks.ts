// What a report says of a scorecard in words.
import { groupBy } from '../../../util/lists.js';
import type { Diagnostic } from '../../../model/result.js';
import type { Finding, Scorecard, ScorecardTest } from '../../../model/scorecard.js';
import { scaleOf } from '../../../analysis/scorecard/test-settings.js';
import { diagnosticLines } from '../phrases.js';
import { STATUS_LINES } from '../text/result.js';
import { hostLines } from './hosts.js';

const MOST_NAMED = 3;

/** Null for a test that ran to its end. */
export function problemOf({ status, error }: ScorecardTest): string | null {
  const word = { complete: null, skipped: 'unavailable', stopped: 'cut short', failed: 'failed' }[status];
  return error ? `${word ?? status}: ${error}` : word;
}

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

/** Each once, with the tests that it is about. */
export function notesOf({ tests }: Scorecard): string[] {
  const all = tests.flatMap((test) => testNotesOf(test).map((note) => ({ note, title: test.title })));
  return groupBy(all, ({ note }) => note).map((alike) => {
    const titles = alike.map(({ title }) => title);
    const named = titles.length > MOST_NAMED ? [titles[0], `likewise ${titles.length - 1} more`] : titles;
    return `note${titles.length === tests.length ? '' : ` (${named.join('; ')})`}: ${alike[0]!.note}`;
  });
}

export const diagnosticsIn = ({ results }: ScorecardTest): Diagnostic[] =>
  results.flatMap(({ diagnostics }) => diagnostics);

/** Runs repeat a diagnostic with other figures in it. One of each kind stands for the rest. */
function condensed(tests: readonly ScorecardTest[]): Diagnostic[] {
  const all = tests.flatMap(diagnosticsIn);
  return groupBy(all, ({ code, message }) => [code, message.replace(/\d[\d.,]*( \S+)?/g, '')]).flatMap((alike) => {
    const names = [...new Set(alike.map(({ workload }) => workload))];
    const isVerbatim = alike.every(({ message }) => message === alike[0]!.message);
    const isListed =
      names.length === 1 || (isVerbatim && (names.length <= MOST_NAMED || names.length === tests.length));
    return (isListed ? names : [`${names[0]}; likewise ${names.length - 1} more`]).map((workload) => ({
      ...alike[0]!,
      workload,
    }));
  });
}

export const diagnosticsOf = ({ tests }: Scorecard): string[] => diagnosticLines(condensed(tests), tests.length);

/** Tests that ended in the same words are named together. */
export const problemsOf = ({ tests }: Scorecard): string[] =>
  groupBy(
    tests.filter(({ error }) => error),
    problemOf,
  ).map((alike) => `${alike.map(({ title }) => title).join('; ')}: ${problemOf(alike[0]!)}`);

/** Everything that goes under a system's name, by heading. */
export function remarksOf(scorecard: Scorecard): [heading: string, lines: string[]][] {
  const all: [string, string[]][] = [
    ['Tests that did not finish', problemsOf(scorecard)],
    ['Hosts', hostLines(scorecard)],
    ['Findings', findingsOf(scorecard).map(({ message }) => message)],
    ['Diagnostics', diagnosticsOf(scorecard)],
    ['Notes', notesOf(scorecard)],
  ];
  return all.filter(([, lines]) => lines.length > 0);
}

export const labelledCautions = (systems: readonly Scorecard[]): string[] =>
  systems.flatMap((system) =>
    cautionsOf(system).map((line) => (systems.length > 1 ? `${system.label}: ${line}` : line)),
  );
