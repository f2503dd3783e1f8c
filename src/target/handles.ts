import { constants } from 'node:os';
import { timerMs } from '../util/timers.js';
import { IodynoError } from '../model/errors.js';
import { OperationAbandoned, callAsync, SystemFailure } from '../backend/client.js';
import type { AsyncOperations, Handle } from '../backend/operations.js';
import { explainFailure } from './failures.js';

type Opening = 'locate' | 'reopen' | 'create';
type Argument<Name extends keyof AsyncOperations> = Parameters<AsyncOperations[Name]>[0];

/** Everything that one run has open, and the way to act on it. `path` is for messages. */
export class Handles {
  readonly #halt: AbortSignal;
  readonly #timeoutNs: number | null;
  readonly #open = new Set<number>();

  constructor(halt: AbortSignal, timeoutNs: number | null = null) {
    this.#halt = halt;
    this.#timeoutNs = timeoutNs;
  }

  async open<Name extends Opening>(name: Name, argument: Argument<Name>, path: string): Promise<Handle> {
    const closeLate = (late: Handle): Promise<null> => callAsync('close', { files: [late.file] }, this.#halt);
    const handle: Handle = await this.#perform((giveUp) => callAsync(name, argument, giveUp, closeLate), path);
    this.#open.add(handle.file);
    return handle;
  }

  act<Name extends Exclude<keyof AsyncOperations, Opening>>(
    name: Name,
    argument: Argument<Name>,
    path: string,
  ): Promise<ReturnType<AsyncOperations[Name]>> {
    return this.#perform((giveUp) => callAsync(name, argument, giveUp), path);
  }

  async #perform<T>(operation: (giveUp: AbortSignal) => Promise<T>, path: string): Promise<T> {
    const impatience = new AbortController();
    const giveUp = (): void => impatience.abort();
    const timer = this.#timeoutNs === null ? undefined : setTimeout(giveUp, timerMs(this.#timeoutNs));
    if (this.#halt.aborted) giveUp();
    this.#halt.addEventListener('abort', giveUp);
    try {
      return await operation(impatience.signal);
    } catch (error) {
      if (error instanceof SystemFailure) throw explainFailure(error.failure, path);
      if (!(error instanceof OperationAbandoned) || this.#halt.aborted) throw error;
      throw explainFailure({ call: 'A call', errno: constants.errno.ETIME, offset: null }, path);
    } finally {
      clearTimeout(timer);
      this.#halt.removeEventListener('abort', giveUp);
    }
  }

  /** A close that hangs goes on without us. */
  async close(files: number[] = [...this.#open]): Promise<void> {
    if (files.length === 0) return;
    for (const file of files) this.#open.delete(file);
    await callAsync('close', { files }, this.#halt).catch((error: unknown) => {
      if (!(error instanceof OperationAbandoned)) throw error;
    });
  }
}

export function failedWith(error: unknown, errno: string): boolean {
  return error instanceof IodynoError && error.systemCall?.errno === errno;
}
