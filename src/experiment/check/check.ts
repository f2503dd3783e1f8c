// A check is one run, watched as it goes, that races its budget.
import { setTimeout as sleep } from 'node:timers/promises';
import { withExecutor } from '../../cluster/with-executor.js';
import { clamp } from '../../util/numbers.js';
import { timerMs } from '../../util/timers.js';
import { IodynoError } from '../../model/errors.js';
import type { Check, JudgedLimit } from '../../model/experiment.js';
import type { Progress, Result } from '../../model/result.js';
import { time } from '../../util/format.js';
import { RunController } from '../../exec/run-controller.js';
import type { Executor, ExecutorSession } from '../../exec/executor.js';
import type { WorkloadRequest } from '../../workload/workload.js';
import { resultToScorecard } from '../../analysis/scorecard/scorecard.js';
import { worstOf } from './judge.js';
import { Panel } from './panel.js';
import { type CheckRequest, readCheckOptions } from './request.js';

const FIRST_LOOK_NS = 1e9;
/** Looks grow apart, so that their number, and the risk that they add, stays small in any budget. */
const LOOK_GROWTH = 1.3;

/** Scratch that a hard disk lays out in a tenth of the budget. */
const scratchBytesFor = (budgetNs: number): number =>
  2 ** clamp(Math.floor(Math.log2((budgetNs / 1e9) * 10 * 2 ** 20)), 23, 30);

/** A read-back, or a sync at the end, happens only if the run gets there. */
const hasClosingStep = ({ verify, sync }: WorkloadRequest): boolean =>
  verify || (typeof sync === 'object' && sync?.every === 'end');

class Checker {
  readonly #request: CheckRequest;
  readonly #calledAtMs: number;
  readonly #controller: RunController;
  #panel: Panel;
  #latest: Progress | null = null;
  #nextLookNs = FIRST_LOOK_NS;
  #result: Result | null = null;
  /** Known before the hosts have been sent away, which can take seconds. */
  #failure: IodynoError | null = null;
  #hasAnswered = false;

  constructor(request: CheckRequest, calledAtMs: number) {
    const { budget } = request;
    const interval = Math.round(clamp(budget / 40, 20e6, Math.max(50e6, budget / 1000)));
    this.#request = request;
    this.#calledAtMs = calledAtMs;
    this.#panel = new Panel(request, interval, null);
    this.#controller = new RunController({ ...request, interval, onProgress: (progress) => this.#watch(progress) });
    this.#controller.onIntervals = (intervals, host) => this.#panel.add(intervals, host);
  }

  async answer(): Promise<Check> {
    // A hung I/O takes more than a second to be given up on, so the answer does not wait for the run to be put away.
    const work = withExecutor(this.#request.via, this.#controller, (venue) =>
      this.#measure(venue).catch((error: unknown) => {
        if (error instanceof IodynoError && this.#request.via !== undefined) this.#failure = error;
        throw error;
      }),
    );
    const answeringNs = clamp(this.#request.budget / 40, 25e6, 100e6);
    let timer: NodeJS.Timeout | undefined;
    const deadline = new Promise<void>((resolve) => {
      const keptNs = answeringNs * (this.#request.via === undefined ? 1 : 2);
      timer = setTimeout(resolve, timerMs(this.#leftNs() - keptNs));
    });
    const race = async (): Promise<Result | undefined> => {
      await Promise.race([work, deadline]);
      if (this.#result) return this.#result;
      // The hosts that have finished must not lose their figures, nor one that hangs go unnamed.
      const lost = this.#controller.abandonStragglers?.();
      if (lost && !this.#failure) await Promise.race([work, sleep(answeringNs / 1e6)]);
      if (this.#failure ?? lost) throw this.#failure ?? lost;
      return undefined;
    };
    try {
      await this.#controller.run(race, (result) => result!);
    } finally {
      this.#hasAnswered = true;
      clearTimeout(timer);
      this.#controller.stop();
    }
    return this.#verdict();
  }

  #leftNs(): number {
    return this.#request.budget - (performance.now() - this.#calledAtMs) * 1e6;
  }

  #originNs(): number {
    return Math.min(...this.#request.requests.map(({ warmup }) => warmup));
  }

  #watch(progress: Progress): unknown {
    if (this.#hasAnswered) return;
    this.#latest = progress;
    const measuredNs = progress.elapsedNs - this.#originNs();
    if (progress.phase === 'measure' && measuredNs >= this.#nextLookNs && !this.#controller.stopSignal.aborted) {
      this.#nextLookNs = measuredNs * LOOK_GROWTH;
      const verdict = this.#panel.look(progress.outstandingNs);
      const mustFinish = verdict === 'pass' && this.#request.requests.some(hasClosingStep);
      if (verdict !== 'inconclusive' && !mustFinish) this.#controller.stop();
    }
    return this.#request.onProgress?.(progress);
  }

  /** The workloads, with scratch that suits the budget where they give no size. */
  async #sized(venue: Executor): Promise<WorkloadRequest[]> {
    const { requests, prepare, preset, budget } = this.#request;
    const { targets: sites, missingAddon } = await venue.inspect(requests, prepare);
    return requests.map((request, i): WorkloadRequest => {
      const site = sites[i];
      if (preset && request.layout === 'allocated' && site?.role !== 'scratch') {
        const problem = `The ${preset.name} preset appends to a new file, and would come out too fast on one that has been written`;
        throw new IodynoError('TARGET_UNSUPPORTED', problem, 'Give a folder, without keep');
      }
      // A preset asks only for blocking calls, which node-fs makes too, though it cannot reserve space.
      if (preset && missingAddon)
        return { ...request, engine: 'auto', layout: request.layout === 'allocated' ? 'none' : request.layout };
      const isNew = site && (site.role === 'scratch' || site.role === 'kept' || !site.existing);
      return isNew && request.size === null ? { ...request, size: scratchBytesFor(budget) } : request;
    });
  }

  async #ready(requests: WorkloadRequest[], venue: Executor): Promise<[ExecutorSession, WorkloadRequest[]]> {
    const session = await venue.plan([requests], this.#request.prepare);
    try {
      await session.ready();
      return [session, requests];
    } catch (error) {
      // Where space cannot be reserved, etcd too appends to a sparse file. The result's settings say which it was.
      const isUnsupported = error instanceof IodynoError && error.code === 'TARGET_UNSUPPORTED';
      if (!isUnsupported || !this.#request.preset || requests[0]!.layout !== 'allocated') throw error;
      return this.#ready([{ ...requests[0]!, layout: 'none' }], venue);
    }
  }

  async #measure(venue: Executor): Promise<void> {
    const [session, requests] = await this.#ready(await this.#sized(venue), venue);
    const hosts = session.hostNames();
    if (hosts) this.#panel = new Panel(this.#request, this.#controller.intervalNs, hosts);
    // Kept back for starting the jobs, for the last I/Os to return, and for adding up. Hosts also have to meet.
    const windowNs = this.#leftNs() - clamp(this.#request.budget / 10, 150e6, 1e9) * (hosts ? 3 : 1);
    if (requests.some(({ warmup }) => warmup >= windowNs) || this.#controller.stopSignal.aborted) return;
    const timed = (request: WorkloadRequest): WorkloadRequest => {
      const duration = Math.ceil(Math.min(request.duration ?? Infinity, windowNs - request.warmup));
      return request.background ? request : { ...request, duration };
    };
    this.#result = await session.measure(requests.map(timed));
  }

  #judge(): JudgedLimit[] {
    const result = this.#result;
    const latest = this.#latest;
    const outstandingNs = latest?.outstandingNs ?? 0;
    if (result) return this.#panel.conclude(result, outstandingNs);
    const spent = `The budget of ${time(this.#request.budget)} ran out`;
    const hasBegun = latest !== null && latest.phase !== 'layout' && latest.phase !== 'prepare';
    const hung = outstandingNs > 1e9 ? `, with an I/O outstanding for ${time(outstandingNs)}` : '';
    const why = hasBegun
      ? `${spent} before the run had ended. Give a longer budget.`
      : `${spent} before the measurement began${hung}. Give a longer budget, or a smaller size.`;
    // An I/O that was issued a moment ago is not stuck: this process is just late.
    const stuckNs = hasBegun && outstandingNs > 2 * this.#controller.intervalNs ? outstandingNs : 0;
    return this.#panel.abandon(why, (latest?.elapsedNs ?? 0) - this.#originNs(), stuckNs);
  }

  #verdict(): Check {
    const { preset, budget } = this.#request;
    const result = this.#result;
    const limits = this.#judge();
    const verdict = worstOf(limits.map((limit) => limit.verdict));
    const reasons = limits.filter((limit) => limit.verdict === verdict).map(({ reason }) => reason);
    // Stopping once the answer is clear is how a check is meant to end.
    const scorecard = result && resultToScorecard({ ...result, status: 'complete' });
    return {
      kind: 'check',
      schemaVersion: 1,
      verdict,
      reason: [...new Set(reasons)].join(' '),
      preset,
      budgetNs: budget,
      elapsedNs: Math.round(budget - this.#leftNs()),
      limits,
      result,
      scorecard,
    };
  }
}

/** `calledAtMs` is when the budget began, on the clock of `performance.now()`. */
export function runCheck(options: unknown, calledAtMs: number): Promise<Check> {
  return new Checker(readCheckOptions(options), calledAtMs).answer();
}
