// Laying out, pre-reading and deleting a clone's files.
import { lstatSync, mkdirSync, rmdirSync, rmSync, statSync, truncateSync } from 'node:fs';
import { dirname } from 'node:path';
import { BULK_BLOCK, layoutJobs } from '../../plan/setup-jobs.js';
import { type FileOptions, randomSeed, type JobSpec, sequentialJob, type Region } from '../../plan/job-spec.js';
import { RunStopped } from '../../exec/setup.js';
import { launch } from '../../exec/launch.js';
import type { RunController } from '../../exec/run-controller.js';
import type { Clone, Crew } from '../compile/crews.js';
import { onPath } from '../compile/file-calls.js';
import type { Ground } from '../compile/ground.js';
import { allocationOf, fillsFiles, type Growth, lengthened } from '../compile/growth.js';
import { ENDLESS } from '../compile/regions.js';
import { ioengineTraits } from '../compile/traits.js';
import { explainJob } from './failures.js';

/** Below this, setting up a queue costs more than it saves. */
const LEAST_TO_QUEUE = 16 * 2 ** 20;

export interface Yard {
  ground: Ground;
  controller: RunController;
}

async function perform(jobs: JobSpec[], { target }: Crew, { ground, controller }: Yard): Promise<void> {
  const { reports } = await launch(jobs, ground.devices, 'layout', controller);
  const failed = reports.findIndex(({ failure }) => failure);
  if (failed >= 0) throw explainJob(reports[failed]!.failure!, jobs[failed]!, jobs, reports[failed]!, target);
  if (controller.stopSignal.aborted) throw new RunStopped();
}

/** One file after another, from end to end. */
function overFiles(regions: Region[], direction: 'read' | 'write', block: number, files: FileOptions): JobSpec {
  const job = sequentialJob(regions[0]!, direction, block);
  return {
    ...job,
    regions,
    order: { shortenLastIo: true, iosPerFile: ENDLESS },
    limits: { passes: { count: 1 } },
    files: { ...files, openLazily: true, maxOpen: 1 },
  };
}

/** Past the page cache, with a queue. False if that cannot be had here. */
async function fillQuickly(one: Growth, files: FileOptions, clone: Clone, crew: Crew, yard: Yard): Promise<boolean> {
  const { name, from, to } = one;
  const alignment = crew.target.directAlignment;
  if (to - from < LEAST_TO_QUEUE || alignment === null || yard.ground.host.unavailable.io_uring) return false;
  const jobs = layoutJobs({ file: 0, alignment, engine: 'io_uring' }, from, to, clone.spec.data).map((job) => ({
    ...job,
    regions: job.regions.map((region) => ({ ...region, file: null, path: name, name, bytesToEof: to - region.offset })),
    sync: crew.job.options.create_fsync ? job.sync : undefined,
    files,
  }));
  const { reports } = await launch(jobs, [], 'layout', yard.controller);
  return reports.every(({ failure, cutShort }) => !failure && !cutShort);
}

async function grow(growth: Growth[], clone: Clone, crew: Crew, yard: Yard): Promise<void> {
  const { options } = crew.job;
  const files = { create: true, allocation: allocationOf(options) };
  if (!fillsFiles(options)) {
    // The null engine's one I/O on each file opens it, which is when it gets its space.
    const regions = growth.map(({ name, to }) => ({
      file: null,
      path: name,
      name,
      offset: 0,
      size: 1,
      bytesToEof: to,
    }));
    return perform([{ ...overFiles(regions, 'write', 1, files), engine: 'null' }], crew, yard);
  }
  const regions: Region[] = [];
  for (const one of growth) {
    if (await fillQuickly(one, files, clone, crew, yard)) continue;
    regions.push({ file: null, path: one.name, name: one.name, offset: one.from, size: one.to - one.from });
  }
  if (regions.length === 0) return;
  const rules = { ...files, dropCacheOnClose: true };
  const job = overFiles(regions, 'write', BULK_BLOCK, rules);
  await perform(
    [{ ...job, sync: { onClose: options.create_fsync }, data: clone.spec.data, seed: randomSeed() }],
    crew,
    yard,
  );
}

/** A file that is as long as it should be would pass for one that is laid out. */
function undo({ name, isNew, from }: Growth): void {
  try {
    if (isNew && lstatSync(name).isFile()) rmSync(name);
    else if (statSync(name).size > from) truncateSync(name, from);
  } catch {
    // What stopped the layout is the failure to report.
  }
}

export async function layOut(clone: Clone, crew: Crew, yard: Yard): Promise<void> {
  const { needs } = ioengineTraits(crew.job.options);
  const makesNames = needs === 'nothing' && crew.job.options.ioengine !== 'null';
  const names = (makesNames ? clone.spec.regions : clone.growth).map(({ name }) => name!);
  for (const folder of new Set(needs === 'directories' ? names : names.map((name) => dirname(name)))) {
    onPath('create', folder, () => mkdirSync(folder, { recursive: true }));
  }
  const growth = lengthened(crew.job.options, clone.growth);
  if (growth.length === 0) return;
  try {
    await grow(growth, clone, crew, yard);
  } catch (error) {
    growth.forEach(undo);
    throw error;
  }
}

export async function preRead(crew: Crew, yard: Yard): Promise<void> {
  if (ioengineTraits(crew.job.options).needs) return;
  const jobs = crew.clones.flatMap(({ spec }) => {
    const regions = spec.regions.flatMap(({ file, name, offset, size }) => {
      const there = file === null ? (statSync(name!, { throwIfNoEntry: false })?.size ?? 0) - offset : size;
      return there > 0 ? { file, path: name, name, offset, size: Math.min(size, there) } : [];
    });
    return regions.length > 0 ? overFiles(regions, 'read', BULK_BLOCK, {}) : [];
  });
  if (jobs.length > 0) await perform(jobs, crew, yard);
}

/** Never a device, and a folder only if it is what the engine works on. */
export function unlinkFiles({ clones, job: { options } }: Crew): void {
  if (options.ioengine === 'null') return;
  for (const { name } of clones.flatMap(({ spec }) => spec.regions)) {
    onPath('unlink', name!, () => {
      const status = statSync(name!, { throwIfNoEntry: false });
      if (status?.isFile()) rmSync(name!, { force: true });
      else if (status?.isDirectory() && options.ioengine.startsWith('dir')) rmdirSync(name!);
    });
  }
}
