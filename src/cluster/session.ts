import { sumBy } from '../util/lists.js';
import { withResult } from '../model/errors.js';
import type { Plan } from '../model/plan.js';
import type { HostFailure, HostResult, Result } from '../model/result.js';
import type { Machine } from '../plan/facts.js';
import { RunStopped } from '../exec/setup.js';
import type { RunController } from '../exec/run-controller.js';
import type { ExecutorSession } from '../exec/executor.js';
import type { WorkloadRequest } from '../workload/workload.js';
import { hostsFailed } from './failures.js';
import { mergeHosts } from './merge/merge.js';
import type { Party } from './party.js';
import type { Peer } from './peer.js';
import type { HostPlan } from './protocol.js';

/** A session on each of many hosts, taken through its steps together. */
export class ClusterSession implements ExecutorSession {
  readonly schedule: ExecutorSession['schedule'];
  readonly host: Machine;
  readonly #party: Party;
  readonly #makers: readonly Peer[];
  readonly #controller: RunController;
  #ready: Promise<void> | undefined;

  /** `makers` lay out the files that are shared. */
  constructor(party: Party, first: HostPlan, makers: readonly Peer[], controller: RunController) {
    this.schedule = first.schedule;
    this.host = first.machine;
    this.#party = party;
    this.#makers = makers;
    this.#controller = controller;
  }

  hostNames(): string[] {
    return this.#party.members.map(({ name }) => name);
  }

  async preview(repeat: number = 1): Promise<Plan> {
    const plans = await this.#party.step('preview', repeat, () => null);
    this.#party.requireWhole();
    const hosts = [...plans].map(([{ name }, plan]) => ({ name, ...plan }));
    const total = (key: 'layoutBytes' | 'bytesToWrite'): number => sumBy(hosts, (host) => host[key] ?? Infinity);
    const { name: _, ...first } = hosts[0]!;
    const bytesToWrite = total('bytesToWrite') === Infinity ? null : total('bytesToWrite');
    return { ...first, layoutBytes: total('layoutBytes'), bytesToWrite, hosts };
  }

  ready(): Promise<void> {
    return (this.#ready ??= this.#getReady().catch((error: unknown) => {
      if (!(error instanceof RunStopped)) throw error;
    }));
  }

  /** A host's failure leaves the others running, and their result goes with the error. */
  async measure(requests: readonly WorkloadRequest[]): Promise<Result> {
    await this.ready();
    const party = this.#party;
    const runs = await party.measure(requests);
    const firstNs = Math.min(...runs.map(({ start }) => start?.atNs ?? Infinity));
    const hosts = runs.flatMap(({ peer, value, start }): HostResult[] =>
      value ? [{ name: peer.name, startOffsetNs: start && Math.round(start.atNs - firstNs), ...value }] : [],
    );
    const failures: HostFailure[] = [
      ...party.failures,
      ...runs.flatMap(({ peer, trouble }) => (trouble ? { host: peer.name, ...trouble } : [])),
    ];
    // Storage that hangs would hang every later run too.
    for (const { peer, trouble } of runs)
      if (trouble && (peer.trouble || trouble.code === 'IO_TIMEOUT')) party.drop(peer, trouble);
    const error = failures.length > 0 ? hostsFailed(failures, party.size) : null;
    if (party.members.length === 0) this.#controller.stop();
    if (hosts.length === 0) throw error ?? new RunStopped();

    const [worst = 0, next = 0] = runs.flatMap(({ start }) => start?.errorNs ?? []).toSorted((a, b) => b - a);
    const result = await mergeHosts(hosts, failures, next && Math.ceil(worst + next));
    if (error) throw withResult(error, result);
    return result;
  }

  async #getReady(): Promise<void> {
    if (this.#makers.length > 0) {
      const made = await this.#party.step('make', null, () => null, this.#makers);
      if (made.size < this.#makers.length) this.#party.requireWhole();
    }
    await this.#party.step('ready', null, () => null);
  }
}
