import type { Supervisor } from '../run/supervisor.js';
import { THIS_MACHINE, type Venue, type Venues } from '../run/venue.js';

/** Gives `work` this machine, or the hosts that the `via` option names, and leaves nothing behind on either. */
export async function withVenues<T>(via: unknown, work: (venues: Venues) => Promise<T>): Promise<T> {
  return via === undefined ? work(THIS_MACHINE) : (await import('./coordinator.js')).withCluster(via, work);
}

/** The same, for one use. */
export function withVenue<T>(via: unknown, supervisor: Supervisor, work: (venue: Venue) => Promise<T>): Promise<T> {
  return withVenues(via, (venues) => venues.use(supervisor, work));
}
