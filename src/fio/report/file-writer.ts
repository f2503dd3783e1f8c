import { appendFile, writeFile } from 'node:fs/promises';
import type { Handles } from '../../target/handles.js';

/** Writes a run's logs off the event loop, one call at a time, so that lines stay in order in a log that jobs share. */
export class FileWriter {
  readonly #handles: Handles;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(handles: Handles) {
    this.#handles = handles;
  }

  create(path: string, contents: string | Uint8Array = '', keepsExisting: boolean = false): Promise<void> {
    return this.#enqueue('create', path, () => writeFile(path, contents, { flag: keepsExisting ? 'a' : 'w' }));
  }

  append(path: string, text: string): Promise<void> {
    return this.#enqueue('write', path, () => appendFile(path, text));
  }

  /** Resolves when the earlier calls have ended. Their errors went to their own callers. */
  async drain(): Promise<void> {
    await this.#queue;
  }

  #enqueue(call: string, path: string, work: () => Promise<void>): Promise<void> {
    const done = this.#queue.then(() => this.#handles.callFs(call, path, work));
    this.#queue = done.catch(() => {});
    return done;
  }
}
