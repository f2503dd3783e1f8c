// An ssh or srun process, which never outlives this process by more than a few seconds.
import { type ChildProcess, execFile, spawn } from 'node:child_process';
import type { Writable } from 'node:stream';
import { readLines } from '../wire.js';
import type { Launch } from './launcher.js';

/** How long workers get to stop and clean up after their input ends. */
const GRACE_SECONDS = 2;
const KILL_SECONDS = 2;
const CANCEL_TIMEOUT_MS = 5000;

// The watchdog reads descriptor 3, which reaches EOF when this process ends, even by SIGKILL. Without it, srun would
// keep its place in the queue, or its nodes if a worker hangs. The last line written to descriptor 3 is the cancel
// command. The shell never parses that command or the arguments as code.
const WITH_WATCHDOG = `(
  trap '' TERM; set -f; cancel=:
  while read -r line <&3; do cancel=$line; done
  sleep ${GRACE_SECONDS}; $cancel & kill -TERM 0; sleep ${KILL_SECONDS}; wait; kill -KILL 0
) </dev/null >/dev/null 2>&1 &
exec "$@" 3<&-`;

export class LauncherProcess {
  /** Resolves with a description of how the process ended. */
  readonly ended: Promise<string>;
  readonly #child: ChildProcess;
  #hasExited = false;
  #cancel: readonly string[] = [];
  #closed: Promise<void> | undefined;

  constructor({ argv, env }: Launch, onLine: (line: string) => void) {
    // In its own session the process has no terminal to prompt on, and Ctrl-C cannot end it before the results are in.
    const child = spawn('/bin/sh', ['-c', WITH_WATCHDOG, 'sh', ...argv], {
      env,
      detached: true,
      stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
    });
    this.#child = child;
    // If descriptors have run out, there are no streams, and an 'error' event follows.
    const streams = (child.stdio as ChildProcess['stdio'] | undefined) ?? [];
    for (const stream of streams) stream?.on('error', () => {});
    for (const stream of [child.stdout, child.stderr]) if (stream) readLines(stream, onLine);
    this.ended = new Promise((resolve) => {
      child.on('error', (error: NodeJS.ErrnoException) => resolve(`${argv[0]} could not be started (${error.code})`));
      child.on('exit', (code, signal) => {
        this.#signal('SIGKILL');
        this.#hasExited = true;
        // A persistent ssh connection (ControlPersist) holds these streams open.
        const timer = setTimeout(() => streams.forEach((stream) => stream?.destroy()), 500);
        child.on('close', () => {
          clearTimeout(timer);
          resolve(`${argv[0]} ended with ${signal ?? `status ${code}`}`);
        });
      });
    });
  }

  write(lines: string): void {
    if (this.#child.stdin?.writable) this.#child.stdin.write(lines);
  }

  setCancelCommand(argv: readonly string[]): void {
    this.#cancel = argv;
    (this.#child.stdio[3] as Writable).write(`${argv.join(' ')}\n`);
  }

  /** Closes the workers' input, which makes them exit. Only connected workers get a grace period. */
  close(isConnected: boolean): Promise<void> {
    return (this.#closed ??= this.#close(isConnected ? GRACE_SECONDS * 1000 : 0));
  }

  async #close(graceMs: number): Promise<void> {
    let isForced = false;
    const force = (signal: NodeJS.Signals): void => {
      isForced ||= !this.#hasExited;
      this.#signal(signal);
    };
    this.#child.stdin?.end();
    const timers = [setTimeout(force, graceMs, 'SIGTERM'), setTimeout(force, graceMs + KILL_SECONDS * 1000, 'SIGKILL')];
    await this.ended;
    timers.forEach(clearTimeout);
    const [program, ...args] = this.#cancel;
    if (program !== undefined && (isForced || this.#child.exitCode !== 0))
      await new Promise((resolve) => execFile(program, args, { timeout: CANCEL_TIMEOUT_MS }, resolve));
  }

  /** Signals the process group. The watchdog stays in the group until SIGKILL, so its id cannot have been reused. */
  #signal(signal: NodeJS.Signals): void {
    const { pid } = this.#child;
    try {
      if (pid !== undefined && !this.#hasExited) process.kill(-pid, signal);
    } catch {
      // The whole group has already exited.
    }
  }
}
