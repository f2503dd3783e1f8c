import type { Checked } from '../model/checked.js';
import type { FioJobSource, FioReport, RunFioOptions } from '../model/fio.js';

/**
 * Runs a fio job file or command line in this process, and resolves with a result for each entry of fio's report.
 * A job that is refused rejects before any job has run. An abort rejects with an `AbortError`, and any other failure
 * with an `IodynoError` that names the job's file and line.
 */
export async function runFio<Given>(job: FioJobSource, options?: Checked<RunFioOptions, Given>): Promise<FioReport> {
  return (await import('../fio/in-process.js')).runInProcess(job, options === undefined ? {} : options);
}
