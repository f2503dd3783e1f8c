import type { HostFailure, Result } from '../model/result.js';
import { RunStopped } from '../exec/setup.js';
import type { RunController } from '../exec/run-controller.js';
import type { WorkloadRequest } from '../workload/workload.js';
import { hostsFailed, requireNone } from './failures.js';
import type { Fleet } from './fleet.js';
import type { Peer } from './peer.js';
import { ProgressMerger } from './progress.js';
import { type Answer, type Calls, nowNs, type Trouble } from './protocol.js';

export interface HostRun extends Answer<Result> {
  peer: Peer;
  /** On our clock; null if it never started. */
  start: { atNs: number; errorNs: number } | null;
}

/** The hosts that take part in one session, and why the others no longer do. */
export class Party {
  readonly failures: HostFailure[] = [];
  readonly #members: Set<Peer>;
  readonly #fleet: Fleet;
  readonly #controller: RunController;

  constructor(fleet: Fleet, controller: RunController) {
    this.#members = new Set(fleet.peers);
    this.#fleet = fleet;
    this.#controller = controller;
  }

  get members(): Peer[] {
    return [...this.#members];
  }

  /** With those that have failed. */
  get size(): number {
    return this.#members.size + this.failures.length;
  }

  drop(peer: Peer, { code, message }: Trouble): void {
    if (this.#members.delete(peer)) this.failures.push({ host: peer.name, code, message });
  }

  requireWhole(): void {
    if (this.failures.length > 0) throw hostsFailed(this.failures, this.size);
  }

  /** A call that a host has to get through to stay. It gives the answers of those that did, and throws if none did. */
  async step<Name extends keyof Calls>(
    name: Name,
    all: Calls[Name]['all'],
    own: (peer: Peer) => Calls[Name]['own'],
    peers: readonly Peer[] = this.members,
  ): Promise<Map<Peer, Calls[Name]['answer']>> {
    const answers = await this.#followed(peers, 0, () => this.#fleet.call(peers, name, all, own));
    const values = new Map<Peer, Calls[Name]['answer']>();
    for (const [i, { value, trouble }] of answers.entries()) {
      if (trouble) this.drop(peers[i]!, trouble);
      else if (value !== undefined) values.set(peers[i]!, value);
    }
    // The others may see the very same data, so one host's guard speaks for all.
    requireNone(this.failures.filter(({ code }) => code === 'WOULD_DESTROY_DATA' || code === 'DEVICE_IN_USE'));
    if (this.#controller.stopSignal.aborted && (values.size === 0 || name !== 'ready')) throw new RunStopped();
    if (values.size === 0) this.requireWhole();
    return values;
  }

  /** Has every member set up, and then starts them together. */
  async measure(requests: readonly WorkloadRequest[]): Promise<HostRun[]> {
    const peers = this.members;
    const setUp = peers.map((peer) => peer.next('armed', 'answer'));
    const starts = peers.map((peer) => peer.next('started', 'answer'));
    const originNs = Math.min(...requests.map(({ warmup }) => warmup));
    const answers = this.#followed(peers, originNs, () => this.#fleet.call(peers, 'measure', requests, () => null));
    const reports = await Promise.all(setUp);
    await this.#fleet.go(peers.filter((_, i) => reports[i]?.type === 'armed'));
    // A worker tells of its start when it has finished, and by then the clocks have drifted.
    const clocks = peers.map(({ clock }) => ({ offsetNs: clock.offsetNs, errorNs: clock.errorAt(nowNs()) }));
    const started = await Promise.all(starts);
    return (await answers).map(({ value, trouble }, i) => {
      const [report, { offsetNs, errorNs }] = [started[i], clocks[i]!];
      const start = report?.type === 'started' ? { atNs: report.workerNs - offsetNs, errorNs } : null;
      return { peer: peers[i]!, start, value, trouble };
    });
  }

  /** Passes on the hosts' progress for as long as `call` takes. */
  #followed<T>(peers: readonly Peer[], originNs: number, call: () => Promise<T>): Promise<T> {
    const names = peers.map(({ name }) => name);
    const merger = new ProgressMerger(names, this.#controller, originNs);
    for (const peer of peers) {
      peer.onReport = (report) => {
        if (report.type === 'progress') merger.add(peer.name, report.progress, report.intervals);
      };
      void peer.next('answer').then(() => merger.finish(peer.name));
    }
    return call();
  }
}
