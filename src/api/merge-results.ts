// Few callers merge results, so the implementation is loaded on demand.
import type { HostResult, Result } from '../model/result.js';

/**
 * Adds up results that were recorded on several hosts, as a run with `via` does. They are taken to have started
 * together, unless they have a `startOffsetNs`. One with no `name` gets its system's hostname.
 */
export async function mergeResults(
  results: readonly (Result & Partial<Pick<HostResult, 'name' | 'startOffsetNs'>>)[],
): Promise<Result> {
  return (await import('../cluster/merge/recorded.js')).mergeRecorded(results);
}
