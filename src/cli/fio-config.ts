// A fio job file as the options of a run.
import { isDeepStrictEqual } from 'node:util';
import { IodynoError } from '../model/errors.js';
import type { Workload } from '../model/options.js';
import { parseFio } from '../fio/parse/parse-fio.js';
import { printNotice } from './live.js';

export function fioConfig(text: string, path: string): Record<string, unknown> {
  const { jobs, warnings } = parseFio(text, { path });
  const workloads = jobs.map(({ name, stage, workload, refusal }): Workload => {
    if (workload && stage === 0) return workload;
    const problem = refusal?.message ?? `${path}: job '${name}' has stonewall, and a run's workloads start together`;
    throw new IodynoError('INVALID_OPTION', problem, 'Run the file with `iodyno fio`');
  });
  for (const warning of warnings) printNotice(warning);

  // As in fio, a job that names no place works in the current folder.
  const targets = workloads.map(({ target }) => target ?? '.');
  if (!targets.every((target) => isDeepStrictEqual(target, targets[0]))) return { target: '.', workload: workloads };
  // A target that all share is the run's, so that a path on the command line replaces it.
  for (const workload of workloads) delete workload.target;
  return { target: workloads.every(({ engine }) => engine === 'null') ? undefined : targets[0], workload: workloads };
}
