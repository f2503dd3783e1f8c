// All that a series asks of a Session, and the one place that makes one.
import type { Result, Settings } from '../../contract/result.js';
import type { SystemInfo } from '../../contract/system.js';
import { describePlan, type Plan } from '../../run/preview.js';
import { Session, withHandles } from '../../run/session.js';
import type { Supervisor } from '../../run/supervisor.js';
import type { Request } from '../../workload/workload.js';

export interface Rig {
  /** With the target's filesystem and device. */
  system: SystemInfo;
  /** Of each workload of each planned round. */
  settings: Settings[][];
  /** For a dry run, with each round counted `repeat` times. */
  describe(repeat: number): Promise<Plan>;
  /** Lays out and prepares. */
  ready(): Promise<void>;
  measure(requests: readonly Request[]): Promise<Result>;
}

/** Makes every refusal that can be foreseen, and writes nothing. */
export type PlanRig = (rounds: readonly Request[][], prepare: readonly Request[]) => Promise<Rig>;

/** `work` may plan any number of rigs. What they hold is let go when it ends. */
export function withRigs<T>(supervisor: Supervisor, work: (plan: PlanRig) => Promise<T>): Promise<T> {
  return withHandles(supervisor, (handles) =>
    work(async (rounds, prepare) => {
      const session = await Session.plan(rounds, prepare, handles, supervisor);
      const { filesystem = null, device = null } = session.schedule.files[0]?.site.info ?? {};
      return {
        system: { ...session.host.system, filesystem, device },
        settings: session.schedule.rounds.map((round) => round.map(({ settings }) => settings)),
        describe: (repeat) => session.tryDevices().then(() => describePlan(session, repeat)),
        ready: () => session.ready(),
        measure: (requests) => session.measure(requests),
      };
    }),
  );
}
