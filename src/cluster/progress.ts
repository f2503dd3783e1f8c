import { sum } from '../util/lists.js';
import { byOp, type Phase, type Progress } from '../model/result.js';
import type { IntervalSummary } from '../backend/operations.js';
import type { RunController } from '../exec/run-controller.js';
import { IntervalSum } from './merge/sums.js';

const PHASES: readonly Phase[] = ['layout', 'prepare', 'warmup', 'measure', 'verify'];

/** Makes one stream of progress from many hosts', for the length of one step. */
export class ProgressMerger {
  readonly #controller: RunController;
  readonly #originNs: number;
  readonly #working: Set<string>;
  readonly #latest = new Map<string, Progress>();
  /** The events that have not been passed on. */
  readonly #fresh = new Map<string, Progress[]>();
  readonly #held = new Map<string, IntervalSummary[]>();

  /** `originNs` is where the first interval begins. */
  constructor(hosts: readonly string[], controller: RunController, originNs: number) {
    this.#working = new Set(hosts);
    this.#controller = controller;
    this.#originNs = originNs;
  }

  add(host: string, progress: Progress, intervals: readonly IntervalSummary[]): void {
    const fresh = [...(this.#fresh.get(host) ?? []), progress];
    this.#fresh.set(host, fresh);
    this.#latest.set(host, progress);
    if (intervals.length > 0) this.#held.set(host, [...(this.#held.get(host) ?? []), ...intervals]);
    // A host that has gone quiet must not hold up the news of the others.
    if (this.#fresh.size >= this.#working.size || fresh.length > 2) this.#pass();
  }

  /** The host has answered, or is lost. */
  finish(host: string): void {
    this.#working.delete(host);
    if (this.#working.size === 0) this.#pass();
  }

  #pass(): void {
    this.#releaseIntervals();
    const events = [...this.#fresh.values()].flat();
    if (events.length === 0) return;
    const current = [...this.#latest].flatMap(([host, latest]) =>
      this.#working.has(host) || this.#fresh.has(host) ? latest : [],
    );
    this.#fresh.clear();
    // The step takes as long as its slowest host.
    const phase = PHASES.find((one) => current.some((progress) => progress.phase === one))!;
    const slowest = current.filter((progress) => progress.phase === phase);
    const most = (key: 'elapsedNs' | 'remainingNs'): number => Math.max(...slowest.map((one) => one[key] ?? Infinity));
    this.#controller.reportProgress({
      phase,
      fraction: Math.min(...slowest.map(({ fraction }) => fraction)),
      elapsedNs: most('elapsedNs'),
      remainingNs: most('remainingNs') === Infinity ? null : most('remainingNs'),
      iops: sum(slowest.map(({ iops }) => iops)),
      bytesPerSecond: sum(slowest.map(({ bytesPerSecond }) => bytesPerSecond)),
      outstandingNs: Math.max(...current.map(({ outstandingNs }) => outstandingNs)),
      ...byOp((op) => {
        const intervals = events.flatMap((event) => event[op] ?? []);
        const total = new IntervalSum();
        for (const interval of intervals) total.add(interval);
        return intervals.length === 0 ? null : total.endingAt(Math.max(...intervals.map(({ endNs }) => endNs)));
      }),
    });
  }

  /** Only those that every host has got past: one that some have yet to add to would look like a drop in speed. */
  #releaseIntervals(): void {
    const reachedNs = [...this.#working].map((host) => {
      const latest = this.#latest.get(host);
      return latest?.phase === 'verify' ? Infinity : (latest?.elapsedNs ?? 0);
    });
    const closed = Math.floor((Math.min(...reachedNs) - this.#originNs) / this.#controller.intervalNs);
    for (const [host, held] of this.#held) {
      this.#controller.onIntervals?.(
        held.filter(({ index }) => index < closed),
        host,
      );
      this.#held.set(
        host,
        held.filter(({ index }) => index >= closed),
      );
    }
  }
}
