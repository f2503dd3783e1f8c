// A scratch folder and the programs that run in it, all of which end with the test.
import { existsSync } from 'node:fs';
import { AbortError, IodynoError } from '../../model/errors.js';
import { pinFolder } from '../../target/remove-tree.js';
import { makeScratchDirectory } from '../../target/scratch-directory.js';
import type { AppContext } from '../app.js';
import type { Account } from './account.js';
import { Child, type Command, type Surroundings, Watcher, within } from './child.js';

/**
 * The folder as the programs name it: through a descriptor that they inherit. So a socket's path is short and plain
 * whatever the target is called, and an unprivileged server needs no right to the folders above.
 */
export const HERE = '/proc/self/fd/3';

const LONGEST_START_MS = 600_000;
const CANNOT_EXECUTE = [126, 127];

export function requireProc(title: string): void {
  if (existsSync('/proc/self/fd')) return;
  throw new IodynoError(
    'TARGET_UNSUPPORTED',
    `A private ${title} needs Linux's /proc`,
    'Run it on Linux, with /proc mounted',
  );
}

// Built from nothing, so that no PG* or MYSQL* variable can lead a client to another server, or change a setting.
function environment(): NodeJS.ProcessEnv {
  const { PATH, LD_LIBRARY_PATH } = process.env;
  return { PATH: `/usr/bin:/bin:${PATH ?? ''}`, LD_LIBRARY_PATH, LC_ALL: 'C', HOME: HERE, TMPDIR: HERE };
}

export class Workplace {
  /** The folder as this process names it. */
  readonly path: string;
  readonly account: Account | null;
  readonly #surroundings: Surroundings;
  readonly #watcher: Watcher;
  readonly #signal: AbortSignal;
  readonly #aborted: Promise<unknown>;
  readonly #children = new Set<Child>();
  #server: Child | null = null;

  private constructor(
    path: string,
    surroundings: Surroundings,
    account: Account | null,
    watcher: Watcher,
    { signal, defer }: AppContext,
  ) {
    this.path = path;
    this.account = account;
    this.#surroundings = surroundings;
    this.#watcher = watcher;
    this.#signal = signal;
    this.#aborted = new Promise((resolve) => {
      signal.addEventListener('abort', resolve);
      defer(() => signal.removeEventListener('abort', resolve));
    });
  }

  /** `afterwards` runs when the programs have ended and the folder is still there. */
  static async open(
    context: AppContext,
    account: Account | null,
    afterwards?: (place: Workplace) => Promise<void>,
  ): Promise<Workplace> {
    const { directory: folder, defer } = context;
    const scratch = await makeScratchDirectory(folder);
    defer(() => scratch.remove());
    const { handle } = await pinFolder(scratch.path);
    defer(() => handle.close());
    const user = account && { uid: account.uid, gid: account.gid };
    if (account) {
      await handle.chown(account.uid, account.gid).catch(({ code }: NodeJS.ErrnoException) => {
        const problem = `A folder in ${folder} could not be given to the user '${account.name}' (${code})`;
        throw new IodynoError('PERMISSION_DENIED', problem, 'Run as a plain user who may write there');
      });
    }
    const env = environment();
    const watcher = await Watcher.start(env);
    defer(() => watcher.close());
    // Another user cannot reach the folder by its name, and PostgreSQL would log a misleading error about that.
    const cwd = account ? '/' : scratch.path;
    const place = new Workplace(scratch.path, { cwd, folderFd: handle.fd, env, user }, account, watcher, context);
    defer(async () => {
      await Promise.all([...place.#children].map((child) => child.stop()));
      await afterwards?.(place);
    });
    return place;
  }

  /** The program waits for its `go`. */
  async prepare(command: Command): Promise<Child> {
    const child = await Child.prepare(command, this.#surroundings, this.#watcher);
    this.#children.add(child);
    void child.ended.then(() => this.#children.delete(child));
    return child;
  }

  async start(command: Command): Promise<Child> {
    if (this.#signal.aborted) throw new AbortError(this.#signal.reason);
    const child = await this.prepare(command);
    child.go();
    return child;
  }

  /** Gives what the program printed. */
  async run(command: Command): Promise<string> {
    return this.finish(await this.start(command));
  }

  async finish(child: Child): Promise<string> {
    await this.#wait(child.ended);
    if (child.exitCode !== 0) throw await this.failure(child, child.fate);
    return child.stdout;
  }

  /** While it runs, its death fails whatever is being waited for. */
  async startServer(command: Command, ready: RegExp): Promise<void> {
    const server = await this.start(command);
    this.#server = server;
    const isReady = new Promise<void>((resolve) => server.onStderr(() => ready.test(server.stderr) && resolve()));
    if (await within(LONGEST_START_MS, this.#wait(isReady))) return;
    throw this.#errorOf(`${command.title} did not start in 10 minutes. Its log ends: ${server.lastWords}`);
  }

  /** Lets it write out what it holds, however long that takes. */
  async stopServer(signal: NodeJS.Signals): Promise<void> {
    const server = this.#server!;
    this.#server = null;
    server.signal(signal);
    await this.#wait(server.exited);
    if (server.exitCode !== 0) throw await this.#deathOf(server);
    await this.#wait(server.ended);
  }

  async rest(ms: number): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    await this.#wait(new Promise((resolve) => (timer = setTimeout(resolve, ms)))).finally(() => clearTimeout(timer));
  }

  /** A client often fails because its server is dying, which is then the thing to tell. */
  async failure(child: Child, what: string): Promise<IodynoError> {
    const server = this.#server;
    if (server && (await within(1000, server.exited))) return this.#deathOf(server);
    const log = server ? `. The log of ${server.command.title} ends: ${server.lastWords}` : '';
    return (
      this.#unrunnable(child) ?? this.#errorOf(`${child.command.title} ${what}. It said: ${child.lastWords}${log}`)
    );
  }

  async #deathOf(server: Child): Promise<IodynoError> {
    await within(2000, server.ended);
    const problem = `${server.command.title} died: it ${server.fate}. Its log ends: ${server.lastWords}`;
    return this.#unrunnable(server) ?? this.#errorOf(problem);
  }

  #unrunnable({ command, exitCode, lastWords }: Child): IodynoError | null {
    if (!this.account || !CANNOT_EXECUTE.includes(exitCode ?? 0)) return null;
    return new IodynoError(
      'PERMISSION_DENIED',
      `The user '${this.account.name}' cannot run ${command.program}: ${lastWords}`,
      'Install it where any user can, or name a user who can with --database-user',
    );
  }

  #errorOf(problem: string): IodynoError {
    return /No space left|quota exceeded|is full/i.test(problem)
      ? new IodynoError('DISK_FULL', problem, 'Free some space, or give a smaller --scale')
      : new IodynoError(
          'PROGRAM_FAILED',
          problem,
          'If that does not say why, look at the kernel log (dmesg) for a lack of memory or a fault of the device',
        );
  }

  async #wait(event: Promise<unknown>): Promise<void> {
    const [signal, server] = [this.#signal, this.#server];
    if (!signal.aborted) await Promise.race([event, this.#aborted, ...(server ? [server.exited] : [])]);
    if (signal.aborted) throw new AbortError(signal.reason);
    if (server && !server.isRunning) throw await this.#deathOf(server);
  }
}
