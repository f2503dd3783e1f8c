import { withHandles } from '../run/session.js';
import type { Supervisor } from '../run/supervisor.js';
import { thisMachine, type Venue } from '../run/venue.js';

/** Gives `work` this machine, or the hosts that the `via` option names, and leaves nothing behind on either. */
export async function withVenue<T>(
  via: unknown,
  supervisor: Supervisor,
  work: (venue: Venue) => Promise<T>,
): Promise<T> {
  if (via === undefined) return withHandles(supervisor, (handles) => work(thisMachine(handles, supervisor)));
  return (await import('./coordinator.js')).withCluster(via, supervisor, work);
}
