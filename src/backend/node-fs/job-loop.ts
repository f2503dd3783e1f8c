import { fdatasyncSync, fsyncSync, readSync, writeSync } from 'node:fs';
import type { NativeFailure } from '../operations.js';
import type { SyncSpec } from '../../plan/access-spec.js';
import { Course } from './course.js';
import { allocate, dataSource } from './data.js';
import { Pattern } from './pattern.js';
import { clockFrom, type Control, GAUGE, type JobState, type Orders, TIMED_OPS, type TimedOp } from './shared-state.js';
import { CallFailed, errnoOf, failureOf } from './system-calls.js';

/** The node-fs engine: one blocking, positional call at a time. */
export class JobLoop {
  readonly #sync: SyncSpec;
  readonly #control: Control;
  readonly #state: JobState;
  readonly #fds: readonly number[];
  readonly #clock: () => number;
  readonly #pattern: Pattern;
  readonly #course: Course;
  readonly #buffer: Uint8Array;
  readonly #fill: (length: number) => void;
  #untilSync: number;

  constructor(orders: Orders, control: Control, state: JobState, fds: readonly number[]) {
    const { spec } = orders;
    this.#sync = spec.sync ?? {};
    this.#control = control;
    this.#state = state;
    this.#fds = fds;
    this.#clock = clockFrom(orders.epoch);
    this.#pattern = new Pattern(spec);
    this.#course = new Course(orders, control, state, this.#pattern);
    this.#buffer = allocate(this.#pattern.longest, spec.direct);
    this.#fill = dataSource(spec, this.#buffer);
    this.#untilSync = this.#syncEvery;
  }

  run(): void {
    const course = this.#course;
    const { stop } = this.#control;
    course.begin(this.#clock);
    for (let nowNs = this.#clock(); ;) {
      course.keepUp(nowNs);
      if (this.#untilSync === 0 && !stop.isRaised) {
        nowNs = this.#flush(this.#sync.fsyncEvery ? 'fsync' : 'fdatasync');
      } else if (course.iosLeft === 0) {
        break;
      } else if (course.pacer.dueNs <= nowNs) {
        nowNs = this.#transfer();
      } else {
        course.sleepUntilDue(nowNs);
        nowNs = this.#clock();
      }
    }
    course.closeSchedule(this.#clock());
    if (this.#sync.atEnd && !stop.isRaised) this.#flush(this.#sync.atEnd);
    course.finish(this.#clock);
  }

  /** Makes the next I/O, and gives the time at which it ended. It counts where it began: in the warm-up or after. */
  #transfer(): number {
    const course = this.#course;
    const { gauges, lanes } = this.#state;
    this.#pattern.draw();
    const { shape, offset, region } = this.#pattern;
    const { op, length } = shape;
    const { isCounting, pacer } = course;
    const { dueNs } = pacer;
    if (op === 'write') {
      this.#fill(length);
      this.#untilSync--;
    }
    if (pacer.isActive) pacer.issued(length);
    course.bytesLeft -= length;
    course.iosLeft = course.bytesLeft > 0 ? course.iosLeft - 1 : 0;

    const issuedNs = this.#announce(op, offset);
    course.lastIssueNs = issuedNs;
    const failure = this.#move(this.#fds[region]!, op, offset, length);
    const nowNs = this.#settle(failure);
    if (failure) return nowNs;
    if (isCounting) {
      this.#record(op, nowNs - issuedNs, length);
      if (pacer.isActive) lanes[op].response.record(Math.round(nowNs - dueNs), 0);
    } else {
      gauges[GAUGE.warmupIos]!++;
      gauges[GAUGE.warmupBytes]! += length;
    }
    return nowNs;
  }

  /** The rest of a short transfer is the same I/O. */
  #move(fd: number, op: 'read' | 'write', offset: number, length: number): NativeFailure | null {
    let done = 0;
    try {
      while (done < length) {
        const moved =
          op === 'read'
            ? readSync(fd, this.#buffer, done, length - done, offset + done)
            : writeSync(fd, this.#buffer, done, length - done, offset + done);
        if (moved === 0) throw new CallFailed(op, op === 'read' ? 0 : errnoOf('ENOSPC'), offset + done);
        done += moved;
      }
      return null;
    } catch (error) {
      return failureOf(error, op, offset + done);
    }
  }

  get #syncEvery(): number {
    return this.#sync.fsyncEvery ?? this.#sync.fdatasyncEvery ?? Infinity;
  }

  #flush(call: 'fsync' | 'fdatasync'): number {
    const { isCounting } = this.#course;
    this.#untilSync = this.#syncEvery;
    let failure: NativeFailure | null = null;
    const issuedNs = this.#announce('sync', 0);
    try {
      for (const fd of this.#fds) (call === 'fsync' ? fsyncSync : fdatasyncSync)(fd);
    } catch (error) {
      failure = failureOf(error, call);
    }
    const nowNs = this.#settle(failure);
    if (isCounting && !failure) this.#record('sync', nowNs - issuedNs, 0);
    return nowNs;
  }

  /** Lets the run see the call, in case it hangs. */
  #announce(op: TimedOp, offset: number): number {
    const { gauges } = this.#state;
    gauges[GAUGE.op] = TIMED_OPS.indexOf(op);
    gauges[GAUGE.offset] = offset;
    return (gauges[GAUGE.issuedNs] = this.#clock());
  }

  #settle(failure: NativeFailure | null): number {
    const nowNs = this.#clock();
    this.#state.gauges[GAUGE.issuedNs] = 0;
    if (failure) {
      this.#course.post({ failure });
      this.#control.stopAll();
    }
    this.#course.keepUp(nowNs);
    return nowNs;
  }

  #record(op: TimedOp, ns: number, bytes: number): void {
    const { current, total } = this.#state.lanes[op];
    current.record(ns, bytes);
    total.record(ns, bytes);
  }
}
