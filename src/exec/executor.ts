// Where runs take place: on this machine, or on many. Whatever is written against these types works on both.
import type { Plan } from '../model/plan.js';
import type { Result } from '../model/result.js';
import type { SystemInfo } from '../model/system.js';
import type { Schedule } from '../workload/schedule.js';
import type { Machine, TargetFacts } from '../plan/facts.js';
import type { Handles } from '../target/handles.js';
import { inspectHost } from '../target/machine.js';
import { TargetSet } from '../target/target-set.js';
import type { WorkloadRequest } from '../workload/workload.js';
import { describePlan } from './preview.js';
import { Session, withHandles } from './session.js';
import type { RunController } from './run-controller.js';

/** What there is to know before choosing workloads. Of many hosts, it is the first one's. */
export interface Inspection {
  system: SystemInfo;
  missingAddon: Machine['missingAddon'];
  unavailable: Machine['unavailable'];
  /** One for each request; null where it has no target. */
  targets: (TargetFacts | null)[];
}

/** A `Session`, or one on each of many hosts. `schedule` and `host` are then the first host's. */
export interface ExecutorSession {
  readonly schedule: Pick<Schedule, 'files' | 'prepare' | 'rounds'>;
  readonly host: Machine;
  /** The hosts that take part; null on this machine. */
  hostNames(): string[] | null;
  ready(): Promise<void>;
  measure(requests: readonly WorkloadRequest[]): Promise<Result>;
  /** What it would do, with each round run `repeat` times. It writes nothing. */
  preview(repeat?: number): Promise<Plan>;
}

export interface Executor {
  inspect(requests: readonly WorkloadRequest[], prepare: readonly WorkloadRequest[]): Promise<Inspection>;
  /** As `Session.plan`. Only the latest session may be used. */
  plan(rounds: readonly WorkloadRequest[][], prepare: readonly WorkloadRequest[]): Promise<ExecutorSession>;
}

/** The one venue of a whole series. Hosts are started when they are first used, and stay for the uses that follow. */
export interface ExecutorProvider {
  /** The hosts that were asked for, in words; null for this machine. */
  readonly hosts: string | null;
  /** The files of the sessions that `work` plans are let go before any later use lays out its own. */
  use<T>(controller: RunController, work: (venue: Executor) => Promise<T>): Promise<T>;
}

export const LOCAL: ExecutorProvider = {
  hosts: null,
  use: (controller, work) => withHandles(controller, (handles) => work(localExecutor(handles, controller))),
};

export function localExecutor(handles: Handles, controller: RunController): Executor {
  return {
    async inspect(requests, prepare) {
      const { system, mounts, missingAddon, unavailable } = await inspectHost();
      const places = await TargetSet.find(handles, requests, prepare, mounts);
      return { system, missingAddon, unavailable, targets: requests.map(({ target }) => target && places.of(target)) };
    },
    async plan(rounds, prepare) {
      const session = await Session.plan(rounds, prepare, handles, controller);
      return {
        schedule: session.schedule,
        host: session.host,
        hostNames: () => null,
        ready: () => session.ready(),
        measure: (requests) => session.measure(requests),
        async preview(repeat) {
          await session.tryDevices();
          return describePlan(session, repeat);
        },
      };
    },
  };
}
