// Many hosts as a venue. This is where the cluster's code is loaded from.
import type { RunController } from '../exec/run-controller.js';
import type { Executor, ExecutorProvider } from '../exec/executor.js';
import { LIMITS } from '../model/limits.js';
import { changesData, type WorkloadRequest } from '../workload/workload.js';
import { requireNone } from './failures.js';
import { Fleet } from './fleet.js';
import { Party } from './party.js';
import type { Peer } from './peer.js';
import type { Assignment, Seat } from './protocol.js';
import { ClusterSession } from './session.js';
import { requireSharedSpace, shareFiles } from './sharing.js';
import { readVia } from './via.js';

/**
 * One host's hung I/O would keep the results of all from coming back, so there is always a limit: the kernel's own for
 * a disk, or one that leaves time to flush a full page cache.
 */
const ioTimeoutFor = (requests: readonly WorkloadRequest[]): number =>
  requests.some((request) => !request.direct && changesData(request)) ? 600e9 : 30e9;

/** The coordinator holds every host's intervals, so its memory would otherwise grow with hosts times duration. */
const mostIntervalsFor = (hosts: number): number =>
  Math.min(Math.max(Math.floor(20_000 / hosts), 16), LIMITS.intervals);

function venueOn(fleet: Fleet, controller: RunController): Executor {
  const seats = new Map(fleet.peers.map((peer, index) => [peer, { name: peer.name, index }]));
  const seatOf = (peer: Peer): Seat => seats.get(peer)!;
  const assign = (rounds: readonly WorkloadRequest[][], prepare: readonly WorkloadRequest[]): Assignment => ({
    rounds,
    prepare,
    intervalNs: controller.intervalNs,
    mostIntervals: mostIntervalsFor(seats.size),
    ioTimeoutNs: controller.ioTimeoutNs ?? ioTimeoutFor([...rounds.flat(), ...prepare]),
    wantsIntervals: controller.onIntervals !== null,
  });
  return {
    async inspect(requests, prepare) {
      const surveys = await new Party(fleet, controller).step('survey', assign([[...requests]], prepare), seatOf);
      return [...surveys.values()][0]!;
    },
    async plan(rounds, prepare) {
      const party = new Party(fleet, controller);
      const plans = await party.step('plan', assign(rounds, prepare), seatOf);
      requireSharedSpace(plans);
      const { parts, makers } = shareFiles(plans);
      const known = party.failures.length;
      if (parts.size > 0) await party.step('share', null, (peer) => parts.get(peer) ?? []);
      // A part that is too small is no fault of the host that got it.
      requireNone(party.failures.slice(known).filter(({ code }) => code !== 'HOST_FAILED'));
      return new ClusterSession(party, [...plans.values()][0]!, [...makers], controller);
    },
  };
}

export async function withCluster<T>(given: unknown, work: (venues: ExecutorProvider) => Promise<T>): Promise<T> {
  const { launcher, via } = readVia(given);
  const fleet = new Fleet(launcher, via);
  try {
    return await work({
      hosts: via.hosts.length > 0 ? via.hosts.join() : `${via.nodes ?? 'all'} nodes`,
      async use(controller, useVenue) {
        const { stopSignal: halt } = controller;
        controller.abandonStragglers = fleet.lastCall;
        halt.addEventListener('abort', fleet.stop);
        try {
          await fleet.start(halt);
          return await useVenue(venueOn(fleet, controller));
        } finally {
          halt.removeEventListener('abort', fleet.stop);
        }
      },
    });
  } finally {
    await fleet.close();
  }
}
