import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { getSystemErrorName } from 'node:util';
import { IodynoError } from '../contract/errors.js';
import type { BlockingOperations, InstantOperations, NativeFailure } from './operations.js';

type Reply = { value: unknown } | { failure: NativeFailure } | { defect: string };

interface Addon {
  now(operation: string, argument: unknown): Reply;
  later(operation: string, argument: unknown): Promise<Reply>;
  keepAlive(waiting: boolean): void;
}

/** How long a blocking operation is still waited for, once its caller has been told to stop. */
const PATIENCE_MS = 350;

/** A system call failed. Callers that know the circumstances turn it into an IodynoError. */
export class SystemFailure extends Error {
  readonly failure: NativeFailure;

  constructor(failure: NativeFailure) {
    super(`${failure.call} failed with ${errnoName(failure.errno)}`);
    this.failure = failure;
  }
}

/** The caller was told to stop, and the operation did not return in time. */
export class Abandoned extends Error {}

export function errnoName(errno: number): string | null {
  if (errno === 0) return null;
  // libuv lacks these names, or has another for the same number.
  const own: Record<number, string> = { 62: 'ETIME', 95: 'EOPNOTSUPP', 116: 'ESTALE', 117: 'EUCLEAN', 122: 'EDQUOT' };
  return own[errno] ?? getSystemErrorName(-errno).replace(/^Unknown system error -/, 'errno ');
}

let loaded: Addon | undefined;

function addon(): Addon {
  try {
    const load = (): Addon =>
      createRequire(import.meta.url)('node-gyp-build')(fileURLToPath(new URL('../..', import.meta.url)));
    return (loaded ??= load());
  } catch (error) {
    const problem = `iodyno's native addon did not load (${(error as Error).message.trim().split('\n')[0]})`;
    throw new IodynoError('ENGINE_UNAVAILABLE', problem, 'Build it with `npm rebuild iodyno`');
  }
}

function unwrap(reply: Reply): unknown {
  if ('failure' in reply) throw new SystemFailure(reply.failure);
  if ('defect' in reply) throw new Error(`iodyno has a bug: ${reply.defect}`);
  return reply.value;
}

export function now<Name extends keyof InstantOperations>(
  name: Name,
  argument: Parameters<InstantOperations[Name]>[0],
): ReturnType<InstantOperations[Name]> {
  return unwrap(addon().now(name, argument)) as ReturnType<InstantOperations[Name]>;
}

let awaited = 0;

/** Once `halt` has fired, an operation that hangs is left behind, and `onLate` gets what it gives in the end. */
export async function later<Name extends keyof BlockingOperations>(
  name: Name,
  argument: Parameters<BlockingOperations[Name]>[0],
  halt?: AbortSignal,
  onLate?: (value: ReturnType<BlockingOperations[Name]>) => unknown,
): Promise<ReturnType<BlockingOperations[Name]>> {
  const reply = addon().later(name, argument).then(unwrap) as Promise<ReturnType<BlockingOperations[Name]>>;
  let timer: NodeJS.Timeout | undefined;
  let giveUp!: () => void;
  const abandoned = new Promise<never>((_, reject) => {
    giveUp = () => {
      timer = setTimeout(() => {
        reply.then(onLate).catch(() => {});
        reject(new Abandoned());
      }, PATIENCE_MS);
    };
  });
  if (halt?.aborted) giveUp();
  else halt?.addEventListener('abort', giveUp);
  if (awaited++ === 0) addon().keepAlive(true);
  try {
    return await Promise.race([reply, abandoned]);
  } finally {
    clearTimeout(timer);
    halt?.removeEventListener('abort', giveUp);
    if (--awaited === 0) addon().keepAlive(false);
  }
}
