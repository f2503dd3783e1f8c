import { explainFileError } from '../../target/failures.js';

/** Makes one of node:fs's calls, and words its failure as the addon's would be. */
export function onPath<T>(call: string, path: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw explainFileError(error, call, path);
  }
}
