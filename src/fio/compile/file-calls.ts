import { explainFailure } from '../../target/failures.js';

/** Makes one of node:fs's calls, and words its failure as the addon's would be. */
export function onPath<T>(call: string, path: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    const { errno } = error as NodeJS.ErrnoException;
    throw errno === undefined ? error : explainFailure({ call, errno: -errno, offset: null }, path);
  }
}
