import { constants } from 'node:os';
import { getSystemErrorName } from 'node:util';
import { IodynoError } from '../model/errors.js';
import type { JobEngine } from '../plan/engines.js';
import { loadAddon } from './addon/load.js';
import type { Backend, AsyncOperations, SyncOperations, NativeFailure, Reply } from './operations.js';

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
export class OperationAbandoned extends Error {}

// libuv lacks these names, or has another for the same number.
const OWN_NAMES: Record<number, string> =
  process.platform === 'linux'
    ? { 62: 'ETIME', 95: 'EOPNOTSUPP', 116: 'ESTALE', 117: 'EUCLEAN', 122: 'EDQUOT' }
    : { [constants.errno.ETIME]: 'ETIME', [constants.errno.EDQUOT]: 'EDQUOT' };

export function errnoName(errno: number): string | null {
  if (errno === 0) return null;
  return OWN_NAMES[errno] ?? getSystemErrorName(-errno).replace(/^Unknown system error -/, 'errno ');
}

export function tooManyThreads(errno: string | null): IodynoError {
  const remedy = "Lower jobs, or raise ulimit -u or the cgroup's pids.max";
  return new IodynoError('RESOURCE_LIMIT', `No more threads could be started (${errno})`, remedy);
}

const isShortOfThreads = (reply: Reply): reply is { failure: NativeFailure & { call: 'pthread_create' } } =>
  'failure' in reply && reply.failure.call === 'pthread_create';

function unwrap(reply: Reply): unknown {
  if (isShortOfThreads(reply)) throw tooManyThreads(errnoName(reply.failure.errno));
  if ('failure' in reply) throw new SystemFailure(reply.failure);
  if ('defect' in reply) throw new Error(`iodyno has a bug: ${reply.defect}`);
  return reply.value;
}

type CallAsync = <Name extends keyof AsyncOperations>(
  name: Name,
  argument: Parameters<AsyncOperations[Name]>[0],
  halt?: AbortSignal,
  onLate?: (value: ReturnType<AsyncOperations[Name]>) => unknown,
) => Promise<ReturnType<AsyncOperations[Name]>>;

export interface BackendClient {
  callSync: <Name extends keyof SyncOperations>(
    name: Name,
    argument: Parameters<SyncOperations[Name]>[0],
  ) => ReturnType<SyncOperations[Name]>;
  /** Once `halt` has fired, an operation that hangs is left behind, and `onLate` gets what it gives in the end. */
  callAsync: CallAsync;
}

function operationsOf(backend: Backend): BackendClient {
  let awaited = 0;
  return {
    callSync: (name, argument) => unwrap(backend.callSync(name, argument)) as never,
    async callAsync(name, argument, halt, onLate) {
      // Tidying up has to happen, even if it must be on this thread.
      const tidyHere = (answer: Reply): Reply =>
        isShortOfThreads(answer) && (name === 'close' || name === 'dropRun')
          ? backend.callSync(name as never, argument)
          : answer;
      const reply = backend.callAsync(name, argument).then((answer) => unwrap(tidyHere(answer))) as Promise<never>;
      let timer: NodeJS.Timeout | undefined;
      let giveUp!: () => void;
      const abandoned = new Promise<never>((_, reject) => {
        giveUp = () => {
          timer = setTimeout(() => {
            reply.then(onLate).catch(() => {});
            reject(new OperationAbandoned());
          }, PATIENCE_MS);
        };
      });
      if (halt?.aborted) giveUp();
      else halt?.addEventListener('abort', giveUp);
      if (awaited++ === 0) backend.keepAlive(true);
      try {
        return await Promise.race([reply, abandoned]);
      } finally {
        clearTimeout(timer);
        halt?.removeEventListener('abort', giveUp);
        if (--awaited === 0) backend.keepAlive(false);
      }
    },
  };
}

let native: BackendClient | undefined;
let portable: Promise<BackendClient> | undefined;

/** The addon's, unless the engine is node-fs or there is no addon. */
export async function backendFor(engine?: JobEngine): Promise<BackendClient> {
  const loaded = loadAddon();
  if ('addon' in loaded && engine !== 'node-fs') return (native ??= operationsOf(loaded.addon));
  return (portable ??= import('./node-fs/backend.js').then((module) => operationsOf(module.portable)));
}

/** For what belongs to no run: files and probes. */
export const callAsync: CallAsync = async (name, argument, halt, onLate) =>
  (await backendFor()).callAsync(name, argument, halt, onLate);
