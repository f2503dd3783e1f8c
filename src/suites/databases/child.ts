// Child processes, and the watchdog that stops them if this process dies first.
import { type ChildProcess, spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { IodynoError } from '../../model/errors.js';
import { formatLogTail } from './log-tail.js';

export interface Command {
  /** For messages. */
  title: string;
  program: string;
  args: readonly string[];
  /** A file in the directory, for its standard input. */
  input?: string;
  /** The signal that ends it at once, along with its children and shared memory. Default: SIGKILL. */
  killSignal?: NodeJS.Signals;
}

export interface SpawnContext {
  cwd: string;
  /** Inherited as descriptor 3. */
  directoryFd: number;
  env: NodeJS.ProcessEnv;
  user: { uid: number; gid: number } | null;
}

const GRACE_SECONDS = 20;
const MAX_OUTPUT_LENGTH = 64 * 1024;

// The shell waits for a line before it execs the program, so that no program runs before the watchdog knows of it.
const GATE = 'input=$1; shift; echo >&4; read -r go <&4 && exec "$@" <"$input" 4<&-';

// Each input line lists the running children as SIGNAL:PID. The input ends when this process does, for any reason.
const WATCHDOG = `
while read -r line; do running=$line; done
for one in $running; do kill -s "\${one%:*}" "\${one#*:}"; done
left=${GRACE_SECONDS}
for one in $running; do
  while kill -s 0 -- "-\${one#*:}"; do
    [ $((left -= 1)) -ge 0 ] || { kill -s KILL -- "-\${one#*:}"; break; }
    sleep 1
  done
done`;

/** Resolves when the process has ended, and so have all its children that share its output. */
function whenClosed(child: ChildProcess): Promise<Error | null> {
  return new Promise((resolve) => child.on('error', resolve).on('close', () => resolve(null)));
}

function spawnError(title: string, error: NodeJS.ErrnoException): IodynoError {
  const problem = `${title} could not be started (${error.code})`;
  return error.code === 'EPERM' || error.code === 'EACCES'
    ? new IodynoError(
        'PERMISSION_DENIED',
        problem,
        'Run as an unprivileged user, or as a root that may change its user id',
      )
    : new IodynoError('RESOURCE_LIMIT', problem, 'Raise the limits on processes and open files (ulimit -u, ulimit -n)');
}

// Each child has its own session, so that a Ctrl-C or a SIGKILL sent to this process group does not reach it.
async function startShell(title: string, args: string[], options: SpawnOptions): Promise<ChildProcess> {
  try {
    const child = spawn('/bin/sh', ['-c', ...args], { ...options, detached: true });
    await once(child, 'spawn');
    return child;
  } catch (error) {
    throw spawnError(title, error as NodeJS.ErrnoException);
  }
}

/** Whether `promise` settled in time. */
export async function settlesWithin(ms: number, promise: Promise<unknown>): Promise<boolean> {
  const done = new AbortController();
  try {
    return await Promise.race([promise.then(() => true), sleep(ms, false, { signal: done.signal })]);
  } finally {
    done.abort();
  }
}

/** Stands in for PR_SET_PDEATHSIG, which Node cannot set, and which the kernel clears on a change of user. */
export class Watchdog {
  readonly #process: ChildProcess;
  readonly #ended: Promise<unknown>;
  readonly #running = new Set<string>();

  private constructor(child: ChildProcess) {
    this.#process = child;
    this.#ended = whenClosed(child);
    child.stdin!.on('error', () => {});
  }

  static async start(env: NodeJS.ProcessEnv): Promise<Watchdog> {
    const options: SpawnOptions = { cwd: '/', env, stdio: ['pipe', 'ignore', 'ignore'] };
    // The name leaves out 'iodyno', so that the watchdog survives a kill by that name.
    return new Watchdog(await startShell('/bin/sh', [WATCHDOG, 'server-watchdog'], options));
  }

  async watch(child: ChildProcess, signal: NodeJS.Signals): Promise<void> {
    const entry = `${signal.slice('SIG'.length)}:${child.pid}`;
    this.#running.add(entry);
    child.on('exit', () => void (this.#running.delete(entry) && this.#sendList()));
    await this.#sendList();
  }

  async close(): Promise<void> {
    this.#process.stdin!.end();
    await this.#ended;
  }

  #sendList(): Promise<unknown> {
    return new Promise((resolve) => this.#process.stdin!.write(`${[...this.#running].join(' ')}\n`, resolve));
  }
}

export class Child {
  readonly command: Command;
  /** Resolves when the process exits. */
  readonly exited: Promise<unknown>;
  /** Resolves when its children have exited too. */
  readonly ended: Promise<unknown>;
  /** Only the tail of each stream is kept. */
  stdout = '';
  stderr = '';
  readonly #process: ChildProcess;
  readonly #gate: Duplex;

  private constructor(command: Command, child: ChildProcess) {
    this.command = command;
    this.#process = child;
    this.#gate = (child.stdio[4] as Duplex).on('error', () => {});
    this.exited = new Promise((resolve) => child.on('exit', resolve));
    this.ended = whenClosed(child);
    for (const name of ['stdout', 'stderr'] as const) {
      child[name]!.setEncoding('utf8').on('data', (text: string) => {
        this[name] = (this[name] + text).slice(-MAX_OUTPUT_LENGTH);
      });
    }
  }

  /** The program does not start until `go` is called. */
  static async prepare(
    command: Command,
    { cwd, directoryFd, env, user }: SpawnContext,
    watchdog: Watchdog,
  ): Promise<Child> {
    const { title, program, args, input = '/dev/null', killSignal = 'SIGKILL' } = command;
    const options: SpawnOptions = { cwd, env, ...user, stdio: ['ignore', 'pipe', 'pipe', directoryFd, 'pipe'] };
    const shell = await startShell(title, [GATE, 'sh', input, program, ...args], options);
    const child = new Child(command, shell);
    const isAtGate = new Promise((resolve) => child.#gate.on('data', resolve));
    await Promise.all([watchdog.watch(shell, killSignal), Promise.race([isAtGate, child.ended])]);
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

  get exitDescription(): string {
    const { exitCode, signalCode } = this.#process;
    return signalCode ? `was killed by ${signalCode}` : `ended with exit code ${exitCode}`;
  }

  get outputTail(): string {
    return formatLogTail(this.stderr.trim() || this.stdout);
  }

  onStderr(listener: (text: string) => void): void {
    this.#process.stderr!.on('data', listener);
  }

  signal(signal: NodeJS.Signals): void {
    this.#process.kill(signal);
  }

  async stop(): Promise<void> {
    this.signal(this.command.killSignal ?? 'SIGKILL');
    if (await settlesWithin(GRACE_SECONDS * 1e3, this.ended)) return;
    // After the process exits, its pid may be reused.
    if (this.isRunning) process.kill(-this.#process.pid!, 'SIGKILL');
    // A process that hangs on the device cannot be killed, and must not keep the host app alive.
    if (await settlesWithin(GRACE_SECONDS * 1e3, this.ended)) return;
    for (const stream of this.#process.stdio) stream?.destroy();
    this.#process.unref();
  }
}
