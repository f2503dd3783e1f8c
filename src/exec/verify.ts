import { IodynoError } from '../model/errors.js';
import type { VerifyOptions } from '../model/options.js';
import type { ReadBack, Verification } from '../model/result.js';
import { exactSize } from '../util/format.js';
import { requireMemory } from '../plan/capacity.js';
import { scanJobs } from '../plan/setup-jobs.js';
import type { VerifyCheckpoint, VerifyRun } from '../plan/data-spec.js';
import type { Range } from '../plan/job-spec.js';
import { unsupportedByNodeFs } from '../workload/node-fs-limits.js';
import { resolveRegion } from '../plan/region.js';
import { openExisting } from '../target/guards.js';
import { locate } from '../target/locate.js';
import { inspectHost } from '../target/machine.js';
import { LIMITS } from '../model/limits.js';
import { readVerifyOptions } from '../workload/run-options.js';
import { runSetupJobs, type OpenTarget } from './setup.js';
import { evict, readBack } from './read-back.js';
import { withHandles } from './session.js';
import { RunController } from './run-controller.js';

const endOf = ({ offset, blocks, blockSize }: VerifyRun): number => offset + blocks * blockSize;

// The description comes from the disk, and is about to size buffers and threads.
function isPlausible({ run: writing, job, settled, minSettled }: VerifyCheckpoint): boolean {
  const { blockSize, blocks, jobs, offset, stamp, seed } = writing;
  const isSized = blockSize > 0 && blockSize <= LIMITS.blockBytes && blockSize % 512 === 0 && offset % 512 === 0;
  return (
    isSized &&
    job < jobs &&
    jobs <= Math.min(blocks, LIMITS.jobs) &&
    [endOf(writing), stamp, seed, settled, minSettled].every(Number.isSafeInteger) &&
    stamp < 8e15
  );
}

/** The newest writings that no newer one overlaps, each with a trail for every job. */
function latestWritings(found: readonly VerifyCheckpoint[]): { latest: VerifyCheckpoint[][]; superseded: number } {
  const byStamp = new Map<number, VerifyCheckpoint[]>();
  for (const trail of found.filter(isPlausible)) {
    if (!byStamp.has(trail.run.stamp)) byStamp.set(trail.run.stamp, []);
    byStamp.get(trail.run.stamp)!.push(trail);
  }
  const newestFirst = [...byStamp.values()].toSorted((a, b) => b[0]!.run.stamp - a[0]!.run.stamp);
  const writings = newestFirst.map((trails) => trails[0]!.run);
  const latest = newestFirst.flatMap((trails, i) => {
    const writing = writings[i]!;
    if (writings.slice(0, i).some((newer) => newer.offset < endOf(writing) && writing.offset < endOf(newer))) return [];
    const minSettled = Math.max(...trails.map((trail) => trail.minSettled));
    const furthest = new Map(
      trails
        .toSorted((a, b) => a.settled - b.settled || Number(a.sealed) - Number(b.sealed))
        .map((trail) => [trail.job, trail]),
    );
    return [
      Array.from({ length: writing.jobs }, (_, job) => ({
        run: writing,
        job,
        settled: Math.max(furthest.get(job)?.settled ?? 0, minSettled),
        minSettled,
        sealed: furthest.get(job)?.sealed ?? false,
      })),
    ];
  });
  return { latest, superseded: writings.length - latest.length };
}

async function findWritings(bench: OpenTarget, { offset, size }: Range): Promise<ReturnType<typeof latestWritings>> {
  const { path } = bench.site;
  if (bench.machine.missingAddon) throw unsupportedByNodeFs('verify', bench.machine);
  await evict(bench, offset, size);
  const reports = await runSetupJobs(bench, 'verify', (access) => scanJobs(access, offset, offset + size));
  const findings = reports.flatMap((report) => report.findings ?? []);
  if (findings.some(({ sawUnknownVersion }) => sawUnknownVersion)) {
    throw new IodynoError(
      'UNKNOWN_FORMAT',
      `${path} holds blocks that a newer iodyno wrote`,
      'Upgrade iodyno to check them',
    );
  }
  return latestWritings(findings.flatMap(({ checkpoints }) => checkpoints));
}

function nothingToVerify(path: string, why: string): IodynoError {
  const remedy =
    'Give a file or device that was written with verify: true (--verify). Nameless scratch goes when its run ends';
  return new IodynoError('NO_VERIFY_DATA', `${path} ${why}`, remedy);
}

/** Checks what an earlier run wrote with `verify: true`. It only reads, and bad blocks are in the answer, not thrown. */
export async function verify(options: VerifyOptions): Promise<Verification> {
  const read = readVerifyOptions(options, '');
  const controller = new RunController(read);
  return controller.run(() =>
    withHandles(controller, async (handles) => {
      const machine = await inspectHost();
      const site = await locate(handles, read.target, machine.mounts);
      const { path, existing } = site;
      if (!existing?.size)
        throw nothingToVerify(path, site.role === 'scratch' ? 'is a folder' : existing ? 'is empty' : 'does not exist');
      const bench = { handle: await openExisting(handles, site, false, false), site, handles, machine, controller };
      const { latest, superseded } = await findWritings(bench, resolveRegion(read, { ...site, role: 'file' }, false));
      if (latest.length === 0) throw nothingToVerify(path, 'holds no block that was written with verify');

      const writings: ReadBack[] = [];
      for (const trails of latest) {
        const { run: writing } = trails[0]!;
        const end = endOf(writing);
        requireMemory(
          writing.blockSize * writing.jobs,
          'A block for each job',
          'Check it on a larger machine',
          machine,
        );
        if (end > existing.size) {
          const problem = `${path} holds ${exactSize(existing.size)}, but was written up to ${exactSize(end)}`;
          throw new IodynoError('TARGET_TRUNCATED', problem, 'The rest is lost: find out what cut it short');
        }
        const { found, ending } = await readBack(bench, trails);
        if (ending && found.badBlockCount === 0) throw ending;
        writings.push(found);
        if (ending) break;
      }
      const ok = writings.every(({ badBlockCount }) => badBlockCount === 0);
      return {
        kind: 'verification',
        schemaVersion: 1,
        target: site.info,
        ok,
        superseded,
        writings: writings.toSorted((a, b) => a.offset - b.offset),
      };
    }),
  );
}
