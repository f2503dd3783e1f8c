// A program that we started, and the watcher that stops it if we die first.
import { type ChildProcess, spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { IodynoError } from '../../model/errors.js';
import { tailOf } from './log-tail.js';

export interface Command {
  /** For messages. */
  title: string;
  program: string;
  args: readonly string[];
  /** A file in the folder, for its standard input. */
  input?: string;
  /** What makes it leave at once, and take its own children and shared memory along. Default: SIGKILL. */
  stopSignal?: NodeJS.Signals;
}

export interface Surroundings {
  cwd: string;
  /** Becomes its descriptor 3. */
  folderFd: number;
  env: NodeJS.ProcessEnv;
  user: { uid: number; gid: number } | null;
}

const GRACE_SECONDS = 20;
const KEPT_CHARACTERS = 64 * 1024;

// The shell waits for a line before it becomes the program, so that no program runs before the watcher knows of it.
const GATE = 'input=$1; shift; echo >&4; read -r go <&4 && exec "$@" <"$input" 4<&-';

// Each line that it reads lists the living as SIGNAL:PID. Its input ends when we do, however we do.
const WATCH = `
while read -r line; do living=$line; done
for one in $living; do kill -s "\${one%:*}" "\${one#*:}"; done
left=${GRACE_SECONDS}
for one in $living; do
  while kill -s 0 -- "-\${one#*:}"; do
    [ $((left -= 1)) -ge 0 ] || { kill -s KILL -- "-\${one#*:}"; break; }
    sleep 1
  done
done`;

/** Settles once the process has ended, and so has every child of its that shares its output. */
function endOf(child: ChildProcess): Promise<Error | null> {
  return new Promise((resolve) => child.on('error', resolve).on('close', () => resolve(null)));
}

function unstarted(title: string, error: NodeJS.ErrnoException): IodynoError {
  const problem = `${title} could not be started (${error.code})`;
  return error.code === 'EPERM' || error.code === 'EACCES'
    ? new IodynoError('PERMISSION_DENIED', problem, 'Run as a plain user, or as a root that may change its user id')
    : new IodynoError('RESOURCE_LIMIT', problem, 'Raise the limits on processes and open files (ulimit -u, ulimit -n)');
}

// Each has a session of its own, so that what is sent to our process group, a Ctrl-C or a SIGKILL, reaches only us.
async function startShell(title: string, args: string[], options: SpawnOptions): Promise<ChildProcess> {
  try {
    const child = spawn('/bin/sh', ['-c', ...args], { ...options, detached: true });
    await once(child, 'spawn');
    return child;
  } catch (error) {
    throw unstarted(title, error as NodeJS.ErrnoException);
  }
}

/** Whether `promise` settled in time. */
export async function within(ms: number, promise: Promise<unknown>): Promise<boolean> {
  const done = new AbortController();
  try {
    return await Promise.race([promise.then(() => true), sleep(ms, false, { signal: done.signal })]);
  } finally {
    done.abort();
  }
}

/** Node cannot ask for a signal at its own death, and the kernel would drop that at a change of user. */
export class Watcher {
  readonly #process: ChildProcess;
  readonly #ended: Promise<unknown>;
  readonly #living = new Set<string>();

  private constructor(child: ChildProcess) {
    this.#process = child;
    this.#ended = endOf(child);
    child.stdin!.on('error', () => {});
  }

  static async start(env: NodeJS.ProcessEnv): Promise<Watcher> {
    const options: SpawnOptions = { cwd: '/', env, stdio: ['pipe', 'ignore', 'ignore'] };
    // It does not bear our name, so that it outlives a kill of everything that does.
    return new Watcher(await startShell('/bin/sh', [WATCH, 'server-watcher'], options));
  }

  async watch(child: ChildProcess, signal: NodeJS.Signals): Promise<void> {
    const entry = `${signal.slice('SIG'.length)}:${child.pid}`;
    this.#living.add(entry);
    child.on('exit', () => void (this.#living.delete(entry) && this.#tell()));
    await this.#tell();
  }

  async close(): Promise<void> {
    this.#process.stdin!.end();
    await this.#ended;
  }

  #tell(): Promise<unknown> {
    return new Promise((resolve) => this.#process.stdin!.write(`${[...this.#living].join(' ')}\n`, resolve));
  }
}

export class Child {
  readonly command: Command;
  /** Of the process itself. */
  readonly exited: Promise<unknown>;
  /** Of its children too. */
  readonly ended: Promise<unknown>;
  /** The end of each. */
  stdout = '';
  stderr = '';
  readonly #process: ChildProcess;
  readonly #gate: Duplex;

  private constructor(command: Command, child: ChildProcess) {
    this.command = command;
    this.#process = child;
    this.#gate = (child.stdio[4] as Duplex).on('error', () => {});
    this.exited = new Promise((resolve) => child.on('exit', resolve));
    this.ended = endOf(child);
    for (const name of ['stdout', 'stderr'] as const) {
      child[name]!.setEncoding('utf8').on('data', (text: string) => {
        this[name] = (this[name] + text).slice(-KEPT_CHARACTERS);
      });
    }
  }

  /** It waits for `go`. */
  static async prepare(command: Command, { cwd, folderFd, env, user }: Surroundings, watcher: Watcher): Promise<Child> {
    const { title, program, args, input = '/dev/null', stopSignal = 'SIGKILL' } = command;
    const options: SpawnOptions = { cwd, env, ...user, stdio: ['ignore', 'pipe', 'pipe', folderFd, 'pipe'] };
    const shell = await startShell(title, [GATE, 'sh', input, program, ...args], options);
    const child = new Child(command, shell);
    const isAtGate = new Promise((resolve) => child.#gate.on('data', resolve));
    await Promise.all([watcher.watch(shell, stopSignal), Promise.race([isAtGate, child.ended])]);
    return child;
  }

  go(): void {
    this.#gate.end('\n');
  }

  get exitCode(): number | null {
    return this.#process.exitCode;
  }

  get isRunning(): boolean {
    return this.#process.exitCode === null && this.#process.signalCode === null;
  }

  get fate(): string {
    const { exitCode, signalCode } = this.#process;
    return signalCode ? `was killed by ${signalCode}` : `ended with exit code ${exitCode}`;
  }

  get lastWords(): string {
    return tailOf(this.stderr.trim() || this.stdout);
  }

  onStderr(listener: (text: string) => void): void {
    this.#process.stderr!.on('data', listener);
  }

  signal(signal: NodeJS.Signals): void {
    this.#process.kill(signal);
  }

  async stop(): Promise<void> {
    this.signal(this.command.stopSignal ?? 'SIGKILL');
    if (await within(GRACE_SECONDS * 1e3, this.ended)) return;
    // Only while it lives is its id sure to be its own.
    if (this.isRunning) process.kill(-this.#process.pid!, 'SIGKILL');
    // A process that hangs on the device cannot be killed, and must not hold the host.
    if (await within(GRACE_SECONDS * 1e3, this.ended)) return;
    for (const stream of this.#process.stdio) stream?.destroy();
    this.#process.unref();
  }
}
