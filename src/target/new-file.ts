// Creates the files that are held by a descriptor: scratch, kept scratch, and a target that does not exist yet.
import { basename } from 'node:path';
import type { Handle } from '../backend/operations.js';
import { IodynoError } from '../model/errors.js';
import { canUnlinkOpenFiles } from './filesystem-traits.js';
import type { Handles } from './handles.js';
import type { ResolvedTarget } from './locate.js';

export interface NewFile {
  handle: Handle;
  /** Gives the file the target's name, and fails with EEXIST if that is taken. Either way, `handle` may change. */
  publish(): Promise<unknown>;
}

/** A killed run can leave files only in a directory without O_TMPFILE, where nothing is known of O_DIRECT either. */
const mayHoldDrafts = ({ facts }: Handle): boolean => facts.direct === null && facts.writeErrno === 0;

/** Adds the drafts that killed runs have left to the target's free space, since `createFile` removes them. Read-only. */
export async function countAbandonedAsFree(
  handles: Handles,
  { directory, space, path }: ResolvedTarget,
): Promise<void> {
  if (!directory || !space || !mayHoldDrafts(directory)) return;
  const { measureAbandonedDrafts } = await import('./draft.js');
  space.freeBytes += await handles.callFs('open', path, () => measureAbandonedDrafts(directory.path));
}

async function createUnnamed(handles: Handles, { role, path, directory }: ResolvedTarget): Promise<NewFile | null> {
  try {
    const name = role === 'scratch' ? '' : basename(path);
    const handle = await handles.open('create', { file: directory!.file, name }, path);
    return { handle, publish: () => handles.act('publish', { file: handle.file }, path) };
  } catch (error) {
    if (error instanceof IodynoError && error.systemCall?.operation === 'unnamed') return null;
    throw error;
  }
}

/** The file has no name if the filesystem allows that, so that nothing is left however the process ends. */
export async function createFile(handles: Handles, target: ResolvedTarget): Promise<NewFile> {
  const { directory, info, path } = target;
  const unnamed = canUnlinkOpenFiles(info.filesystem?.type) ? await createUnnamed(handles, target) : null;
  if (!unnamed) return (await import('./draft.js')).createDraft(handles, target);
  if (mayHoldDrafts(directory!)) {
    const { removeAbandonedScratch } = await import('./scratch-directory.js');
    await handles.callFs('open', path, () => removeAbandonedScratch(directory!.path));
  }
  return unnamed;
}
