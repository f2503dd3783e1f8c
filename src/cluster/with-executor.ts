import type { RunController } from '../exec/run-controller.js';
import { LOCAL, type Executor, type ExecutorProvider } from '../exec/executor.js';

/** Gives `work` this machine, or the hosts that the `via` option names, and leaves nothing behind on either. */
export async function withExecutorProvider<T>(
  via: unknown,
  work: (venues: ExecutorProvider) => Promise<T>,
): Promise<T> {
  return via === undefined ? work(LOCAL) : (await import('./coordinator.js')).withCluster(via, work);
}

/** The same, for one use. */
export function withExecutor<T>(
  via: unknown,
  controller: RunController,
  work: (venue: Executor) => Promise<T>,
): Promise<T> {
  return withExecutorProvider(via, (venues) => venues.use(controller, work));
}
