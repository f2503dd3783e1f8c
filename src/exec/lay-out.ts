// Gives a plan's files their size and contents. Bytes that exist are always kept, except in kept scratch.
import { mkdir, stat, truncate } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { createError } from '../model/errors.js';
import { action, anyOf, option } from '../model/remedy.js';
import type { Region } from '../plan/job-spec.js';
import { noDirectIo } from '../plan/rules.js';
import type { PlannedFile } from '../plan/run-plan.js';
import { allocateJob, BULK_BLOCK, chooseAccess, fillJob, layoutJobs } from '../plan/setup-jobs.js';
import { failedWith } from '../target/handles.js';
import type { ResolvedTarget } from '../target/locate.js';
import { writeTrailer } from '../target/scratch-trailer.js';
import type { OpenFile, RunContext } from './context.js';
import { runSetup, setupFor, trySetup } from './setup.js';

/** Below this, setting up a queue costs more than it saves. */
const MIN_QUEUED_BYTES = 16 * 2 ** 20;

interface Hooks {
  /** Runs a step whose failure belongs to a job group, or with null to the whole run. */
  attempt(group: number | null, step: () => Promise<void>): Promise<void>;
  onBatch(files: readonly PlannedFile[]): void;
}

/** A new file has no name yet, so that nothing is left if the run goes no further. */
async function open(file: PlannedFile, { targets }: RunContext): Promise<OpenFile> {
  const target = file.target as ResolvedTarget;
  const { role, path, directory, info } = target;
  const handle =
    file.action === 'use' || file.action === 'extend'
      ? await targets.openExisting(target, file.writable, file.policy)
      : await targets.handles.open(
          'create',
          { file: directory!.file, name: role === 'scratch' ? '' : basename(path) },
          path,
        );
  if (file.direct && handle.facts.direct === false) throw noDirectIo(path, info.filesystem?.type);
  return { handle, target: { ...target, info: { ...info, sizeBytes: file.size } } };
}

/** A new file that is to be kept gets its name last, so a layout that fails leaves nothing. */
async function layOutOpenFile(file: PlannedFile, context: RunContext): Promise<void> {
  const { size, layout, layoutFrom, isShaped } = file;
  const { path, role, existing, found, directory } = file.target as ResolvedTarget;
  const { handles } = context.targets;
  const opened = context.openFiles.get(file)!;
  const { handle } = opened;
  const needsTrailer = role === 'kept' && (file.action !== 'use' || (isShaped && !existing?.isShaped));
  if (file.action === 'use') return needsTrailer ? writeTrailer(handles, handle, { size, isShaped }, path) : undefined;
  if (file.action === 'replace') {
    await handles.act('remove', { directory: directory!.file, file: found!.file, name: basename(path) }, path);
    await handles.close([found!.file]);
  }

  const isAllocated = await handles.act(
    'grow',
    { file: handle.file, size, allocate: layout.contents !== 'none' },
    path,
  );
  if (!isAllocated && layout.contents === 'allocated') {
    const remedy = anyOf(action`use ${option('layout', 'written')}`, action`use ${option('layout', 'none')}`);
    throw createError('TARGET_UNSUPPORTED', `The filesystem of ${path} cannot reserve blocks`, remedy);
  }
  const isWritten = layout.contents === 'written';
  if (isWritten)
    await runSetup(
      setupFor(opened, 'layout', context, (access) => layoutJobs(access, file)),
      context,
    );
  if (needsTrailer) await writeTrailer(handles, handle, { size, isShaped }, path);
  // The first reads must not find the layout's buffered writes in the page cache.
  if (isWritten && (handle.facts.direct !== true || size % BULK_BLOCK !== 0 || layoutFrom > 0))
    await handles.act('evict', { file: handle.file, offset: layoutFrom, size: size - layoutFrom }, path);
  if (role === 'scratch' || file.action === 'extend') return;

  await handles.act('publish', { file: handle.file }, path).catch((error: unknown) => {
    // Another run has kept its scratch under this name meanwhile. Ours works as well without a name.
    if (role !== 'kept' || !failedWith(error, 'EEXIST')) throw error;
  });
}

/** Writes a large file with O_DIRECT and a queue. False if it is small, or if that fails here. */
async function fillDirect(file: PlannedFile, context: RunContext): Promise<boolean> {
  const { path, info } = file.target;
  if (file.size - file.layoutFrom < MIN_QUEUED_BYTES || info.directAlignment === null) return false;
  const jobs = layoutJobs(chooseAccess({ file: null, path }, info.directAlignment, context.targets.host), file);
  return !(await trySetup({ phase: 'layout', jobs, files: [], target: info }, context)).error;
}

/** One job goes through all the small files, since there can be millions. */
async function extendByPath(files: readonly PlannedFile[], context: RunContext): Promise<void> {
  const { layout, target } = files[0]!;
  const regions: Region[] = [];
  for (const file of files) {
    if (layout.contents === 'written' && (await fillDirect(file, context))) continue;
    regions.push({ file: null, path: file.target.path, offset: file.layoutFrom, size: file.size - file.layoutFrom });
  }
  if (regions.length === 0) return;
  const job = layout.contents === 'written' ? fillJob(regions, layout) : allocateJob(regions, layout);
  await runSetup({ phase: 'layout', jobs: [job], files: [], target: target.info }, context);
}

/** A file of the full length would later be taken for one that is laid out. */
async function undo(files: readonly PlannedFile[], { targets }: RunContext): Promise<void> {
  // A link that was dangling is not ours to remove.
  const isOurs = (file: PlannedFile): boolean =>
    file.action === 'create' && !(file.target as ResolvedTarget).uncertainty;
  const created = files.filter(isOurs).map(({ target }) => target.path);
  // The failure to report is the one that stopped the layout.
  await targets.remove(created).catch(() => {});
  for (const { target, layoutFrom } of files.filter((file) => !isOurs(file))) {
    await stat(target.path)
      .then(({ size }) => (size > layoutFrom ? truncate(target.path, layoutFrom) : undefined))
      .catch(() => {});
  }
}

const getsLonger = ({ size, layoutFrom, action: what }: PlannedFile): boolean => what !== 'use' && size > layoutFrom;

/** Node's recursive mkdir never returns if mkdir fails with ENOENT although the parent exists, as it does in procfs. */
async function makeDirectories(path: string, hasParent: boolean = dirname(path) === path): Promise<void> {
  try {
    await mkdir(path);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'EEXIST') return;
    if (code !== 'ENOENT' || hasParent) throw error;
    await makeDirectories(dirname(path));
    await makeDirectories(path, true);
  }
}

async function layOutByPath(files: readonly PlannedFile[], context: RunContext): Promise<void> {
  const created = files.filter((file) => file.action === 'create');
  for (const path of new Set(
    created.map(({ target, isDirectory }) => (isDirectory ? target.path : dirname(target.path))),
  ))
    await context.targets.handles.callFs('create', path, () => makeDirectories(path));
  const longer = files.filter(getsLonger);
  try {
    if (longer.length > 0) await extendByPath(longer, context);
  } catch (error) {
    await undo(longer, context);
    throw error;
  }
}

function splitBatches(files: readonly PlannedFile[]): PlannedFile[][] {
  const batches: PlannedFile[][] = [];
  for (const file of files) {
    const { batch } = file.layout;
    if (batch === undefined || batch !== batches.at(-1)?.[0]!.layout.batch) batches.push([]);
    batches.at(-1)!.push(file);
  }
  return batches;
}

/** Skips the files that are already open in this context. */
export async function layOutFiles(planned: readonly PlannedFile[], context: RunContext, hooks: Hooks): Promise<void> {
  const { controller, openFiles } = context;
  const files = planned.filter((file) => !openFiles.has(file));
  // Every file is opened before any is written, so that a refusal comes before the first change.
  for (const file of files.filter(({ target }) => !target.opensByPath)) {
    controller.throwIfStopped();
    await hooks.attempt(file.group, async () => void openFiles.set(file, await open(file, context)));
  }

  const pending: Promise<void>[] = [];
  const extended = new Set<string>();
  for (const batch of splitBatches(files)) {
    const first = batch[0]!;
    const longer = batch.filter(getsLonger);
    if (!first.layout.concurrent || longer.some(({ target }) => extended.has(target.key)))
      await Promise.all(pending.splice(0));
    if (controller.stopSignal.aborted) break;
    for (const { target } of longer) extended.add(target.key);
    const layOut = (): Promise<void> => {
      if (longer.length > 0) hooks.onBatch(longer);
      return first.target.opensByPath ? layOutByPath(batch, context) : layOutOpenFile(first, context);
    };
    pending.push(hooks.attempt(first.group, layOut));
  }
  await Promise.all(pending);
}
