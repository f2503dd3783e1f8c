// fio's JSON, of versions 2 and 3.
import { getSystemErrorMap } from 'node:util';
import { groupBy, sum } from '../../util/lists.js';
import type { Scorecard, ScorecardTest } from '../../model/scorecard.js';
import { isRecord } from '../../input/readers.js';
import { bytesIn, type Fields, fieldsOf, latencyFigures, numberOf, speedFigures } from './fio-figures.js';
import { directionsOf, type FioOptions, fioTestName, namedOnly } from './fio-options.js';
import { importedScorecard, type Origin, refuse, testOf } from './imported.js';

const SIDES = ['read', 'write', 'trim', 'mixed'];
const TOTAL = 'All clients';
const ALIASES: ReadonlyMap<string, string> = new Map([
  ['readwrite', 'rw'],
  ['blocksize', 'bs'],
  ['blocksize_range', 'bsrange'],
  ['timeout', 'runtime'],
]);

interface Job {
  name: string;
  /** Empty, unless it ran on a server. */
  host: string;
  /** Null before fio echoed them. */
  options: FioOptions | null;
  fields: Fields;
}

interface Run {
  version: string;
  printedAtMs: number;
  jobs: Job[];
}

export const isFioDocument = (document: unknown): document is Fields => isRecord(document) && 'fio version' in document;

const textOf = (value: unknown): string => (typeof value === 'string' ? value : '');

function runOf(document: Fields, origin: Origin): Run {
  const entries = document.client_stats ?? document.jobs;
  if (!Array.isArray(entries) || entries.length === 0)
    refuse(origin, "is fio's JSON with no jobs in it", 'See what fio printed when it ran, and run it again');
  // With several servers, each has its own global options.
  const globals = new Map([document['global options'] ?? []].flat().map((one) => [fieldsOf(one).hostname, one]));
  const jobs = entries.map(fieldsOf).map((fields, i): Job => {
    const sides = SIDES.filter((side) => side in fields).map((side) => fieldsOf(fields[side]));
    const lack = ['io_bytes', 'bw', 'iops'].find((key) => sides.some((side) => !Number.isFinite(side[key])));
    if (sides.length === 0 || lack)
      refuse(origin, `is fio's JSON, but job ${i + 1} has no ${lack ? `number for '${lack}'` : 'figures'}`);
    const given = [globals.get(fields.hostname) ?? globals.get(undefined), fields['job options']].filter(isRecord);
    const options = given
      .flatMap((one) => Object.entries(one))
      .map(([key, value]) => [ALIASES.get(key) ?? key, typeof value === 'number' ? String(value) : textOf(value)]);
    const host = textOf(fields.hostname);
    return {
      name: textOf(fields.jobname),
      host,
      options: given.length > 0 ? Object.fromEntries(options) : null,
      fields,
    };
  });
  const printedAtMs = numberOf(document.timestamp_ms) || numberOf(document.timestamp) * 1000;
  return { version: textOf(document['fio version']).replace(/^fio-/, ''), printedAtMs, jobs };
}

const most = (values: readonly number[]): number => values.reduce((a, b) => Math.max(a, b), 0);
const runtimeOf = ({ fields }: Job): number => most(SIDES.map((side) => numberOf(fieldsOf(fields[side]).runtime)));

/** Never more than the truth. `elapsed` is rounded up to a second, and groups of jobs need not overlap. */
const msSoFar = ({ jobs }: Run): number =>
  most(jobs.map((job) => Math.max(runtimeOf(job), (numberOf(job.fields.elapsed) - 1) * 1000)));

/** --status-interval prints the totals so far, again and again: a later document that began before this one. */
function isSupersededBy(run: Run, next: Run | undefined): boolean {
  const jobsIn = ({ jobs }: Run): string => JSON.stringify(jobs.map(({ name, options }) => [name, options]));
  if (!next || jobsIn(run) !== jobsIn(next)) return false;
  const gapMs = next.printedAtMs - run.printedAtMs;
  return run.jobs.every((job) => runtimeOf(job) === 0) || (gapMs >= 0 && gapMs < msSoFar(next));
}

const jobCountOf = (clones: readonly Job[]): number =>
  clones.length > 1 ? clones.length : parseInt(clones[0]!.options?.numjobs ?? '') || 1;

/** One test from the entries that `numjobs` made of one job. */
function testOfClones(clones: readonly Job[], jobs: number = jobCountOf(clones)): ScorecardTest {
  const { name, options } = clones[0]!;
  const sidesOf = (side: string): Fields[] => clones.map(({ fields }) => fieldsOf(fields[side]));
  const moved = SIDES.filter((side) => sidesOf(side).some((one) => bytesIn(one) > 0));
  const testName = fioTestName(name, options, jobs, moved);
  const errno = clones.map(({ fields }) => numberOf(fields.error)).find(Boolean);
  if (errno || moved.length === 0) {
    const meaning = getSystemErrorMap().get(-errno!)?.[1];
    const error = errno ? `fio ended with error ${errno}${meaning ? ` (${meaning})` : ''}.` : 'The job did no I/O.';
    return testOf(testName, { status: 'failed', error });
  }
  const [only, other] = directionsOf(options);
  const opOf = (side: string): string => (side === 'mixed' && only && !other && moved.length === 1 ? only : side);
  const metrics = [
    ...moved.flatMap((side) => speedFigures(opOf(side), sidesOf(side))),
    ...[...moved, 'sync'].flatMap((side) => latencyFigures(opOf(side), sidesOf(side))),
  ];
  const has = (ending: string): boolean => metrics.some((metric) => metric.name.endsWith(ending));
  const notes = [
    has('.mean') && "fio's latency is timed from after submission, and iodyno's from before it.",
    clones.length > 1 && !has('.p99') && 'Percentiles of separate jobs need group_reporting, or the format json+.',
  ].filter((note) => note !== false);
  // With no time limit, it is the amount that ended the run. `mixed` repeats the others where they are given.
  const counted = moved.length > 1 ? moved.filter((side) => side !== 'mixed') : moved;
  const amount = !('duration' in testName.parameters) && { bytes: sum(counted.flatMap(sidesOf).map(bytesIn)) };
  return testOf(testName, { metrics, notes, parameters: { ...testName.parameters, ...amount } });
}

const clonesIn = (jobs: readonly Job[]): Job[][] =>
  groupBy(jobs, ({ name, host, options, fields }) => JSON.stringify([name, host, fields.groupid, options]));

/** Jobs of one group ran at once, and so each had only a share of the disk. */
function testsOf(jobs: readonly Job[]): ScorecardTest[] {
  return groupBy(jobs, ({ fields }) => fields.groupid).flatMap((group) => {
    const tests = clonesIn(group).map((clones) => testOfClones(clones));
    const shared = tests.length > 1 ? ['Other jobs ran at the same time.'] : [];
    return tests.map((test) => ({ ...test, notes: [...(test.notes ?? []), ...shared] }));
  });
}

/** fio's total is one test only if every server ran the same single job. */
function totalOf(total: Job, others: readonly Job[]): ScorecardTest {
  const groups = clonesIn(others);
  const ids = new Set(groups.map((clones) => testOfClones(clones).id));
  const isOneTest = ids.size === 1 && groups.length === new Set(others.map(({ host }) => host)).size;
  if (!isOneTest) return { ...testOfClones([{ ...total, options: null }]), ...namedOnly(TOTAL) };
  return testOfClones([{ ...others[0]!, fields: total.fields }], sum(groups.map(jobCountOf)));
}

function scorecardsOf(run: Run, origin: Origin): Scorecard[] {
  const label = origin.label ?? 'fio';
  const start = new Date(run.printedAtMs - msSoFar(run));
  const startedAt = start.getTime() > 0 && run.printedAtMs > 0 ? start.toISOString() : '';
  const scorecard = (name: string, tests: ScorecardTest[]): Scorecard =>
    importedScorecard({ label: name, startedAt, source: { tool: 'fio', version: run.version }, tests });
  const total = run.jobs.find(({ name, host }) => host && name === TOTAL);
  const jobs = run.jobs.filter((job) => job !== total);
  const hosts = groupBy(jobs, ({ host }) => host);
  const each = hosts.map((ofHost) =>
    scorecard(hosts.length > 1 ? `${label}, ${ofHost[0]!.host}` : label, testsOf(ofHost)),
  );
  return total && hosts.length !== 1 ? [...each, scorecard(`${label}, all hosts`, [totalOf(total, jobs)])] : each;
}

/** Runs that a script appended to one file are one system, until a test comes round again. */
export function readFioJson(documents: readonly Fields[], origin: Origin): Scorecard[] {
  const runs = documents.map((document) => runOf(document, origin));
  const scorecards: Scorecard[] = [];
  let ids = new Set<string>();
  for (const next of runs.flatMap((run, i) => (isSupersededBy(run, runs[i + 1]) ? [] : scorecardsOf(run, origin)))) {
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
