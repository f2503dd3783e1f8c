import { sumBy } from '../util/lists.js';
import { IodynoError } from '../model/errors.js';
import type { BadBlock, ReadBack } from '../model/result.js';
import { count, plural } from '../util/format.js';
import type { JobReport } from '../backend/operations.js';
import { type Access, checkJob, finalizeJob } from '../plan/setup-jobs.js';
import type { VerifyCheckpoint, VerifyRun } from '../plan/data-spec.js';
import type { JobSpec } from '../plan/job-spec.js';
import { windowNs, joinWindows, sumDirections } from '../analysis/totals.js';
import { trySetupJobs, runSetupJobs, type OpenTarget } from './setup.js';

let lastStamp = 0;

/** Microseconds since 1970, and never the same twice. */
export function freshStamp(): number {
  lastStamp = Math.max(lastStamp + 1, Date.now() * 1000 + Math.floor(Math.random() * 1000));
  return lastStamp;
}

/** Flushes the writing's region and drops it from the cache, so that what is read next comes from storage. */
export async function evict({ handles, handle, site }: OpenTarget, offset: number, size: number): Promise<void> {
  await handles.act('evict', { file: handle.file, offset, size }, site.path);
}

const evictWriting = (bench: OpenTarget, { offset, blocks, blockSize }: VerifyRun): Promise<void> =>
  evict(bench, offset, blocks * blockSize);

/** `trails` has one entry for each job of one writing. What was found is kept, even if `ending` cut the reading short. */
export async function readBack(
  bench: OpenTarget,
  trails: readonly VerifyCheckpoint[],
): Promise<{ found: ReadBack; ending: Error | null }> {
  const { run: writing } = trails[0]!;
  await evictWriting(bench, writing);
  const { reports, ending } = await trySetupJobs(bench, 'verify', (access) =>
    trails.map((trail) => checkJob(access, trail)),
  );
  const findings = reports.flatMap((report) => report.findings ?? []);
  const found = {
    writtenAt: new Date(writing.stamp / 1000).toISOString(),
    seed: writing.seed,
    offset: writing.offset,
    size: writing.blocks * writing.blockSize,
    blockSize: writing.blockSize,
    jobs: writing.jobs,
    sealed: trails.every((trail) => trail.sealed),
    complete: ending === null,
    blocks: sumBy(reports, (report) => sumDirections(report, 'count')),
    durationNs: windowNs({ window: reports.map((report) => report.window).reduce(joinWindows) }),
    badBlockCount: sumBy(findings, ({ badCount }) => badCount),
    badBlocks: findings
      .flatMap(({ bad }) => bad)
      .map(({ offset, kind, intendedOffset }): BadBlock => ({
        offset,
        kind,
        meantFor: kind === 'misdirected' ? intendedOffset : null,
      }))
      .toSorted((a, b) => a.offset - b.offset),
  };
  return { found, ending };
}

/** How far each job of a run that has just ended got. */
export function trailsOf(writing: VerifyRun, reports: readonly JobReport[]): VerifyCheckpoint[] {
  const writes = reports.map((report) => report.findings?.writes ?? 0);
  // The seal is a job's first write, if it made none.
  const minSettled = Math.max(Math.min(...writes), 1);
  return writes.map((settled, job) => ({ run: writing, job, settled, sealed: true, minSettled }));
}

/** Records each trail in its job's first block, unless that is bad: the seal would wipe out the evidence. */
export async function seal(
  bench: OpenTarget,
  trails: readonly VerifyCheckpoint[],
  { badBlocks }: ReadBack,
): Promise<void> {
  const bad = new Set(badBlocks.map(({ offset }) => offset));
  const sealsFor = (access: Access): JobSpec[] =>
    trails
      .map((trail) => finalizeJob(access, { ...trail, settled: Math.max(trail.settled, 1) }))
      .filter(({ regions }) => !bad.has(regions[0]!.offset));
  await runSetupJobs(bench, 'verify', sealsFor);
  await evictWriting(bench, trails[0]!.run);
}

export function verifyFailed({ badBlocks, badBlockCount, blocks }: ReadBack, path: string): IodynoError {
  const named = badBlocks.slice(0, 5).map(({ kind, offset }) => `${kind} at offset ${offset}`);
  return new IodynoError(
    'VERIFY_FAILED',
    `${count(badBlockCount)} of ${plural(blocks, 'block')} in ${path} did not read back as written: ${named.join(', ')}${badBlockCount > named.length ? ', and more' : ''}`,
    'Unless something else wrote there, do not trust this storage with data',
  );
}
