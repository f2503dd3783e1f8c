// The blocking calls that a file thread makes. Mirrors native/os/linux/file.cc.
import * as fs from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { descriptorPath, hasProc, isPidFree, O_PATH, O_TMPFILE } from '../../os/platform.js';
import type { RegionState, FileFacts } from '../operations.js';
import type { Range } from '../../plan/job-spec.js';
import { examine, readFacts } from './facts.js';
import { PATH_CALLS } from './path-calls.js';
import { CallFailed, findErrno, formatIdentity, withCallName, openSame, type Route } from './system-calls.js';

const { O_CREAT, O_EXCL, O_RDONLY, O_RDWR } = fs.constants;

export interface FileEntry extends Route {
  /** Null for a target that has only been located, where there is no O_PATH. */
  fd: number | null;
  facts: FileFacts;
  /** A temporary name, which is removed when the file is published or closed. */
  draft: string | null;
  /** The name that publishing gives it. */
  destination: string | null;
}

function describe(fd: number | null, name: string): FileEntry {
  const path = hasProc() ? descriptorPath(fd!) : name;
  const facts = readFacts(path);
  return { fd, path, identity: hasProc() ? null : facts.identity, facts, draft: null, destination: null };
}

const HOST = hostname().replace(/\W/g, '');
const DRAFT = new RegExp(`^\\.${HOST}-(\\d+)-\\w+\\.iodyno-draft$`);

/** Removes the drafts of killed processes on this machine. A failure does not make the directory unusable. */
function clearAbandonedDrafts(directory: string): void {
  try {
    for (const name of fs.readdirSync(directory)) {
      const pid = DRAFT.exec(name)?.[1];
      if (pid && isPidFree(Number(pid))) fs.unlinkSync(join(directory, name));
    }
  } catch {
    return;
  }
}

function createUnnamed(directory: string): number | null {
  try {
    return hasProc() ? fs.openSync(directory, O_TMPFILE | O_RDWR, 0o600) : null;
  } catch {
    return null;
  }
}

function create(directory: FileEntry, name: string): FileEntry {
  const unnamed = name === '' ? createUnnamed(directory.path) : null;
  if (unnamed !== null) return describe(unnamed, '');
  const { realPath } = directory.facts;
  clearAbandonedDrafts(realPath);
  const draft = join(realPath, `.${HOST}-${process.pid}-${Math.random().toString(36).slice(2)}.iodyno-draft`);
  const fd = withCallName('create', () => fs.openSync(draft, O_CREAT | O_EXCL | O_RDWR, name === '' ? 0o600 : 0o666));
  if (name !== '' || !hasProc()) return { ...describe(fd, draft), draft, destination: join(realPath, name) };
  fs.unlinkSync(draft);
  return describe(fd, '');
}

function publish(file: FileEntry): FileEntry {
  const [draft, destination] = [file.draft!, file.destination!];
  try {
    fs.linkSync(draft, destination);
  } catch {
    // Without hard links, a check just before the rename is the only protection.
    if (fs.lstatSync(destination, { throwIfNoEntry: false })) throw new CallFailed('link', findErrno('EEXIST'));
    withCallName('link', () => fs.renameSync(draft, destination));
  }
  fs.rmSync(draft, { force: true });
  return { ...file, path: hasProc() ? file.path : destination, draft: null };
}

export const FILE_CALLS = {
  ...PATH_CALLS,
  locate: (path: string): FileEntry =>
    withCallName('open', () =>
      hasProc() ? describe(fs.openSync(path, O_PATH), path) : describe(null, fs.realpathSync.native(path)),
    ),
  reopen: (file: FileEntry, writable: boolean, exclusive: boolean): FileEntry =>
    describe(openSame(file, (writable ? O_RDWR : O_RDONLY) | (exclusive ? O_EXCL : 0)), file.path),
  create,
  publish,

  remove(directory: FileEntry, name: string, file: FileEntry): null {
    const path = join(directory.path, name);
    const status = fs.lstatSync(path, { bigint: true, throwIfNoEntry: false });
    if (status && formatIdentity(status) === file.facts.identity) fs.unlinkSync(path);
    return null;
  },

  /** As in the addon, a failure to close does not fail the run. */
  close({ fd, draft }: FileEntry): null {
    try {
      if (draft !== null) fs.rmSync(draft, { force: true });
      if (fd !== null) fs.closeSync(fd);
    } catch {
      return null;
    }
    return null;
  },

  /** Node cannot preallocate. */
  grow({ fd }: FileEntry, size: number, allocate: boolean): boolean {
    if (fs.fstatSync(fd!).size >= size) return true;
    fs.ftruncateSync(fd!, size);
    return !allocate;
  },

  extend(file: FileEntry, size: number, allocate: boolean): { from: number; isAllocated: boolean } {
    const from = fs.fstatSync(file.fd!).size;
    if (from < size) fs.ftruncateSync(file.fd!, size);
    return { from, isAllocated: from >= size || !allocate };
  },

  /** Node cannot drop the cache, so this only flushes. Reads served from the cache raise a diagnostic. */
  evict({ fd }: FileEntry): null {
    fs.fdatasyncSync(fd!);
    return null;
  },

  read({ fd }: FileEntry, { offset, size }: Range): Uint8Array {
    const bytes = new Uint8Array(size);
    let done = 0;
    for (let transferred = 1; done < size && transferred > 0; done += transferred) {
      transferred = fs.readSync(fd!, bytes, done, size - done, offset + done);
    }
    return bytes.subarray(0, done);
  },

  write({ fd }: FileEntry, offset: number, bytes: Uint8Array): null {
    for (let done = 0; done < bytes.length;) {
      const transferred = fs.writeSync(fd!, bytes, done, bytes.length - done, offset + done);
      if (transferred === 0) throw new CallFailed('write', findErrno('ENOSPC'), offset + done);
      done += transferred;
    }
    return null;
  },

  examine: ({ fd }: FileEntry, range: Range): RegionState => examine(fd!, range),
  sizeOf: ({ fd }: FileEntry): number => fs.fstatSync(fd!).size,
};
