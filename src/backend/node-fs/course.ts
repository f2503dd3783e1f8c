import { sumBy } from '../../util/lists.js';
import { Pacer } from './pacer.js';
import { type Pattern, TRANSFERS } from './pattern.js';
import { type Control, type Flag, GAUGE, type JobState, type Letter, type Orders } from './shared-state.js';
import { NO_ACCOUNT, openAccount } from './usage.js';

/** A job's way through warm-up, intervals and limits: the twin of native/job/course.cc. */
export class Course {
  readonly pacer: Pacer;
  isCounting = false;
  /** 0 once the job is to issue no more, for whatever reason. */
  iosLeft = Infinity;
  bytesLeft = Infinity;
  lastIssueNs = 0;
  readonly #orders: Orders;
  readonly #control: Control;
  readonly #state: JobState;
  readonly #pattern: Pattern;
  readonly #stop: Flag;
  #closeAccount = (): typeof NO_ACCOUNT => NO_ACCOUNT;
  #nextEventNs = 0;
  #warmAtNs = 0;
  #behindNs = 0;
  #deadlineNs = Infinity;
  #halt: { atNs: number; withheldIos: number; cutShort: boolean } | null = null;

  constructor(orders: Orders, control: Control, state: JobState, pattern: Pattern) {
    this.pacer = new Pacer(orders.spec);
    this.#orders = orders;
    this.#control = control;
    this.#state = state;
    this.#pattern = pattern;
    this.#stop = orders.spec.background ? control.stopBackground : control.stop;
  }

  begin(clock: () => number): void {
    const { waitsFor, limits } = this.#orders.spec;
    const { warmupNs = 0 } = limits;
    // Before the clock is read: opening the account takes as long as several I/Os.
    if (warmupNs === 0) this.#closeAccount = openAccount(this.#orders.jobsInRun);
    const nowNs = clock();
    // Jobs that started together end together, even if one had to wait for a core.
    this.#warmAtNs = (waitsFor?.length ? nowNs : this.#control.startNs) + warmupNs;
    if (warmupNs === 0) this.#startCounting(nowNs);
    else this.pacer.restart(nowNs, this.#pattern.meanLength);
  }

  /** Cheap, unless something has to change. */
  keepUp(nowNs: number): void {
    if (nowNs >= this.#nextEventNs || this.#stop.isRaised) this.#advance(nowNs);
  }

  sleepUntilDue(nowNs: number): void {
    this.#stop.wait(Math.min(this.pacer.dueNs, this.#nextEventNs) - nowNs);
  }

  /** Once the last I/O has ended. A job that used up its count is behind only by how late it issued the last one. */
  closeSchedule(nowNs: number): void {
    if (!this.isCounting || !this.pacer.isActive) return;
    this.#behindNs = Math.max(0, (this.#halt?.withheldIos ? this.#halt.atNs : this.lastIssueNs) - this.pacer.dueNs);
    this.#recordUnissued(this.#behindNs, nowNs);
  }

  finish(clock: () => number): void {
    // N I/Os at a rate take N gaps. Ending on the last one would report more than the cap.
    const paidUpNs = this.pacer.dueNs - this.pacer.staggerNs;
    let nowNs = clock();
    while (!this.#halt && nowNs < paidUpNs) {
      this.#stop.wait(Math.min(paidUpNs, this.#nextEventNs) - nowNs);
      this.keepUp((nowNs = clock()));
    }
    const account = this.#closeAccount();
    const behindNs = this.#behindNs;
    this.#closeInterval();
    this.post({ outcome: { endNs: nowNs, cutShort: this.#halt?.cutShort ?? false, behindNs, ...account } });
  }

  post(letter: Letter): void {
    this.#orders.port.postMessage(letter);
  }

  #startCounting(atNs: number): void {
    const { ios, bytes, durationNs } = this.#orders.spec.limits;
    this.isCounting = true;
    this.iosLeft = ios ?? Infinity;
    this.bytesLeft = bytes ?? Infinity;
    this.#deadlineNs = this.#warmAtNs + (durationNs ?? Infinity);
    this.pacer.restart(atNs, this.#pattern.meanLength);
    this.#state.gauges[GAUGE.countedFromNs] = atNs;
  }

  #advance(nowNs: number): void {
    const { intervalNs, shortestWarmupNs, jobsInRun } = this.#orders;
    if (!this.isCounting && !this.#halt && nowNs >= this.#warmAtNs) {
      this.#closeAccount = openAccount(jobsInRun);
      this.#startCounting(this.#warmAtNs);
    }
    if (!this.#halt && (this.#stop.isRaised || nowNs >= this.#deadlineNs)) {
      const cutShort = nowNs < this.#deadlineNs && this.iosLeft > 0 && this.#control.stop.isRaised;
      this.#halt = { atNs: Math.min(nowNs, this.#deadlineNs), withheldIos: this.iosLeft, cutShort };
      this.iosLeft = 0;
    }
    this.#nextEventNs = this.#halt ? Infinity : this.#warmAtNs;
    if (!this.isCounting) return;

    // What ends after the deadline belongs to the last interval, not to a sliver of a new one.
    const originNs = this.#control.startNs + shortestWarmupNs;
    const index = Math.floor(Math.max(Math.min(nowNs, this.#deadlineNs - 1) - originNs, 0) / intervalNs);
    if (index !== this.#state.gauges[GAUGE.interval]) this.#closeInterval();
    this.#state.gauges[GAUGE.interval] = index;
    if (!this.#halt) this.#nextEventNs = Math.min(this.#deadlineNs, originNs + (index + 1) * intervalNs);
  }

  #closeInterval(): void {
    const intervals = this.#state.openIntervals(this.#orders.spec.series);
    for (const { current } of Object.values(this.#state.lanes)) current.clear();
    if (intervals.length > 0) this.post({ intervals });
  }

  /** I/Os that fell due and were never issued have waited too. Leaving them out would hide a stall at the end. */
  #recordUnissued(behindNs: number, nowNs: number): void {
    if (behindNs === 0 || !this.#halt) return;
    const MOST_STEPS = 4096;
    const { meanLength, shapes } = this.#pattern;
    const gapNs = this.pacer.meanGapNs(meanLength);
    const unissued = Math.min(Math.ceil(behindNs / gapNs), this.#halt.withheldIos, this.bytesLeft / meanLength + 1);
    for (const op of TRANSFERS) {
      const share = sumBy(shapes, (shape) => (shape.op === op ? shape.share : 0));
      const count = Math.floor(unissued * share);
      const step = Math.floor(count / MOST_STEPS) + 1;
      for (let done = 0; done < count; done += step) {
        const waitNs = Math.max(0, Math.round(nowNs - this.pacer.dueNs - (done * gapNs) / share));
        this.#state.lanes[op].response.record(waitNs, 0, Math.min(step, count - done));
      }
    }
  }
}
