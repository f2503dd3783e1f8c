// Checks a suite's definition, and gives its tests as one list, with those of the suites that it includes.
import { IodynoError } from '../model/errors.js';
import { count } from '../util/format.js';
import { MAX_RUNS } from '../experiment/series/options.js';
import { type Method, ONCE, type SteadyRule } from '../experiment/series/trial.js';
import {
  flag,
  integer,
  invalid,
  isRecord,
  listOf,
  oneOf,
  optional,
  pastLimit,
  type Read,
  type Reader,
  record,
  text,
} from '../input/readers.js';
import { readWorkloads } from '../workload/run-options.js';
import { duration } from '../input/units.js';
import type { WorkloadRequest } from '../workload/workload.js';
import type { App } from './app.js';
import { named, SUITES } from './catalogue.js';

const MOST_TESTS = 1024;

/** A workload as the suite wrote it, which the digest needs, and as it was parsed. */
export interface SuiteWorkload {
  given: Record<string, unknown>;
  request: WorkloadRequest;
}

/** What the block tests of one definition have in common. */
export interface Regime {
  prepare: SuiteWorkload[];
  steadyState: SteadyRule | null;
  freshFile: boolean;
}

interface Common {
  title: string | null;
  method: Method;
  /** The `only` of each include that brought it in. A filter is the same object for all the tests that it is about. */
  filters: { words: string[]; key: string }[];
}

export interface BlockEntry extends Common {
  workloads: SuiteWorkload[];
  requests: WorkloadRequest[];
  regime: Regime;
  wholeSweeps: boolean;
  tracked: boolean;
}

export interface AppEntry extends Common {
  app: App;
  parameters: Record<string, unknown>;
  key: string;
}

export type Entry = BlockEntry | AppEntry;

export interface Definition {
  name: string;
  version: number;
  notes: string[];
  entries: Entry[];
}

export const readWords: Reader<string[]> = (value, key) =>
  typeof value === 'string' ? [text(value, key)] : listOf(text, MOST_TESTS)(value, key);

const runs: Reader<Method['runs']> = (value, key) => {
  if (typeof value !== 'string') return integer(1, MAX_RUNS)(value, key);
  if (/^\s*ph/i.test(value)) return oneOf(['phoronix', 'phoronix-2017'])(value, key);
  throw invalid(key, value, "Give a number without quotes, or 'phoronix' or 'phoronix-2017'");
};

const METHOD_KEYS = {
  runs: optional(runs, null),
  unscoredRuns: optional(integer(0, MAX_RUNS), null),
  aggregate: optional(oneOf(['mean', 'best']), null),
  idleBeforeTest: optional(duration(0), null),
  idleBeforeRun: optional(duration(0), null),
};

function methodOf(given: Read<typeof METHOD_KEYS>, otherwise: Method): Method {
  return {
    runs: given.runs ?? otherwise.runs,
    unscoredRuns: given.unscoredRuns ?? otherwise.unscoredRuns,
    aggregate: given.aggregate ?? otherwise.aggregate,
    idleBeforeTestNs: given.idleBeforeTest ?? otherwise.idleBeforeTestNs,
    idleBeforeRunNs: given.idleBeforeRun ?? otherwise.idleBeforeRunNs,
  };
}

/** Suite files get passed around, so one never chooses what is written over. */
const readSuiteWorkloads: Reader<SuiteWorkload[]> = (value, key) => {
  const requests = readWorkloads(value, key);
  const given = [value].flat() as Record<string, unknown>[];
  if (requests.every(({ target }) => target === null))
    return requests.map((request, i) => ({ given: given[i]!, request }));
  throw new IodynoError(
    'INVALID_OPTION',
    `${key} has a target`,
    'Drop it: a suite runs on the target that it is given',
  );
};

const anyRecord: Reader<Record<string, unknown>> = (value, key) => {
  if (isRecord(value)) return value;
  throw invalid(key, value, 'Give an object');
};

const steadyKeys = record({
  window: optional(integer(2, MAX_RUNS), 5),
  mostRounds: optional(integer(2, MAX_RUNS), 25),
});
const steadyState: Reader<SteadyRule> = (value, key) => {
  const rule = steadyKeys(value, key);
  if (rule.mostRounds >= rule.window) return rule;
  throw invalid(`${key}.mostRounds`, rule.mostRounds, `Give at least the window's ${count(rule.window)}`);
};

const title = optional(text, null);
const HINTS = { name: 'title', repeat: 'runs', workloads: 'workload' };
const BLOCK_KEYS = {
  title,
  workload: readSuiteWorkloads,
  wholeSweeps: optional(flag, false),
  tracked: optional(flag, false),
};
const APP_KEYS = { title, app: text, parameters: optional(anyRecord, {}) };
const INCLUDE_KEYS = { include: named(SUITES), only: optional(readWords, null) };
const SUITE_KEYS = {
  $schema: optional(text, null),
  name: text,
  version: optional(integer(1), 1),
  summary: optional(text, null),
  notes: optional(readWords, []),
  prepare: optional(readSuiteWorkloads, []),
  steadyState: optional(steadyState, null),
  freshFile: optional(flag, false),
  tests: listOf(anyRecord, MOST_TESTS),
};

/** Every key that a suite file may hold, apart from a workload's. */
export const DEFINITION_KEYS: readonly string[] = [
  ...Object.keys({ ...SUITE_KEYS, ...METHOD_KEYS, ...BLOCK_KEYS, ...APP_KEYS, ...INCLUDE_KEYS }),
  'window',
  'mostRounds',
];

function blockEntry(test: Record<string, unknown>, key: string, method: Method, regime: Regime): BlockEntry {
  const given = record({ ...BLOCK_KEYS, ...METHOD_KEYS }, HINTS)(test, key);
  const { workload: workloads, wholeSweeps, tracked } = given;
  const requests = workloads.map(({ request }) => request);
  if (tracked && !regime.steadyState) throw invalid(`${key}.tracked`, true, 'Give the suite a steadyState, or drop it');
  if (regime.steadyState && given.runs !== null)
    throw invalid(`${key}.runs`, given.runs, 'steadyState decides: drop it');
  return {
    title: given.title,
    method: methodOf(given, method),
    filters: [],
    workloads,
    requests,
    regime,
    wholeSweeps,
    tracked,
  };
}

/** `value` is a built-in suite's name, or a definition. */
export function readDefinition(value: unknown, apps: readonly App[]): Definition {
  const definition = typeof value === 'string' ? named(SUITES)(value, 'the suite') : value;
  if (!isRecord(definition)) throw invalid('the suite', value, "Give a suite's name, or an object with name and tests");
  if (definition.kind === 'scorecard' || definition.kind === 'result')
    throw new IodynoError(
      'INVALID_OPTION',
      `That is a saved ${definition.kind}, not a suite`,
      'Read it with iodyno report, or continue a scorecard with iodyno suite NAME --output FILE --resume',
    );
  const given = record({ ...SUITE_KEYS, ...METHOD_KEYS }, { repeat: 'runs', description: 'summary' })(definition, '');
  const { name, version, prepare, freshFile } = given;
  const regime = { prepare, steadyState: given.steadyState, freshFile };
  if (freshFile && (regime.steadyState || prepare.length > 0))
    throw invalid(
      'freshFile',
      true,
      'prepare and steadyState are about one file that all runs share: drop one or the other',
    );
  if (regime.steadyState && given.runs !== null) throw invalid('runs', given.runs, 'steadyState decides: drop it');
  const method = methodOf({ ...given, runs: regime.steadyState?.window ?? given.runs }, ONCE);
  const notes = [...given.notes];

  const entriesOf = (test: Record<string, unknown>, key: string): Entry[] => {
    if ('workload' in test || 'workloads' in test) return [blockEntry(test, key, method, regime)];
    if (!('app' in test || 'include' in test))
      throw new IodynoError(
        'INVALID_OPTION',
        `${key} has no workload, app or include`,
        'Give one, as in { "workload": { "pattern": "randread" } }',
      );
    if (regime.steadyState) throw invalid(key, test, 'With steadyState, give only tests that have a workload');
    if ('app' in test) {
      const own = record({ ...APP_KEYS, ...METHOD_KEYS }, HINTS)(test, key);
      const app = named(apps)(own.app, `${key}.app`);
      return [{ title: own.title, method: methodOf(own, method), filters: [], app, parameters: own.parameters, key }];
    }
    const { include, only } = record(INCLUDE_KEYS)(test, key);
    const included = readDefinition(include, apps);
    const filter = only ? [{ words: only, key: `${key}.only` }] : [];
    notes.push(...included.notes);
    return included.entries.map((entry) => ({ ...entry, filters: [...entry.filters, ...filter] }));
  };
  const entries: Entry[] = [];
  for (const [i, test] of given.tests.entries()) {
    if (entries.push(...entriesOf(test, `tests[${i}]`)) > MOST_TESTS)
      throw pastLimit('the number of tests, with those included', entries.length, count(MOST_TESTS));
  }
  if (prepare.length > 0 && !entries.some((entry) => 'regime' in entry && entry.regime === regime))
    throw new IodynoError('INVALID_OPTION', "prepare is for the suite's own block tests, and it has none", 'Drop it');
  return { name, version, notes: [...new Set(notes)], entries };
}
