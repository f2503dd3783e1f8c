import { basename } from 'node:path';
import { IodynoError } from '../model/errors.js';
import type { Handle } from '../backend/operations.js';
import { layoutJobs } from '../plan/setup-jobs.js';
import type { FilePlan } from '../workload/schedule.js';
import { compileData } from '../workload/compile-jobs.js';
import { openExisting } from '../target/guards.js';
import { failedWith, type Handles } from '../target/handles.js';
import { writeTrailer } from '../target/scratch-trailer.js';
import type { ResolvedTarget } from '../target/locate.js';
import { runSetupJobs, type OpenTarget } from './setup.js';

/** Makes or opens the file. A new one has no name yet, so that nothing is left if the run goes no further. */
export async function openFile(
  handles: Handles,
  place: ResolvedTarget,
  { action, writable }: FilePlan,
): Promise<Handle> {
  if (action === 'use' || action === 'extend')
    return openExisting(handles, place, writable, writable && place.role === 'device');
  const name = place.role === 'scratch' ? '' : basename(place.path);
  return handles.open('create', { file: place.folder!.file, name }, place.path);
}

/** Gives the file its size and contents, and then, if it is new and to be kept, its name. */
export async function layOut(bench: OpenTarget, place: ResolvedTarget, plan: FilePlan): Promise<void> {
  const { action, size, layout, layoutFrom, isShaped } = plan;
  const { handles, handle } = bench;
  const { file } = handle;
  const { path, role } = place;
  const needsMark = role === 'kept' && (action !== 'use' || (isShaped && !place.existing?.isShaped));
  if (action === 'use') return needsMark ? writeTrailer(handles, handle, { size, isShaped }, path) : undefined;
  if (action === 'replace') {
    await handles.act('remove', { directory: place.folder!.file, file: place.found!.file, name: basename(path) }, path);
    await handles.close([place.found!.file]);
  }

  const isAllocated = await handles.act('grow', { file, size, allocate: layout !== 'none' }, path);
  if (!isAllocated && layout === 'allocated') {
    throw new IodynoError(
      'TARGET_UNSUPPORTED',
      `The filesystem of ${path} cannot reserve blocks`,
      "Use layout 'written' or 'none'",
    );
  }
  if (layout === 'written')
    await runSetupJobs(bench, 'layout', (access) => layoutJobs(access, layoutFrom, size, compileData(plan.data)));
  if (needsMark) await writeTrailer(handles, handle, { size, isShaped }, path);
  // Whatever went through the page cache must not be found there by the first reads.
  const wasBuffered = layout === 'written' && (handle.facts.direct !== true || size % 2 ** 20 !== 0 || layoutFrom > 0);
  if (wasBuffered) await handles.act('evict', { file, offset: layoutFrom, size: size - layoutFrom }, path);
  if (role === 'scratch' || action === 'extend') return;

  await handles.act('publish', { file }, path).catch((error: unknown) => {
    // Another run has kept its scratch under this name meanwhile. Ours serves as well without one.
    if (role !== 'kept' || !failedWith(error, 'EEXIST')) throw error;
  });
}
