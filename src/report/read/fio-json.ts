// fio's JSON, of versions 2 and 3.
import { getSystemErrorMap } from 'node:util';
import { groupBy, sum } from '../../util/lists.js';
import type { Scorecard, ScorecardTest } from '../../model/scorecard.js';
import { isRecord } from '../../input/readers.js';
import { CANONICAL_NAMES } from '../../fio/parse/option-names.js';
import { ioBytes, type Fields, asFields, latencyFigures, asNumber, speedFigures } from './fio-figures.js';
import { echoedDirections, type EchoedOptions, fioTestName, namedOnly } from './fio-options.js';
import { importedScorecard, type ReportOrigin, refuse, importedTest } from './imported.js';

const DIRECTION_KEYS = ['read', 'write', 'trim', 'mixed'];
const TOTAL = 'All clients';

interface Job {
  name: string;
  /** Empty unless the job ran on a fio server. */
  host: string;
  /** Null for early versions of fio, which do not echo options. */
  options: EchoedOptions | null;
  fields: Fields;
}

interface Run {
  version: string;
  printedAtMs: number;
  jobs: Job[];
}

const asText = (value: unknown): string => (typeof value === 'string' ? value : '');

function parseRun(document: Fields, origin: ReportOrigin): Run {
  const entries = document.client_stats ?? document.jobs;
  if (!Array.isArray(entries) || entries.length === 0)
    refuse(origin, "is fio's JSON with no jobs in it", 'See what fio printed when it ran, and run it again');
  // With several servers, each has its own global options.
  const globals = new Map([document['global options'] ?? []].flat().map((one) => [asFields(one).hostname, one]));
  const jobs = entries.map(asFields).map((fields, i): Job => {
    const directions = DIRECTION_KEYS.filter((direction) => direction in fields).map((direction) =>
      asFields(fields[direction]),
    );
    const missing = ['io_bytes', 'bw', 'iops'].find((key) =>
      directions.some((direction) => !Number.isFinite(direction[key])),
    );
    if (directions.length === 0 || missing)
      refuse(origin, `is fio's JSON, but job ${i + 1} has no ${missing ? `number for '${missing}'` : 'figures'}`);
    const given = [globals.get(fields.hostname) ?? globals.get(undefined), fields['job options']].filter(isRecord);
    const options = given
      .flatMap((one) => Object.entries(one))
      .map(([key, value]) => [
        CANONICAL_NAMES.get(key) ?? key,
        typeof value === 'number' ? String(value) : asText(value),
      ]);
    const [name, host] = [asText(fields.jobname), asText(fields.hostname)];
    return { name, host, options: given.length > 0 ? Object.fromEntries(options) : null, fields };
  });
  const printedAtMs = asNumber(document.timestamp_ms) || asNumber(document.timestamp) * 1000;
  return { version: asText(document['fio version']).replace(/^fio-/, ''), printedAtMs, jobs };
}

const max = (values: readonly number[]): number => values.reduce((a, b) => Math.max(a, b), 0);
const jobRuntimeMs = ({ fields }: Job): number =>
  max(DIRECTION_KEYS.map((direction) => asNumber(asFields(fields[direction]).runtime)));

/** A lower bound: `elapsed` is rounded up to a second, and groups of jobs need not overlap. */
const elapsedMs = ({ jobs }: Run): number =>
  max(jobs.map((job) => Math.max(jobRuntimeMs(job), (asNumber(job.fields.elapsed) - 1) * 1000)));

/** --status-interval prints running totals. `next` supersedes `run` if its jobs started before `run` was printed. */
function isSupersededBy(run: Run, next: Run | undefined): boolean {
  const jobsKey = ({ jobs }: Run): string => JSON.stringify(jobs.map(({ name, options }) => [name, options]));
  if (!next || jobsKey(run) !== jobsKey(next)) return false;
  const gapMs = next.printedAtMs - run.printedAtMs;
  return run.jobs.every((job) => jobRuntimeMs(job) === 0) || (gapMs >= 0 && gapMs < elapsedMs(next));
}

const countJobs = (clones: readonly Job[]): number =>
  clones.length > 1 ? clones.length : parseInt(clones[0]!.options?.numjobs ?? '') || 1;

/** One test from the clones that `numjobs` made of a job. */
function clonesToTest(clones: readonly Job[], jobs: number = countJobs(clones)): ScorecardTest {
  const { name, options } = clones[0]!;
  const directionStats = (direction: string): Fields[] => clones.map(({ fields }) => asFields(fields[direction]));
  const moved = DIRECTION_KEYS.filter((direction) => directionStats(direction).some((one) => ioBytes(one) > 0));
  const testName = fioTestName(name, options, jobs, moved);
  const errno = clones.map(({ fields }) => asNumber(fields.error)).find(Boolean);
  if (errno || moved.length === 0) {
    const meaning = getSystemErrorMap().get(-errno!)?.[1];
    const error = errno ? `fio ended with error ${errno}${meaning ? ` (${meaning})` : ''}.` : 'The job did no I/O.';
    return importedTest(testName, { status: 'failed', error });
  }
  const [only, other] = echoedDirections(options);
  const opName = (direction: string): string =>
    direction === 'mixed' && only && !other && moved.length === 1 ? only : direction;
  const metrics = [
    ...moved.flatMap((direction) => speedFigures(opName(direction), directionStats(direction))),
    ...[...moved, 'sync'].flatMap((direction) => latencyFigures(opName(direction), directionStats(direction))),
  ];
  const has = (ending: string): boolean => metrics.some((metric) => metric.name.endsWith(ending));
  const notes = [
    has('.mean') && "fio's latency is timed from after submission, and iodyno's from before it.",
    clones.length > 1 && !has('.p99') && 'Percentiles of separate jobs need group_reporting, or the format json+.',
  ].filter((note) => note !== false);
  // Without a time limit, the byte count ended the run. `mixed` duplicates the other directions when they are present.
  const counted = moved.length > 1 ? moved.filter((direction) => direction !== 'mixed') : moved;
  const amount = !('duration' in testName.parameters) && { bytes: sum(counted.flatMap(directionStats).map(ioBytes)) };
  return importedTest(testName, { metrics, notes, parameters: { ...testName.parameters, ...amount } });
}

const groupClones = (jobs: readonly Job[]): Job[][] =>
  groupBy(jobs, ({ name, host, options, fields }) => [name, host, fields.groupid, options]);

/** Jobs of one group ran concurrently, so each had only a share of the disk. */
function jobsToTests(jobs: readonly Job[]): ScorecardTest[] {
  return groupBy(jobs, ({ fields }) => fields.groupid).flatMap((group) => {
    const tests = groupClones(group).map((clones) => clonesToTest(clones));
    const shared = tests.length > 1 ? ['Other jobs ran at the same time.'] : [];
    return tests.map((test) => ({ ...test, notes: [...(test.notes ?? []), ...shared] }));
  });
}

/** fio's total is one test only if every server ran the same single job. */
function totalToTest(total: Job, others: readonly Job[]): ScorecardTest {
  const groups = groupClones(others);
  const ids = new Set(groups.map((clones) => clonesToTest(clones).id));
  const isOneTest = ids.size === 1 && groups.length === new Set(others.map(({ host }) => host)).size;
  if (!isOneTest) return { ...clonesToTest([{ ...total, options: null }]), ...namedOnly(TOTAL) };
  return clonesToTest([{ ...others[0]!, fields: total.fields }], sum(groups.map(countJobs)));
}

function runToScorecards(run: Run, origin: ReportOrigin): Scorecard[] {
  const label = origin.label ?? 'fio';
  const start = new Date(run.printedAtMs - elapsedMs(run));
  const startedAt = start.getTime() > 0 && run.printedAtMs > 0 ? start.toISOString() : '';
  const scorecard = (name: string, tests: ScorecardTest[]): Scorecard =>
    importedScorecard({ label: name, startedAt, source: { tool: 'fio', version: run.version }, tests });
  const total = run.jobs.find(({ name, host }) => host && name === TOTAL);
  const jobs = run.jobs.filter((job) => job !== total);
  const hosts = groupBy(jobs, ({ host }) => host);
  const each = hosts.map((ofHost) =>
    scorecard(hosts.length > 1 ? `${label}, ${ofHost[0]!.host}` : label, jobsToTests(ofHost)),
  );
  return total && hosts.length !== 1 ? [...each, scorecard(`${label}, all hosts`, [totalToTest(total, jobs)])] : each;
}

/** Runs appended to one file count as one system, until a test id repeats. */
export function readFioJson(documents: readonly Fields[], origin: ReportOrigin): Scorecard[] {
  const runs = documents.map((document) => parseRun(document, origin));
  const scorecards: Scorecard[] = [];
  let ids = new Set<string>();
  for (const next of runs.flatMap((run, i) => (isSupersededBy(run, runs[i + 1]) ? [] : runToScorecards(run, origin)))) {
    const last = scorecards.at(-1);
    if (last?.label === next.label && !next.tests.some(({ id }) => ids.has(id))) {
      for (const test of next.tests) last.tests.push(test);
      if (next.status === 'complete') last.status = 'complete';
    } else {
      scorecards.push(next);
      ids = new Set();
    }
    for (const { id } of next.tests) ids.add(id);
  }
  return scorecards;
}
