import { MessageChannel, receiveMessageOnPort } from 'node:worker_threads';
import { byOp } from '../../model/result.js';
import type { IntervalSummary, JobReport, NativeFailure } from '../operations.js';
import type { JobSpec } from '../../plan/job-spec.js';
import { type Control, GAUGE, JobState, type Letter, type Orders, type Outcome, TIMED_OPS } from './shared-state.js';
import { failureOf, type Route } from './system-calls.js';
import { startFailure, startThread } from './threads.js';
import { NO_ACCOUNT } from './usage.js';

/** A job, as its run sees it. */
export class Job {
  readonly spec: JobSpec;
  readonly state = new JobState();
  isReady = false;
  /** Its thread has started and not yet gone. */
  isAlive = false;
  readonly #routes: Route[];
  readonly #control: Control;
  readonly #channel = new MessageChannel();
  #intervals: IntervalSummary[] = [];
  #failure: NativeFailure | null = null;
  #outcome: Outcome | null = null;
  #defect: unknown;

  constructor(spec: JobSpec, routes: Route[], control: Control) {
    this.spec = spec;
    this.#routes = routes;
    this.#control = control;
  }

  start(common: Omit<Orders, 'spec' | 'routes' | 'control' | 'state' | 'port'>, onChange: () => void): void {
    const port = this.#channel.port2;
    const own = { spec: this.spec, routes: this.#routes, control: this.#control.memory, state: this.state.memory };
    const message = (): void => {
      this.isReady = true;
      onChange();
    };
    const exit = (error: unknown): void => {
      const failure = error ? startFailure(error) : null;
      if (error) this.fail(failure);
      if (!failure) this.#defect = error;
      this.isAlive = false;
      this.state.finished.raise();
      onChange();
    };
    try {
      startThread('job-thread', { message, exit }, { ...common, ...own, port } satisfies Orders, [port]);
      this.isAlive = true;
    } catch (error) {
      this.fail(failureOf(error));
    }
  }

  fail(failure: NativeFailure | null): void {
    this.#failure ??= failure;
    this.#control.stopAll();
  }

  outstanding(nowNs: number): JobReport['outstanding'] {
    const { gauges } = this.state;
    const issuedNs = gauges[GAUGE.issuedNs]!;
    if (issuedNs === 0 || issuedNs > nowNs) return null;
    return { op: TIMED_OPS[gauges[GAUGE.op]!]!, offset: gauges[GAUGE.offset]!, ageNs: nowNs - issuedNs };
  }

  takeIntervals(withOpenOnes: boolean): IntervalSummary[] {
    this.#readLetters();
    return [...this.#intervals.splice(0), ...(withOpenOnes ? this.state.openIntervals(this.spec.series) : [])];
  }

  /** `endedNs` is when the run gave up waiting, which is the end of a job that hangs. */
  report(endedNs: number): JobReport {
    if (this.#defect) throw this.#defect;
    this.#readLetters();
    const { gauges, lanes } = this.state;
    const { startNs } = this.#control;
    const { endNs, ...outcome } = this.#outcome ?? { endNs: endedNs, cutShort: true, behindNs: 0, ...NO_ACCOUNT };
    const countedFromNs = gauges[GAUGE.countedFromNs]!;
    return {
      ...outcome,
      failure: this.#failure,
      ready: this.isReady,
      outstanding: this.outstanding(endedNs),
      window: countedFromNs === 0 ? null : { startNs: countedFromNs - startNs, endNs: endNs - startNs },
      latency: byOp((op) => (op === 'trim' ? null : lanes[op].total.tally('fine'))),
      response: byOp((op) => (op === 'trim' ? null : lanes[op].response.tally('fine'))),
      warmupBytes: gauges[GAUGE.warmupBytes]!,
      inlineIos: 0,
      features: [],
      findings: null,
    };
  }

  drop(): void {
    this.state.finished.raise();
    this.#channel.port1.close();
  }

  #readLetters(): void {
    for (let received; (received = receiveMessageOnPort(this.#channel.port1));) {
      const letter = received.message as Letter;
      if ('intervals' in letter) this.#intervals.push(...letter.intervals);
      else if ('failure' in letter) this.#failure ??= letter.failure;
      else this.#outcome = letter.outcome;
    }
  }
}
