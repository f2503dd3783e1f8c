// What a run and its job threads share. Each side wraps the same memory.
import type { MessagePort } from 'node:worker_threads';
import type { IntervalSummary, JobReport } from '../operations.js';
import type { JobSpec } from '../../plan/job-spec.js';
import { SharedHistogram } from './shared-histogram.js';
import type { Route } from './system-calls.js';

export const TIMED_OPS = ['read', 'write', 'sync'] as const;
export type TimedOp = (typeof TIMED_OPS)[number];

/** Nanoseconds since `epoch`, a whole second of the system's monotonic clock: the same on every thread, and exact. */
export function clockFrom(epoch: number): () => number {
  return () => {
    const time = process.hrtime();
    return (time[0] - epoch) * 1e9 + time[1];
  };
}

/** Something that happens once, and that threads can wait for. */
export class Flag {
  readonly #cell: Int32Array;

  constructor(memory: SharedArrayBuffer, index: number) {
    this.#cell = new Int32Array(memory, index * 4, 1);
  }

  get isRaised(): boolean {
    return Atomics.load(this.#cell, 0) !== 0;
  }

  raise(): void {
    Atomics.store(this.#cell, 0, 1);
    Atomics.notify(this.#cell, 0);
  }

  wait(timeoutNs = Infinity): void {
    Atomics.wait(this.#cell, 0, 0, timeoutNs / 1e6);
  }
}

export class Control {
  readonly memory: SharedArrayBuffer;
  readonly go: Flag;
  readonly stop: Flag;
  readonly stopBackground: Flag;
  readonly #startNs: Float64Array;
  readonly #foregroundLeft: Int32Array;

  constructor(memory = new SharedArrayBuffer(24)) {
    this.memory = memory;
    this.#startNs = new Float64Array(memory, 0, 1);
    this.#foregroundLeft = new Int32Array(memory, 8, 1);
    this.go = new Flag(memory, 3);
    this.stop = new Flag(memory, 4);
    this.stopBackground = new Flag(memory, 5);
  }

  get startNs(): number {
    return this.#startNs[0]!;
  }

  start(atNs: number, foregroundJobs: number): void {
    this.#startNs[0] = atNs;
    this.#foregroundLeft[0] = foregroundJobs;
    this.go.raise();
  }

  leaveForeground(): void {
    if (Atomics.sub(this.#foregroundLeft, 0, 1) === 1) this.stopBackground.raise();
  }

  stopAll(): void {
    this.stop.raise();
    this.stopBackground.raise();
  }
}

/** Places in a job's gauges. The first holds its flag. `issuedNs` and `countedFromNs` are 0 until they apply. */
export const GAUGE = { issuedNs: 1, op: 2, offset: 3, countedFromNs: 4, interval: 5, warmupIos: 6, warmupBytes: 7 };
const GAUGES = 8;

export interface Lane {
  /** Of the interval that is open. */
  current: SharedHistogram;
  total: SharedHistogram;
  response: SharedHistogram;
}

export class JobState {
  readonly memory: SharedArrayBuffer;
  readonly finished: Flag;
  readonly gauges: Float64Array;
  readonly lanes: Record<TimedOp, Lane>;

  constructor(memory = new SharedArrayBuffer((GAUGES + 3 * TIMED_OPS.length * SharedHistogram.CELLS) * 8)) {
    const { CELLS } = SharedHistogram;
    let made = 0;
    const histogram = (): SharedHistogram =>
      new SharedHistogram(new Float64Array(memory, (GAUGES + made++ * CELLS) * 8, CELLS));
    const lane = (): Lane => ({ current: histogram(), total: histogram(), response: histogram() });
    this.memory = memory;
    this.finished = new Flag(memory, 0);
    this.gauges = new Float64Array(memory, 0, GAUGES);
    this.lanes = { read: lane(), write: lane(), sync: lane() };
  }

  openIntervals(series: number): IntervalSummary[] {
    return TIMED_OPS.flatMap((op) => {
      const tally = this.lanes[op].current.tally('coarse');
      return tally ? { index: this.gauges[GAUGE.interval]!, series, op, summary: tally } : [];
    });
  }
}

/** What a job's thread is started with. Times are from `epoch`. */
export interface Orders {
  spec: JobSpec;
  /** One for each region. */
  routes: Route[];
  epoch: number;
  intervalNs: number;
  /** From the start to the first interval. */
  shortestWarmupNs: number;
  jobsInRun: number;
  control: SharedArrayBuffer;
  state: SharedArrayBuffer;
  /** The states of the jobs that it waits for. */
  awaited: SharedArrayBuffer[];
  /** For letters. */
  port: MessagePort;
}

export type Outcome = Pick<JobReport, 'cutShort' | 'behindNs' | 'usage' | 'ownCpuNs'> & { endNs: number };

export type Letter = { intervals: IntervalSummary[] } | { failure: JobReport['failure'] } | { outcome: Outcome };
