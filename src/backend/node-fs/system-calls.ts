// Node's errors in the addon's terms, and the little that Linux offers beyond POSIX.
import { type BigIntStats, closeSync, existsSync, fstatSync, openSync, readFileSync } from 'node:fs';
import { constants } from 'node:os';
import { getSystemErrorMap } from 'node:util';
import type { NativeFailure } from '../operations.js';

/** Where this holds, a descriptor can be opened again by a path, even if its file has no name. */
export const HAS_PROC = process.platform === 'linux' && existsSync('/proc/self/fd');

export class CallFailed extends Error {
  readonly failure: NativeFailure;

  constructor(call: string, errno: number, offset: number | null = null) {
    super(call);
    this.failure = { call, errno, offset };
  }
}

/** libuv's number where it has one: on Windows that is not the system's. */
export function errnoOf(name: keyof typeof constants.errno): number {
  const known = [...getSystemErrorMap()].find(([, [code]]) => code === name);
  return known ? -known[0] : constants.errno[name];
}

export const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException).code;

/** Anything but a failed system call is a bug, and is thrown on. */
export function failureOf(error: unknown, call?: string, offset: number | null = null): NativeFailure {
  if (error instanceof CallFailed) return error.failure;
  const { errno, syscall } = error as NodeJS.ErrnoException;
  if (errno === undefined) throw error;
  return { call: call ?? syscall ?? 'open', errno: Math.abs(errno), offset };
}

/** Makes the call, and gives its failure this name. */
export function named<T>(call: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw new CallFailed(call, failureOf(error).errno);
  }
}

export function textOf(path: string): string | null {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return null;
  }
}

/** major:minor, as Linux packs them. */
export function deviceOf(status: BigIntStats, ownNumber = status.isBlockDevice()): string {
  const packed = ownNumber ? status.rdev : status.dev;
  const major = ((packed >> 8n) & 0xfffn) | ((packed >> 32n) & ~0xfffn);
  const minor = (packed & 0xffn) | ((packed >> 12n) & 0xffffff00n);
  return `${major}:${minor}`;
}

export const identityOf = (status: BigIntStats): string =>
  status.isBlockDevice() ? deviceOf(status) : `${deviceOf(status)}/${status.ino}`;

/** The way to a file. `identity` is null if the path can lead to no other. */
export interface Route {
  path: string;
  identity: string | null;
}

/** Never opens a file that has taken the name of the one that passed the guards. */
export function openSame({ path, identity }: Route, flags: number): number {
  const fd = openSync(path, flags);
  if (identity === null || identityOf(fstatSync(fd, { bigint: true })) === identity) return fd;
  closeSync(fd);
  throw new CallFailed('open', errnoOf('ENOENT'));
}
