// Serves one coordinator over a pair of streams, for as long as it is heard from.
import { randomBytes } from 'node:crypto';
import type { Readable, Writable } from 'node:stream';
import { IodynoError } from '../../model/errors.js';
import { VERSION } from '../../model/version.js';
import type { IntervalSummary } from '../../backend/operations.js';
import { isStopError } from '../../exec/measure.js';
import { RunController } from '../../exec/run-controller.js';
import { type Answer, type Assignment, type Calls, nowNs, type Order, type Report, type Seat } from '../protocol.js';
import { Decoder, encode, readLines } from '../wire.js';
import { HostSession } from './host-session.js';

const BEAT_NS = 250e6;
const FIRST_PATIENCE_NS = 60e9;
/** Timers are good to a millisecond or two, so the rest of the wait is spent reading the clock. */
const SPIN_NS = 2e6;

type Handlers = {
  [Name in keyof Calls]: (all: Calls[Name]['all'], own: Calls[Name]['own']) => Promise<Calls[Name]['answer'] | void>;
};

export class Worker {
  readonly #id = randomBytes(6).toString('base64url');
  readonly #output: Writable;
  #session: HostSession | null = null;
  #busy: Promise<void> = Promise.resolve();
  #isStopped = false;
  #release = (): void => {};
  #patienceNs = FIRST_PATIENCE_NS;

  readonly #handlers: Handlers = {
    survey: async (assignment, seat) => (await this.#open(assignment, seat)).survey(),
    plan: async (assignment, seat) => (await this.#open(assignment, seat)).plan(),
    share: (_, parts) => this.#session!.share(parts),
    preview: (repeat) => this.#session!.preview(repeat),
    make: () => this.#session!.make(),
    ready: () => this.#session!.ready(),
    measure: (requests) => this.#session!.measure(requests),
  };

  constructor(output: Writable) {
    this.#output = output;
  }

  /** Resolves when the coordinator has gone, has fallen silent, or has sent it away, or when `signal` fires. */
  listen(input: Readable, signal: AbortSignal): Promise<void> {
    const decoder = new Decoder<Order>();
    let silentNs = 0;
    let heartbeat: NodeJS.Timeout;
    return new Promise<void>((leave) => {
      heartbeat = setInterval(() => (silentNs += BEAT_NS) > this.#patienceNs && leave(), BEAT_NS / 1e6);
      signal.addEventListener('abort', () => leave());
      this.#output.on('error', leave);
      input.on('error', leave).on('end', leave);
      readLines(input, (line) => {
        const heard = decoder.read(line);
        silentNs = 0;
        if (heard.kind !== 'message') return;
        const order = heard.message;
        if ('each' in order && !Object.hasOwn(order.each, this.#id)) return;
        if (order.type === 'leave') leave();
        else this.#obey(order);
      });
      this.#say({ type: 'hello', id: this.#id, version: VERSION });
    }).finally(() => {
      clearInterval(heartbeat);
      input.destroy();
    });
  }

  /** Stops what is going on, and closes its files. It says no more: a run that nobody stopped is not a result. */
  async close(): Promise<void> {
    this.#say = () => {};
    this.#stop();
    await this.#busy;
    await this.#session?.close();
  }

  #say = (report: Report): void => void this.#output.write(encode(report));

  #obey(order: Order): void {
    if (order.type === 'ping') {
      this.#patienceNs = order.patienceNs;
      this.#say({ type: 'pong', sentNs: order.sentNs, workerNs: nowNs() });
    }
    if (order.type === 'stop') this.#stop();
    if (order.type === 'go') this.#startAt(order.each[this.#id]!);
    if (order.type === 'call') {
      const handler = this.#handlers[order.name] as (all: unknown, own: unknown) => Promise<unknown>;
      this.#busy = this.#busy
        .then(() => handler(order.all, order.each[this.#id]))
        .then(
          (value) => ({ value: value ?? null }),
          (error: unknown) => this.#answerTo(error),
        )
        .then((answer) => this.#say({ type: 'answer', ...answer }));
    }
  }

  #answerTo(error: unknown): Answer<unknown> {
    if (isStopError(error)) return {};
    if (!(error instanceof IodynoError))
      return { trouble: { code: 'HOST_FAILED', message: `iodyno has a bug: ${String(error)}. Please report it.` } };
    // The device may be hung, and then closing must not be waited for either.
    if (error.code === 'IO_TIMEOUT') this.#session?.controller.stop();
    return { trouble: { code: error.code, message: error.message }, value: error.result };
  }

  #stop(): void {
    this.#isStopped = true;
    this.#session?.controller.stop();
    this.#release();
  }

  #startAt(atNs: number): void {
    const release = this.#release;
    const start = (): void => {
      while (nowNs() < atNs);
      release();
    };
    setTimeout(start, Math.max(atNs - nowNs() - SPIN_NS, 0) / 1e6);
  }

  async #open(assignment: Assignment, seat: Seat): Promise<HostSession> {
    await this.#session?.close();
    const intervals: IntervalSummary[] = [];
    const controller = new RunController({
      signal: null,
      interval: assignment.intervalNs,
      ioTimeout: assignment.ioTimeoutNs,
      onProgress: (progress) => this.#say({ type: 'progress', progress, intervals: intervals.splice(0) }),
    });
    if (assignment.wantsIntervals) controller.onIntervals = (closed) => closed.forEach((one) => intervals.push(one));
    controller.barrier = {
      maxIntervals: assignment.mostIntervals,
      wait: () =>
        new Promise((resolve) => {
          this.#release = resolve;
          if (this.#isStopped) resolve();
          else this.#say({ type: 'armed' });
        }),
      started: (atMs) => this.#say({ type: 'started', workerNs: Math.round(atMs * 1e6) }),
    };
    if (this.#isStopped) controller.stop();
    return (this.#session = new HostSession(assignment, seat, controller));
  }
}
