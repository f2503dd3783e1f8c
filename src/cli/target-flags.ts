import { statSync } from 'node:fs';
import type { Command } from 'commander';
import { IodynoError } from '../model/errors.js';
import type { Target } from '../model/options.js';
import { isRecord } from '../input/readers.js';

export interface TargetFlags {
  destroyData?: boolean;
  keep?: string;
  create?: boolean;
  via?: unknown;
}

export function addTargetFlags(command: Command): Command {
  return command
    .optionsGroup('Target:')
    .option('--keep <name>', 'in a folder: keep the scratch file under this name, and reuse it')
    .option('--create', 'make the target as a file, and keep it, if it does not exist')
    .option('--destroy-data', 'allow writing over a file or a device');
}

// Only to choose the target's form. The library checks the kind again, on the descriptor that it uses.
function kindOf(path: string, create: boolean): 'dir' | 'file' | 'device' | null {
  try {
    const status = statSync(path);
    return status.isDirectory() ? 'dir' : status.isBlockDevice() ? 'device' : status.isFile() ? 'file' : null;
  } catch {
    return create ? 'file' : null;
  }
}

/** What is at that path here, if anything, need not be what the hosts have, so the flags decide. */
function remoteKindOf(path: string, keep: string | undefined): 'dir' | 'file' | 'device' {
  return keep === undefined ? (kindOf(path, false) ?? (/^\/dev\/(?!shm\/)/.test(path) ? 'device' : 'file')) : 'dir';
}

/** Lays the flags over a target: a path, or an object from a config file. */
export function applyTargetFlags(target: unknown, { destroyData, keep, create = false, via }: TargetFlags): Target {
  const needsKind = typeof target === 'string' && (destroyData || create || keep !== undefined);
  const kind = needsKind && (via === undefined ? kindOf(target, create) : remoteKindOf(target, keep));
  const base = kind ? { [kind]: target } : target;
  if (!isRecord(base)) return base as Target;
  if ('dir' in base) return { ...base, ...(keep !== undefined && { keep }) } as Target;
  if (keep !== undefined)
    throw new IodynoError(
      'INVALID_OPTION',
      '--keep names scratch in a folder, and the target is not a folder',
      'Drop it',
    );
  return { ...base, ...(destroyData && { destroyData }) } as Target;
}

/** The files that a target names, which a saved report must not replace. */
export function listTargetPaths(target: unknown): string[] {
  if (!isRecord(target)) return typeof target === 'string' ? [target] : [];
  const { dir, keep, file, device } = target;
  return [file, device, typeof dir === 'string' && typeof keep === 'string' && `${dir}/${keep}`].filter(
    (path) => typeof path === 'string',
  );
}
