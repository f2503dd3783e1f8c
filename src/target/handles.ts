import { IodynoError } from '../contract/errors.js';
import { Abandoned, later, SystemFailure } from '../native/addon.js';
import type { BlockingOperations, Handle } from '../native/operations.js';
import { explainFailure } from './failures.js';

type Opening = 'locate' | 'reopen' | 'create';
type Argument<Name extends keyof BlockingOperations> = Parameters<BlockingOperations[Name]>[0];

/** Everything that one run has open, and the way to act on it. `path` is for messages. */
export class Handles {
  readonly #halt: AbortSignal;
  readonly #open = new Set<number>();

  constructor(halt: AbortSignal) {
    this.#halt = halt;
  }

  async open<Name extends Opening>(name: Name, argument: Argument<Name>, path: string): Promise<Handle> {
    const closeLate = (late: Handle): Promise<null> => later('close', { files: [late.file] }, this.#halt);
    const handle: Handle = await explained(later(name, argument, this.#halt, closeLate), path);
    this.#open.add(handle.file);
    return handle;
  }

  act<Name extends Exclude<keyof BlockingOperations, Opening>>(
    name: Name,
    argument: Argument<Name>,
    path: string,
  ): Promise<ReturnType<BlockingOperations[Name]>> {
    return explained(later(name, argument, this.#halt), path);
  }

  /** A close that hangs goes on without us. */
  async close(files: number[] = [...this.#open]): Promise<void> {
    if (files.length === 0) return;
    for (const file of files) this.#open.delete(file);
    await later('close', { files }, this.#halt).catch((error: unknown) => {
      if (!(error instanceof Abandoned)) throw error;
    });
  }
}

async function explained<T>(operation: Promise<T>, path: string): Promise<T> {
  try {
    return await operation;
  } catch (error) {
    throw error instanceof SystemFailure ? explainFailure(error.failure, path) : error;
  }
}

export function failedWith(error: unknown, errno: string): boolean {
  return error instanceof IodynoError && error.systemCall?.errno === errno;
}
