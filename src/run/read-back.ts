import { IodynoError } from '../contract/errors.js';
import type { BadBlock, ReadBack } from '../contract/result.js';
import { count, plural } from '../contract/words.js';
import type { JobReport } from '../native/operations.js';
import { type Access, checkJob, sealJob } from '../plan/chore-jobs.js';
import type { JobSpec, Trail, Writing } from '../plan/job-spec.js';
import { durationOf, spanOf, sumOf } from '../result/totals.js';
import { runChore, type Workbench } from './chores.js';

let lastStamp = 0;

/** Microseconds since 1970, and never the same twice. */
export function freshStamp(): number {
  lastStamp = Math.max(lastStamp + 1, Date.now() * 1000 + Math.floor(Math.random() * 1000));
  return lastStamp;
}

/** Flushes the writing's region and drops it from the cache, so that what is read next comes from storage. */
export async function evict({ handles, handle, site }: Workbench, offset: number, size: number): Promise<void> {
  await handles.act('evict', { file: handle.file, offset, size }, site.path);
}

const evictWriting = (bench: Workbench, { offset, blocks, blockSize }: Writing): Promise<void> =>
  evict(bench, offset, blocks * blockSize);

/** `trails` has one entry for each job of one writing. */
export async function readBack(bench: Workbench, trails: readonly Trail[]): Promise<ReadBack> {
  const { writing } = trails[0]!;
  await evictWriting(bench, writing);
  const reports = await runChore(bench, 'verify', (access) => trails.map((trail) => checkJob(access, trail)));
  const findings = reports.flatMap((report) => report.findings ?? []);
  return {
    writtenAt: new Date(writing.stamp / 1000).toISOString(),
    seed: writing.seed,
    offset: writing.offset,
    size: writing.blocks * writing.blockSize,
    blockSize: writing.blockSize,
    jobs: writing.jobs,
    sealed: trails.every((trail) => trail.sealed),
    blocks: reports.reduce((sum, report) => sum + sumOf(report, 'count'), 0),
    durationNs: durationOf({ window: reports.map((report) => report.window).reduce(spanOf) }),
    badBlockCount: findings.reduce((sum, { badCount }) => sum + badCount, 0),
    badBlocks: findings
      .flatMap(({ bad }) => bad)
      .map(({ offset, kind, meantFor }): BadBlock => ({
        offset,
        kind,
        meantFor: kind === 'misdirected' ? meantFor : null,
      }))
      .toSorted((a, b) => a.offset - b.offset),
  };
}

/** Reads back what the jobs have just written, then records in each one's first block how far it got. */
export async function checkAndSeal(
  bench: Workbench,
  writing: Writing,
  reports: readonly JobReport[],
): Promise<ReadBack> {
  const trails = reports.map((report, job) => ({ writing, job, settled: report.findings?.writes ?? 0, sealed: true }));
  const found = await readBack(bench, trails);
  // A seal on a bad block would wipe out the evidence.
  const bad = new Set(found.badBlocks.map(({ offset }) => offset));
  const sealsFor = (access: Access): JobSpec[] =>
    trails
      .map((trail) => sealJob(access, { ...trail, settled: Math.max(trail.settled, 1) }))
      .filter(({ regions }) => !bad.has(regions[0]!.offset));
  await runChore(bench, 'verify', sealsFor);
  await evictWriting(bench, writing);
  return found;
}

export function verifyFailed({ badBlocks, badBlockCount, blocks }: ReadBack, path: string): IodynoError {
  const named = badBlocks.slice(0, 5).map(({ kind, offset }) => `${kind} at offset ${offset}`);
  return new IodynoError(
    'VERIFY_FAILED',
    `${count(badBlockCount)} of ${plural(blocks, 'block')} in ${path} did not read back as written: ${named.join(', ')}${badBlockCount > named.length ? ', and more' : ''}`,
    'Unless something else wrote there, do not trust this storage with data',
  );
}
