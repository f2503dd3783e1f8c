// What the coordinator and its workers say to each other. Times are in nanoseconds, each on its reader's own clock
// unless it says otherwise.
import type { ErrorCode } from '../model/errors.js';
import type { Plan } from '../model/plan.js';
import type { Progress, Result } from '../model/result.js';
import type { IntervalSummary } from '../backend/operations.js';
import type { Machine } from '../plan/facts.js';
import type { Inspection, ExecutorSession } from '../exec/executor.js';
import type { WorkloadRequest } from '../workload/workload.js';

/** It only goes forward, and has nothing to do with the time of day. */
export const nowNs = (): number => Math.round(performance.now() * 1e6);

export interface Assignment {
  rounds: readonly WorkloadRequest[][];
  prepare: readonly WorkloadRequest[];
  intervalNs: number;
  mostIntervals: number;
  ioTimeoutNs: number;
  /** Whether progress comes with each workload's own intervals. */
  wantsIntervals: boolean;
}

/** A host among the others. */
export interface Seat {
  name: string;
  index: number;
}

/** One host's part of a named file that several see. */
export interface Part {
  path: string;
  index: number;
  count: number;
}

export interface HostPlan {
  schedule: ExecutorSession['schedule'];
  machine: Machine;
  /** Equal on hosts that are one running kernel, as containers are. */
  bootId: string;
}

/** For each call: what all hosts are told, what only one is, and its answer. */
export interface Calls {
  survey: { all: Assignment; own: Seat; answer: Inspection };
  /** Passes the guards, and writes nothing. */
  plan: { all: Assignment; own: Seat; answer: HostPlan };
  share: { all: null; own: Part[]; answer: null };
  preview: { all: number; own: null; answer: Plan };
  /** Lays out the shared files of which it has the first part. */
  make: { all: null; own: null; answer: null };
  ready: { all: null; own: null; answer: null };
  /** The worker says `armed` when it is set up, and waits for `go`. */
  measure: { all: readonly WorkloadRequest[]; own: null; answer: Result };
}

export interface Trouble {
  code: ErrorCode;
  message: string;
}

/** A failure may have a value too: what was measured up to it. With neither, the host was stopped first. */
export interface Answer<Value> {
  value?: Value;
  trouble?: Trouble;
}

/** Several workers may read one stream. An order with `each` is only for those whose ids are in it. */
export type Order =
  | { type: 'ping'; sentNs: number; patienceNs: number }
  | { type: 'stop' }
  | { type: 'call'; name: keyof Calls; all: unknown; each: Record<string, unknown> }
  | { type: 'go'; each: Record<string, number> }
  | { type: 'leave'; each: Record<string, null> };

export type Report =
  | { type: 'hello'; id: string; version: string }
  | { type: 'pong'; sentNs: number; workerNs: number }
  | { type: 'progress'; progress: Progress; intervals: IntervalSummary[] }
  | { type: 'armed' }
  | { type: 'started'; workerNs: number }
  | ({ type: 'answer' } & Answer<unknown>);
