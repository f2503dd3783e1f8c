// A suite and its options, as the series runner takes them.
import { withExecutorProvider } from '../cluster/with-executor.js';
import { sum } from '../util/lists.js';
import { AbortError, IodynoError } from '../model/errors.js';
import type { Finding, Scorecard, ScorecardTest } from '../model/scorecard.js';
import { list, plural, size, time } from '../util/format.js';
import { BlockStage } from '../experiment/series/block-stage.js';
import type { BlockTrial } from '../experiment/series/block-trial.js';
import { requireFewRuns } from '../experiment/series/options.js';
import type { Programme } from '../experiment/series/programme.js';
import type { Stage } from '../experiment/series/trial.js';
import { LOCAL, type ExecutorProvider } from '../exec/executor.js';
import { isRecord } from '../input/readers.js';
import { AppTrial } from './app-trial.js';
import type { App } from './app.js';
import { commitTimes } from './block/wal.js';
import { cast, OVERRIDDEN, preparation, type Survey, survey, type Test } from './cast.js';
import { APPS, optionsOf, SUITES } from './catalogue.js';
import { type BlockEntry, type Definition, readDefinition } from './definition.js';
import { type Options, readOptions } from './options.js';
import { computeDigest } from './digest.js';
import { requireSameStorage, requireSameSuite } from './resume.js';
import { selected } from './selection.js';

export interface SuiteProgramme extends Programme {
  suite: NonNullable<Scorecard['suite']>;
}

const LONG_RUN_NS = 20e9;

const blockOf = ({ entry }: Test): BlockEntry | null => ('requests' in entry ? entry : null);

/** A file that is not written beforehand is used up by its first test, so it is not shared. */
function shareFile(a: BlockEntry | null, b: BlockEntry | null): boolean {
  if (!a || !b) return false;
  const isPlain = ({ regime: { prepare, steadyState, freshFile } }: BlockEntry): boolean =>
    prepare.length === 0 && !steadyState && !freshFile;
  if (!isPlain(a) || !isPlain(b)) return a.regime === b.regime;
  return [...a.requests, ...b.requests].every(({ layout }) => layout === 'written');
}

function stagesOf(tests: readonly Test[], options: Options, venues: ExecutorProvider): Stage[] {
  const groups: Test[][] = [];
  for (const [i, test] of tests.entries()) {
    if (i > 0 && shareFile(blockOf(tests[i - 1]!), blockOf(test))) groups.at(-1)!.push(test);
    else groups.push([test]);
  }
  return groups.map((group) => {
    const first = group[0]!;
    if (first.trial instanceof AppTrial) return first.trial;
    const { prepare, steadyState, freshFile } = blockOf(first)!.regime;
    return new BlockStage(
      group.map(({ trial }) => trial as BlockTrial),
      {
        prepare: prepare.map(({ request }) => preparation(request, options)),
        forgives: 'tests',
        rounds: steadyState && { shuffleSeed: null, steadyState },
        freshFile,
        venues,
      },
    );
  });
}

/** Rounds follow their preconditioning with no pause, so a steady-state test is done only when all of its kind are. */
function stillToRun(tests: readonly Test[], earlier: Scorecard | null): Test[] {
  const statuses = new Map(earlier?.tests.map(({ id, status }) => [id, status]));
  const isDone = (test: Test): boolean => {
    const regime = blockOf(test)?.regime;
    if (!regime?.steadyState) return statuses.get(test.id) === 'complete';
    const own = tests.filter((other) => blockOf(other)?.regime === regime).map(({ id }) => statuses.get(id));
    return own.includes('complete') && own.every((status) => status === 'complete' || status === 'skipped');
  };
  return tests.filter((test) => !isDone(test));
}

function requireUse(options: Options, tests: readonly Test[], name: string): void {
  const apps = tests.flatMap(({ entry }) => ('app' in entry ? entry.app : []));
  const known = optionsOf(apps).map(({ key }) => key);
  const [unused] = [
    ...Object.keys(options.ofApps).filter((key) => !known.includes(key)),
    ...(apps.length === tests.length ? OVERRIDDEN.filter((key) => options[key] !== null) : []),
  ];
  if (unused) throw new IodynoError('INVALID_OPTION', `No test of ${name} takes ${unused}`, 'Drop it');
}

/** What keeps a reader from taking the figures for the published test's. */
function caveatsOf(definition: Definition, options: Options): Omit<Finding, 'inferred' | 'tests'>[] {
  const { name, notes } = definition;
  const { engine, direct, duration, runs } = options;
  const region = typeof options.size === 'number' ? size(options.size) : options.size && `${options.size.percent}%`;
  const changes = Object.entries({ engine, direct, size: region, duration: duration && time(duration), runs })
    .filter(([, value]) => value !== null)
    .map(([key, value]) => (key === 'runs' ? `${plural(Number(value), 'run')} of each test` : `${key} ${value}`));
  const isImitation =
    SUITES.some((builtIn) => builtIn.name === name) &&
    computeDigest(readDefinition(name, APPS), options) !== computeDigest(definition, options);
  return [
    ...(isImitation
      ? [
          {
            code: 'SETTINGS_CHANGED',
            message: `This suite is named ${name}, but its tests are not the built-in one's.`,
          },
        ]
      : []),
    ...(changes.length === 0
      ? []
      : [{ code: 'SETTINGS_CHANGED', message: `This run had ${list(changes)} in place of what ${name} sets.` }]),
    ...notes.map((message) => ({ code: 'SUITE_NOTE', message })),
  ];
}

/** A scorecard holds every interval of every run, and is saved after each test. Long runs would make it 100 MB. */
function intervalFor(tests: readonly Test[], usualNs: number): number {
  const lengths = tests.filter(blockOf).map(({ trial }) => trial.cost.timeNs);
  return lengths.some((ns) => Number.isFinite(ns) && ns >= LONG_RUN_NS) ? 1e9 : usualNs;
}

/** Checks everything that the user gave, and writes nothing. */
export async function programmeOf(
  nameOrDefinition: unknown,
  given: unknown,
  apps: readonly App[] = APPS,
  venues: ExecutorProvider = LOCAL,
): Promise<SuiteProgramme> {
  const definition = readDefinition(nameOrDefinition, apps);
  const options = readOptions(given, apps);
  const { name, version, entries } = definition;
  const { target, scale, only, resume: earlier, onTest, signal, interval, ioTimeout, onProgress } = options;
  if (signal?.aborted) throw new AbortError(signal.reason);
  const suite = { name, version, scale, target: target.path, digest: computeDigest(definition, options, venues.hosts) };
  let surveyed: Promise<Survey> | undefined;
  const look = (): Promise<Survey> => (surveyed ??= survey(options, venues));
  if (earlier) {
    requireSameSuite(earlier, suite);
    requireSameStorage(earlier, (await look()).system);
  }

  const all = await cast(entries, options, look);
  requireUse(options, all, name);
  const chosen = only && selected(all, only, 'only');
  const wanted = all.filter((test) => chosen?.has(test) ?? true);
  const tests = stillToRun(wanted, earlier);
  const roundsOf = (test: Test): number => blockOf(test)?.regime.steadyState?.mostRounds ?? test.trial.runsLeft;
  requireFewRuns(sum(tests.map(roundsOf)), 1);
  const stages = stagesOf(tests, options, venues);

  const isIntervalGiven = isRecord(given) && given.interval !== undefined;
  const caveats = caveatsOf(definition, options);
  const kept = (earlier?.findings ?? []).filter(
    (finding) => finding.code.endsWith('STEADY') && !tests.some(({ id }) => finding.tests.includes(id)),
  );
  return {
    label: options.label ?? earlier?.label ?? target.path,
    suite,
    stages,
    ...(earlier && { resumes: { earlier, order: all.map(({ id }) => id) } }),
    preface: (rows: readonly ScorecardTest[]) => [
      ...caveats.map((caveat) => ({ ...caveat, inferred: false, tests: rows.map(({ id }) => id) })),
      ...kept,
    ],
    conclude: commitTimes,
    onTest,
    supervision: { signal, interval: isIntervalGiven ? interval : intervalFor(tests, interval), ioTimeout, onProgress },
  };
}

/** `work` may make the suite's programme any number of times. With `via`, all of them have the same hosts. */
export function withSuite<T>(
  nameOrDefinition: unknown,
  given: unknown,
  work: (makeProgramme: () => Promise<SuiteProgramme>) => Promise<T>,
): Promise<T> {
  return withExecutorProvider(isRecord(given) ? given.via : undefined, (venues) =>
    work(() => programmeOf(nameOrDefinition, given, APPS, venues)),
  );
}
