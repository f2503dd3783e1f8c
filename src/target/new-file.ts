// Creates the files that are held by a descriptor: scratch, kept scratch, and a target that does not exist yet.
import { basename } from 'node:path';
import type { Handle } from '../backend/operations.js';
import { IodynoError } from '../model/errors.js';
import { syncsNeedName } from '../plan/stack.js';
import { lazy } from '../util/lazy.js';
import { canUnlinkOpenFiles } from './filesystem-traits.js';
import type { Handles } from './handles.js';
import type { ResolvedTarget } from './locate.js';

export interface NewFile {
  handle: Handle;
  /** Gives the file the target's name, and fails with EEXIST if that is taken. Either way, `handle` may change. */
  publish(): Promise<unknown>;
}

/** Without O_TMPFILE, nothing is known of a directory's O_DIRECT either. */
function mayHoldDrafts({ directory, info }: ResolvedTarget): boolean {
  return directory?.facts.writeErrno === 0 && (directory.facts.direct === null || syncsNeedName(info));
}

/** Adds the drafts that killed runs have left to the target's free space, since creating a file removes them. Read-only. */
export async function countAbandonedAsFree(handles: Handles, target: ResolvedTarget): Promise<void> {
  const { directory, space, path } = target;
  if (!directory || !space || !mayHoldDrafts(target)) return;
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

/**
 * Returns a function that creates a file each time it is called. Only scratch can be several files. They have no name
 * if the filesystem allows that, so that nothing is left however the process ends.
 */
export function fileCreator(handles: Handles, target: ResolvedTarget, isSynced: boolean): () => Promise<NewFile> {
  const { directory, info, path, role } = target;
  const needsName =
    !canUnlinkOpenFiles(info.filesystem?.type) || (role === 'scratch' && isSynced && syncsNeedName(info));
  let createDraft: (() => Promise<NewFile>) | undefined;
  const removeAbandoned = lazy(async () => {
    const { removeAbandonedScratch } = await import('./scratch-directory.js');
    await handles.callFs('open', path, () => removeAbandonedScratch(directory!.path));
  });
  return async () => {
    const unnamed = needsName || createDraft ? null : await createUnnamed(handles, target);
    if (!unnamed) return (createDraft ??= (await import('./draft.js')).draftCreator(handles, target))();
    if (mayHoldDrafts(target)) await removeAbandoned();
    return unnamed;
  };
}
