// Open files without the addon. Each target gets a thread, so one that hangs holds up no other, nor libuv's pool.
import { rmSync } from 'node:fs';
import type { Worker } from 'node:worker_threads';
import type { AsyncOperations, Handle, NativeFailure } from '../operations.js';
import type { FILE_CALLS, OpenFile } from './file-calls.js';
import { CallFailed, type Route } from './system-calls.js';
import { startFailure, startThread } from './threads.js';

type Calls = typeof FILE_CALLS;
type Answer = { value: unknown } | { failure: NativeFailure };

class Clerk {
  readonly #worker: Worker;
  readonly #waiting: ((answer: Answer | Error) => void)[] = [];
  #end: Answer | Error | null = null;
  /** Files that are open or being opened. */
  #holds = 0;

  constructor() {
    this.#worker = startThread<Answer>('file-thread', {
      message: (answer) => this.#waiting.shift()?.(answer),
      exit: (error) => {
        const failure = error ? startFailure(error) : null;
        const end = (this.#end = failure ? { failure } : new Error('A file thread ended', { cause: error }));
        for (const settle of this.#waiting.splice(0)) settle(end);
      },
    });
  }

  async call<Name extends keyof Calls>(name: Name, ...args: Parameters<Calls[Name]>): Promise<ReturnType<Calls[Name]>> {
    this.#worker.postMessage([name, ...args]);
    const answer = this.#end ?? (await new Promise<Answer | Error>((resolve) => this.#waiting.push(resolve)));
    if (answer instanceof Error) throw answer;
    if ('value' in answer) return answer.value as ReturnType<Calls[Name]>;
    throw new CallFailed(answer.failure.call, answer.failure.errno, answer.failure.offset);
  }

  hold(): void {
    this.#holds++;
  }

  async release(): Promise<void> {
    if (--this.#holds === 0) await this.#worker.terminate();
  }
}

const open = new Map<number, { clerk: Clerk; file: OpenFile }>();
let lastId = 0;

function removeDrafts(): void {
  for (const { file } of open.values()) if (file.draft !== null) rmSync(file.draft, { force: true });
}

/** The host may exit in the middle of a run. It has this listener only while a draft exists. */
function guardDrafts(): void {
  process.off('exit', removeDrafts);
  if ([...open.values()].some(({ file }) => file.draft !== null)) process.on('exit', removeDrafts);
}

async function adopt(clerk: Clerk, opening: Promise<OpenFile>): Promise<Handle> {
  clerk.hold();
  try {
    const file = await opening;
    open.set(++lastId, { clerk, file });
    guardDrafts();
    return { file: lastId, path: file.path, facts: file.facts };
  } catch (error) {
    await clerk.release();
    throw error;
  }
}

async function close(id: number): Promise<void> {
  const { clerk, file } = open.get(id)!;
  await clerk.call('close', file);
  open.delete(id);
  guardDrafts();
  await clerk.release();
}

/** Makes one call on a thread of its own. */
async function callOnce<Name extends keyof Calls>(
  name: Name,
  ...args: Parameters<Calls[Name]>
): Promise<ReturnType<Calls[Name]>> {
  const clerk = new Clerk();
  clerk.hold();
  return clerk.call(name, ...args).finally(() => clerk.release());
}

const clerkOf = (id: number): Clerk => open.get(id)!.clerk;
const fileOf = (id: number): OpenFile => open.get(id)!.file;

/** Undefined for a file that the addon opened. */
export const routeTo = (id: number): Route | undefined => open.get(id)?.file;

type FileOperations = {
  [Name in keyof Calls]: (argument: Parameters<AsyncOperations[Name]>[0]) => Promise<ReturnType<AsyncOperations[Name]>>;
};

export const FILE_OPERATIONS: FileOperations = {
  locate({ path }) {
    const clerk = new Clerk();
    return adopt(clerk, clerk.call('locate', path));
  },
  reopen: ({ file, writable, exclusive }) =>
    adopt(clerkOf(file), clerkOf(file).call('reopen', fileOf(file), writable, exclusive)),
  create: ({ file, name }) => adopt(clerkOf(file), clerkOf(file).call('create', fileOf(file), name)),
  async publish({ file }) {
    const entry = open.get(file)!;
    entry.file = await entry.clerk.call('publish', entry.file);
    guardDrafts();
    return null;
  },
  remove: ({ folder, name, file }) => clerkOf(folder).call('remove', fileOf(folder), name, fileOf(file)),
  close: ({ files }) => Promise.all(files.map(close)).then(() => null),
  grow: ({ file, size, allocate }) => clerkOf(file).call('grow', fileOf(file), size, allocate),
  evict: ({ file }) => clerkOf(file).call('evict', fileOf(file)),
  read: ({ file, ...range }) => clerkOf(file).call('read', fileOf(file), range),
  write: ({ file, offset, bytes }) => clerkOf(file).call('write', fileOf(file), offset, bytes),
  examine: ({ file, ...range }) => clerkOf(file).call('examine', fileOf(file), range),
  sizeOf: ({ file }) => clerkOf(file).call('sizeOf', fileOf(file)),
  statPaths: (argument) => callOnce('statPaths', argument),
  examinePaths: (argument) => callOnce('examinePaths', argument),
  removePaths: (argument) => callOnce('removePaths', argument),
};
