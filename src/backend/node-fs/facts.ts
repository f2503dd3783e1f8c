// What node:fs can find out about a target: the twin of native/system/facts.cc.
import * as fs from 'node:fs';
import type { RegionState, FileFacts } from '../operations.js';
import type { Range } from '../../plan/job-spec.js';
import { codeOf, deviceOf, errnoOf, failureOf, HAS_PROC, identityOf, textOf } from './system-calls.js';

const { O_DIRECTORY, O_RDONLY, O_RDWR, R_OK, W_OK, X_OK } = fs.constants;

/** Node has no way past the cache on macOS or Windows. */
const O_DIRECT: number | null = process.platform === 'linux' ? fs.constants.O_DIRECT : null;
/** Node has no name for it. */
export const O_TMPFILE = 0o20000000 | O_DIRECTORY;

function errnoFrom(attempt: () => void): number {
  try {
    attempt();
    return 0;
  } catch (error) {
    return failureOf(error).errno;
  }
}

function takesDirect(path: string, flags: number): boolean | null {
  if (O_DIRECT === null) return false;
  try {
    fs.closeSync(fs.openSync(path, flags | O_DIRECT, 0o600));
    return true;
  } catch (error) {
    return codeOf(error) === 'EINVAL' ? false : null;
  }
}

function spaceOf(path: string): Partial<FileFacts> {
  try {
    const { blocks, bavail, bsize } = fs.statfsSync(path);
    // On macOS `bsize` is the best size for a transfer, not the unit of the counts.
    const unit = process.platform === 'darwin' ? Math.min(bsize, 4096) : bsize;
    return { capacity: blocks * unit, free: bavail * unit, filesystemBlock: unit };
  } catch {
    return {};
  }
}

const accessOf = (path: string): Partial<FileFacts> => ({
  readErrno: errnoFrom(() => fs.accessSync(path, R_OK)),
  writeErrno: errnoFrom(() => fs.accessSync(path, W_OK)),
  direct: takesDirect(path, O_RDONLY),
});

// Only Linux tells a device's size and users, and holds it exclusively. Elsewhere it stays a special file.
function deviceFacts(path: string, device: string): Partial<FileFacts> {
  const sectors = HAS_PROC ? textOf(`/sys/dev/block/${device}/size`) : null;
  if (sectors === null) return {};
  const isReadOnly = Number(textOf(`/sys/dev/block/${device}/ro`)) === 1;
  return {
    kind: 'device',
    size: Number(sectors) * 512,
    ...accessOf(path),
    ...(isReadOnly && { writeErrno: errnoOf('EROFS') }),
  };
}

function factsByKind(path: string, status: fs.BigIntStats): Partial<FileFacts> {
  if (status.isBlockDevice()) return deviceFacts(path, deviceOf(status));
  if (status.isFile()) return { kind: 'file', size: Number(status.size), ...accessOf(path), ...spaceOf(path) };
  if (!status.isDirectory()) return {};
  const writeErrno = errnoFrom(() => fs.accessSync(path, W_OK | X_OK));
  return { kind: 'dir', writeErrno, direct: takesDirect(path, O_TMPFILE | O_RDWR), ...spaceOf(path) };
}

export function factsOf(path: string): FileFacts {
  const status = fs.statSync(path, { bigint: true });
  return {
    kind: 'other',
    identity: identityOf(status),
    realPath: HAS_PROC ? fs.readlinkSync(path) : path,
    size: 0,
    device: deviceOf(status),
    mountId: -1,
    capacity: 0,
    free: 0,
    filesystemBlock: 0,
    readErrno: 0,
    writeErrno: 0,
    direct: null,
    directAlignment: 0,
    compressed: false,
    encrypted: false,
    ...factsByKind(path, status),
  };
}

/** Node has no map of extents. In a file with fewer blocks than bytes, the samples that are zeros count as holes. */
export function examine(fd: number, { offset, size }: Range): RegionState {
  const SAMPLES = 64;
  const status = fs.fstatSync(fd);
  const sample = Buffer.alloc(512);
  let empty = 0;
  for (let i = 0; status.blocks * 512 < status.size * 0.99 && i < SAMPLES; i++) {
    const length = fs.readSync(fd, sample, 0, sample.length, offset + Math.floor(((i + 0.5) * size) / SAMPLES));
    if (sample.subarray(0, length).every((byte) => byte === 0)) empty++;
  }
  return { holes: Math.round((size * empty) / SAMPLES), unwritten: 0, shared: 0, cachedShare: null };
}
