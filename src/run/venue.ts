// Where runs take place: on this machine, or on many. Whatever is written against these types works on both.
import type { Plan } from '../contract/plan.js';
import type { Result } from '../contract/result.js';
import type { SystemInfo } from '../contract/system.js';
import type { Schedule } from '../plan/schedule.js';
import type { Machine, Site } from '../plan/site.js';
import type { Handles } from '../target/handles.js';
import { surveyHost } from '../target/machine.js';
import { Places } from '../target/places.js';
import type { Request } from '../workload/workload.js';
import { describePlan } from './preview.js';
import { Session, withHandles } from './session.js';
import type { Supervisor } from './supervisor.js';

/** What there is to know before choosing workloads. Of many hosts, it is the first one's. */
export interface Survey {
  system: SystemInfo;
  unavailable: Machine['unavailable'];
  /** One for each request; null where it has no target. */
  sites: (Site | null)[];
}

/** A `Session`, or one on each of many hosts. `schedule` and `host` are then the first host's. */
export interface VenueSession {
  readonly schedule: Pick<Schedule, 'files' | 'prepare' | 'rounds'>;
  readonly host: Machine;
  /** The hosts that take part; null on this machine. */
  hostNames(): string[] | null;
  ready(): Promise<void>;
  measure(requests: readonly Request[]): Promise<Result>;
  /** What it would do, with each round run `repeat` times. It writes nothing. */
  preview(repeat?: number): Promise<Plan>;
}

export interface Venue {
  survey(requests: readonly Request[], prepare: readonly Request[]): Promise<Survey>;
  /** As `Session.plan`. Only the latest session may be used. */
  plan(rounds: readonly Request[][], prepare: readonly Request[]): Promise<VenueSession>;
}

/** The one venue of a whole series. Hosts are started when they are first used, and stay for the uses that follow. */
export interface Venues {
  /** The hosts that were asked for, in words; null for this machine. */
  readonly hosts: string | null;
  /** The files of the sessions that `work` plans are let go before any later use lays out its own. */
  use<T>(supervisor: Supervisor, work: (venue: Venue) => Promise<T>): Promise<T>;
}

export const THIS_MACHINE: Venues = {
  hosts: null,
  use: (supervisor, work) => withHandles(supervisor, (handles) => work(thisMachine(handles, supervisor))),
};

export function thisMachine(handles: Handles, supervisor: Supervisor): Venue {
  return {
    async survey(requests, prepare) {
      const { system, mounts, unavailable } = await surveyHost();
      const places = await Places.find(handles, requests, prepare, mounts);
      return { system, unavailable, sites: requests.map(({ target }) => target && places.of(target)) };
    },
    async plan(rounds, prepare) {
      const session = await Session.plan(rounds, prepare, handles, supervisor);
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
