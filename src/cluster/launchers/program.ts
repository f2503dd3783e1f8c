// A launcher's program, which never outlives this process by more than a few seconds.
import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { accessSync, constants } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { Writable } from 'node:stream';
import { readLines } from '../wire.js';
import type { Launch } from './launcher.js';

/** For workers to stop and tidy up by themselves, once their input has ended. */
const GRACE_SECONDS = 2;
const KILL_SECONDS = 2;
const LONGEST_CANCEL_MS = 5000;

// Descriptor 3 reaches its end when this process does, even by SIGKILL. Without that, an srun would keep its place in
// the queue, or its nodes if a worker hangs. What is written to it is the command that cancels. That and the arguments
// stay words: only this fixed text is the shell's code.
const WATCHED = `(
  trap '' TERM; set -f; cancel=:
  while read -r line <&3; do cancel=$line; done
  sleep ${GRACE_SECONDS}; $cancel & kill -TERM 0; sleep ${KILL_SECONDS}; wait; kill -KILL 0
) </dev/null >/dev/null 2>&1 &
exec "$@" 3<&-`;

export function isInstalled(program: string): boolean {
  return (process.env.PATH ?? '').split(delimiter).some((folder) => {
    try {
      accessSync(join(folder, program), constants.X_OK);
      return true;
    } catch {
      return false;
    }
  });
}

export class Program {
  /** Resolves with how it ended. */
  readonly ended: Promise<string>;
  readonly #child: ChildProcess;
  #hasExited = false;
  #cancel: readonly string[] = [];
  #closed: Promise<void> | undefined;

  constructor({ argv, env }: Launch, onLine: (line: string) => void) {
    // In a session of its own it has no terminal to prompt on, and Ctrl-C does not end it before the figures are in.
    const child = spawn('/bin/sh', ['-c', WATCHED, 'sh', ...argv], {
      env,
      detached: true,
      stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
    });
    this.#child = child;
    // With no descriptors to spare, there are no streams, and an error follows.
    const streams = (child.stdio as ChildProcess['stdio'] | undefined) ?? [];
    for (const stream of streams) stream?.on('error', () => {});
    for (const stream of [child.stdout, child.stderr]) if (stream) readLines(stream, onLine);
    this.ended = new Promise((resolve) => {
      child.on('error', (error: NodeJS.ErrnoException) => resolve(`${argv[0]} could not be started (${error.code})`));
      child.on('exit', (code, signal) => {
        this.#signal('SIGKILL');
        this.#hasExited = true;
        // A connection that ssh keeps for later holds these streams open.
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

  cancelWith(argv: readonly string[]): void {
    this.#cancel = argv;
    (this.#child.stdio[3] as Writable).write(`${argv.join(' ')}\n`);
  }

  /** Ends the workers' input, which tells them to leave. It is only worth waiting for that if they are listening. */
  close(isListening: boolean): Promise<void> {
    return (this.#closed ??= this.#close(isListening ? GRACE_SECONDS * 1000 : 0));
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
      await new Promise((resolve) => execFile(program, args, { timeout: LONGEST_CANCEL_MS }, resolve));
  }

  /** To its whole group. The watcher is in that until the last signal, so the number cannot have gone to another. */
  #signal(signal: NodeJS.Signals): void {
    const { pid } = this.#child;
    try {
      if (pid !== undefined && !this.#hasExited) process.kill(-pid, signal);
    } catch {
      // All of it has ended already.
    }
  }
}
