import { sumBy } from '../../util/lists.js';
import { Pacer } from './pacer.js';
import { type PatternSource, TRANSFERS } from './pattern.js';
import {
  type Control,
  type SharedEvent,
  GAUGE,
  type JobState,
  type JobMessage,
  type JobOutcome,
  type JobThreadData,
  TIMED_OPS,
} from './shared-state.js';
import { NO_USAGE, startUsageMeter } from './usage.js';

/** Tracks a job's warm-up, intervals and limits. Mirrors native/job/timer.cc. */
export class JobTimer {
  readonly pacer: Pacer;
  isMeasuring = false;
  /** 0 once the job must issue no more I/Os, for any reason. */
  iosLeft = Infinity;
  bytesLeft = Infinity;
  lastIssueNs = 0;
  readonly #inputs: JobThreadData;
  readonly #control: Control;
  readonly #state: JobState;
  readonly #pattern: PatternSource;
  readonly #stop: SharedEvent;
  #stopUsageMeter = (): typeof NO_USAGE => NO_USAGE;
  #nextEventNs = 0;
  #warmupEndNs = 0;
  #behindNs = 0;
  #deadlineNs = Infinity;
  #carryOver: Pick<JobOutcome, 'lateStartNs' | 'uncountedNs'> = {};
  #ended: { atNs: number; unissuedIos: number; cutShort: boolean } | null = null;

  constructor(inputs: JobThreadData, control: Control, state: JobState, pattern: PatternSource) {
    this.pacer = new Pacer(inputs.spec);
    this.#inputs = inputs;
    this.#control = control;
    this.#state = state;
    this.#pattern = pattern;
    this.#stop = inputs.spec.background ? control.stopBackground : control.stop;
  }

  begin(clock: () => number): void {
    const { waitsFor, limits } = this.#inputs.spec;
    const { warmupNs = 0 } = limits;
    // Before the clock is read: starting the meter takes as long as several I/Os.
    if (warmupNs === 0) this.#stopUsageMeter = startUsageMeter(this.#inputs.jobsInRun);
    const nowNs = clock();
    // Jobs that started together end together, even if one had to wait for a core.
    this.#warmupEndNs = (waitsFor?.length ? nowNs : this.#control.startNs) + warmupNs;
    if (warmupNs === 0) this.#startMeasuring(nowNs);
    else this.pacer.restart(nowNs, this.#pattern.meanLength);
  }

  /** Cheap, unless an event is due. */
  update(nowNs: number): void {
    if (nowNs >= this.#nextEventNs || this.#stop.isSet) this.#advance(nowNs);
  }

  sleepUntilDue(nowNs: number): void {
    this.#stop.wait(Math.min(this.pacer.dueNs, this.#nextEventNs) - nowNs);
  }

  /** Call after the last I/O. A job that reached its I/O limit is behind only by how late it issued that I/O. */
  closeSchedule(nowNs: number): void {
    if (!this.isMeasuring || !this.pacer.isActive) return;
    this.#behindNs = Math.max(0, (this.#ended?.unissuedIos ? this.#ended.atNs : this.lastIssueNs) - this.pacer.dueNs);
    this.#recordUnissued(this.#behindNs, nowNs);
  }

  finish(clock: () => number): void {
    // N I/Os at a rate take N gaps. Ending on the last one would report more than the cap.
    const scheduleEndNs = this.pacer.dueNs - this.pacer.staggerNs;
    let nowNs = clock();
    while (!this.#ended && nowNs < scheduleEndNs) {
      this.#stop.wait(Math.min(scheduleEndNs, this.#nextEventNs) - nowNs);
      this.update((nowNs = clock()));
    }
    const usage = this.#stopUsageMeter();
    const behindNs = this.#behindNs;
    this.#closeInterval();
    this.post({
      outcome: { endNs: nowNs, cutShort: this.#ended?.cutShort ?? false, behindNs, ...usage, ...this.#carryOver },
    });
  }

  post(message: JobMessage): void {
    this.#inputs.port.postMessage(message);
  }

  #startMeasuring(atNs: number): void {
    const { ios, bytes, durationNs } = this.#inputs.spec.limits;
    this.isMeasuring = true;
    this.iosLeft = ios ?? Infinity;
    this.bytesLeft = bytes ?? Infinity;
    this.#deadlineNs = this.#warmupEndNs + (durationNs ?? Infinity);
    this.pacer.restart(atNs, this.#pattern.meanLength);
    this.#state.gauges[GAUGE.measuredFromNs] = atNs;
  }

  #advance(nowNs: number): void {
    const { intervalNs, shortestWarmupNs, jobsInRun } = this.#inputs;
    if (!this.isMeasuring && !this.#ended && nowNs >= this.#warmupEndNs) {
      this.#noteCarryOver(nowNs);
      this.#stopUsageMeter = startUsageMeter(jobsInRun);
      this.#startMeasuring(this.#warmupEndNs);
    }
    if (!this.#ended && (this.#stop.isSet || nowNs >= this.#deadlineNs)) {
      const cutShort = nowNs < this.#deadlineNs && this.iosLeft > 0 && this.#control.stop.isSet;
      this.#ended = { atNs: Math.min(nowNs, this.#deadlineNs), unissuedIos: this.iosLeft, cutShort };
      this.iosLeft = 0;
    }
    this.#nextEventNs = this.#ended ? Infinity : this.#warmupEndNs;
    if (!this.isMeasuring) return;

    // An I/O that ends after the deadline belongs to the last interval, not to a tiny new one.
    const originNs = this.#control.startNs + shortestWarmupNs;
    const index = Math.floor(Math.max(Math.min(nowNs, this.#deadlineNs - 1) - originNs, 0) / intervalNs);
    if (index !== this.#state.gauges[GAUGE.interval]) this.#closeInterval();
    this.#state.gauges[GAUGE.interval] = index;
    if (!this.#ended) this.#nextEventNs = Math.min(this.#deadlineNs, originNs + (index + 1) * intervalNs);
  }

  /** A call that outlasts the warm-up counts as warm-up, so the measured time that it took is in no latency. */
  #noteCarryOver(nowNs: number): void {
    const { gauges } = this.#state;
    const issuedNs = gauges[GAUGE.issuedNs]!;
    const ns = Math.round(nowNs - Math.max(issuedNs, this.#warmupEndNs));
    const uncountedNs = issuedNs === 0 ? {} : { [TIMED_OPS[gauges[GAUGE.op]!]!]: ns };
    this.#carryOver = { lateStartNs: nowNs - this.#warmupEndNs, uncountedNs };
  }

  #closeInterval(): void {
    const intervals = this.#state.openIntervals(this.#inputs.spec);
    for (const { current } of Object.values(this.#state.histograms)) current.clear();
    if (intervals.length > 0) this.post({ intervals });
  }

  /** I/Os that fell due and were never issued have waited too. Leaving them out would hide a stall at the end. */
  #recordUnissued(behindNs: number, nowNs: number): void {
    if (behindNs === 0 || !this.#ended) return;
    const MAX_STEPS = 4096;
    const { meanLength, shapes } = this.#pattern;
    const gapNs = this.pacer.meanGapNs(meanLength);
    const unissued = Math.min(Math.ceil(behindNs / gapNs), this.#ended.unissuedIos, this.bytesLeft / meanLength + 1);
    for (const op of TRANSFERS) {
      const share = sumBy(shapes, (shape) => (shape.op === op ? shape.share : 0));
      const count = Math.floor(unissued * share);
      const step = Math.floor(count / MAX_STEPS) + 1;
      for (let done = 0; done < count; done += step) {
        const waitNs = Math.max(0, Math.round(nowNs - this.pacer.dueNs - (done * gapNs) / share));
        this.#state.histograms[op].response.record(waitNs, 0, Math.min(step, count - done));
      }
    }
  }
}
