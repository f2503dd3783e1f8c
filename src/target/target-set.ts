import type { TargetFacts } from '../plan/facts.js';
import type { TargetRequest } from '../workload/target.js';
import { changesData, type WorkloadRequest } from '../workload/workload.js';
import { guardWriting } from './guards.js';
import type { Handles } from './handles.js';
import { locate, type ResolvedTarget } from './locate.js';
import type { Mount } from '../os/linux/mounts.js';

const keyOf = (target: TargetRequest): string => JSON.stringify(target);

/** The targets of a run, each located once and passed by the guards. */
export class TargetSet {
  readonly #byRequest = new Map<string, ResolvedTarget>();

  static async find(
    handles: Handles,
    workloads: readonly WorkloadRequest[],
    prepare: readonly WorkloadRequest[],
    mounts: readonly Mount[],
  ): Promise<TargetSet> {
    // A preparation with no target of its own runs on every file that is measured.
    const measured = workloads.filter(({ engine }) => engine !== 'null');
    const preparations = prepare.flatMap((one) =>
      one.target ? [one] : measured.map(({ target }) => ({ ...one, target })),
    );
    const places = new TargetSet();
    const guarded = new Set<string>();
    for (const request of [...workloads, ...preparations]) {
      const { target } = request;
      if (!target) continue;
      const key = keyOf(target);
      if (!places.#byRequest.has(key)) places.#byRequest.set(key, await locate(handles, target, mounts));
      // Kept scratch may be replaced even for a read.
      const mayChange = changesData(request) || target.keep !== null;
      if (!mayChange || guarded.has(key)) continue;
      await guardWriting(handles, places.of(target), target.destroyData, mounts);
      guarded.add(key);
    }
    return places;
  }

  of(target: TargetRequest): ResolvedTarget {
    const place = this.#byRequest.get(keyOf(target));
    if (!place) throw new Error(`iodyno has a bug: ${target.path} was never located`);
    return place;
  }

  /** Gives a site back its descriptors. */
  at(site: TargetFacts): ResolvedTarget {
    return [...this.#byRequest.values()].find((place) => place === site)!;
  }
}
