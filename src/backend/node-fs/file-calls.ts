// The file operations, as blocking calls for a thread to make: the twin of native/system/file.cc.
import * as fs from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import type { RegionState, FileFacts } from '../operations.js';
import type { Range } from '../../plan/job-spec.js';
import { examine, factsOf, O_TMPFILE } from './facts.js';
import { PATH_CALLS } from './path-calls.js';
import { CallFailed, codeOf, errnoOf, HAS_PROC, identityOf, named, openSame, type Route } from './system-calls.js';

const { O_CREAT, O_EXCL, O_RDONLY, O_RDWR } = fs.constants;
const O_PATH = 0o10000000;

export interface OpenFile extends Route {
  /** Null for a target that has only been located, where there is no O_PATH. */
  fd: number | null;
  facts: FileFacts;
  /** A passing name, which goes when the file is published or closed. */
  draft: string | null;
  /** The name that publishing gives it. */
  destination: string | null;
}

function describe(fd: number | null, name: string): OpenFile {
  const path = HAS_PROC ? `/proc/self/fd/${fd}` : name;
  const facts = factsOf(path);
  return { fd, path, identity: HAS_PROC ? null : facts.identity, facts, draft: null, destination: null };
}

const HOST = hostname().replace(/\W/g, '');
const DRAFT = new RegExp(`^\\.${HOST}-(\\d+)-\\w+\\.iodyno-draft$`);

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) !== 'ESRCH';
  }
}

/** Those of processes on this machine that were killed. A folder that cannot be listed or tidied can still be used. */
function clearAbandonedDrafts(folder: string): void {
  try {
    for (const name of fs.readdirSync(folder)) {
      const pid = DRAFT.exec(name)?.[1];
      if (pid && !isRunning(Number(pid))) fs.unlinkSync(join(folder, name));
    }
  } catch {
    return;
  }
}

function createNameless(folder: string): number | null {
  try {
    return HAS_PROC ? fs.openSync(folder, O_TMPFILE | O_RDWR, 0o600) : null;
  } catch {
    return null;
  }
}

function create(folder: OpenFile, name: string): OpenFile {
  const nameless = name === '' ? createNameless(folder.path) : null;
  if (nameless !== null) return describe(nameless, '');
  const { realPath } = folder.facts;
  clearAbandonedDrafts(realPath);
  const draft = join(realPath, `.${HOST}-${process.pid}-${Math.random().toString(36).slice(2)}.iodyno-draft`);
  const fd = named('create', () => fs.openSync(draft, O_CREAT | O_EXCL | O_RDWR, name === '' ? 0o600 : 0o666));
  if (name !== '' || !HAS_PROC) return { ...describe(fd, draft), draft, destination: join(realPath, name) };
  fs.unlinkSync(draft);
  return describe(fd, '');
}

function publish(file: OpenFile): OpenFile {
  const [draft, destination] = [file.draft!, file.destination!];
  try {
    fs.linkSync(draft, destination);
  } catch {
    // Without hard links, looking just before is the best that the filesystem offers.
    if (fs.lstatSync(destination, { throwIfNoEntry: false })) throw new CallFailed('link', errnoOf('EEXIST'));
    named('link', () => fs.renameSync(draft, destination));
  }
  fs.rmSync(draft, { force: true });
  return { ...file, path: HAS_PROC ? file.path : destination, draft: null };
}

export const FILE_CALLS = {
  ...PATH_CALLS,
  locate: (path: string): OpenFile =>
    named('open', () =>
      HAS_PROC ? describe(fs.openSync(path, O_PATH), path) : describe(null, fs.realpathSync.native(path)),
    ),
  reopen: (file: OpenFile, writable: boolean, exclusive: boolean): OpenFile =>
    describe(openSame(file, (writable ? O_RDWR : O_RDONLY) | (exclusive ? O_EXCL : 0)), file.path),
  create,
  publish,

  remove(folder: OpenFile, name: string, file: OpenFile): null {
    const path = join(folder.path, name);
    const status = fs.lstatSync(path, { bigint: true, throwIfNoEntry: false });
    if (status && identityOf(status) === file.facts.identity) fs.unlinkSync(path);
    return null;
  },

  /** As in the addon, a failure to close is no failure of the run. */
  close({ fd, draft }: OpenFile): null {
    try {
      if (draft !== null) fs.rmSync(draft, { force: true });
      if (fd !== null) fs.closeSync(fd);
    } catch {
      return null;
    }
    return null;
  },

  /** Node cannot reserve blocks. */
  grow({ fd }: OpenFile, size: number, allocate: boolean): boolean {
    if (fs.fstatSync(fd!).size >= size) return true;
    fs.ftruncateSync(fd!, size);
    return !allocate;
  },

  /** Node cannot drop the cache, so this only flushes. Reads that the cache then answers get their diagnostic. */
  evict({ fd }: OpenFile): null {
    fs.fdatasyncSync(fd!);
    return null;
  },

  read({ fd }: OpenFile, { offset, size }: Range): Uint8Array {
    const bytes = new Uint8Array(size);
    let done = 0;
    for (let moved = 1; done < size && moved > 0; done += moved) {
      moved = fs.readSync(fd!, bytes, done, size - done, offset + done);
    }
    return bytes.subarray(0, done);
  },

  write({ fd }: OpenFile, offset: number, bytes: Uint8Array): null {
    for (let done = 0; done < bytes.length;) {
      const moved = fs.writeSync(fd!, bytes, done, bytes.length - done, offset + done);
      if (moved === 0) throw new CallFailed('write', errnoOf('ENOSPC'), offset + done);
      done += moved;
    }
    return null;
  },

  examine: ({ fd }: OpenFile, range: Range): RegionState => examine(fd!, range),
  sizeOf: ({ fd }: OpenFile): number => fs.fstatSync(fd!).size,
};
