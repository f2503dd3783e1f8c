// The report and the logs must not land on a disk, or on a file that a job uses.
import { type BigIntStats, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { IodynoError } from '../../model/errors.js';
import type { FioInvocation, FioJob } from '../parse/types.js';
import { listLogPaths } from './logs.js';
import { namesOf } from './names.js';
import { ioengineTraits } from './traits.js';

/** Whoever opens the path reports what is wrong with it. */
function statusOf(path: string): BigIntStats | undefined {
  try {
    return statSync(path, { bigint: true, throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Equal for two names of one file. Null for what holds no data, such as a terminal. */
function identityOf(path: string): string | null {
  const status = statusOf(path);
  if (!status) return resolve(path);
  return status.isFile() ? `${status.dev} ${status.ino}` : null;
}

function* pathsWritten({ flags, jobs }: FioInvocation): Generator<string> {
  if (flags.output !== null) yield flags.output;
  let number = 0;
  for (const job of jobs) {
    if (job.options.write_iolog !== null) yield job.options.write_iolog;
    for (let clone = 0; clone < job.options.numjobs; clone++) yield* Object.values(listLogPaths(job, ++number));
  }
}

function* pathsUsed(job: FioJob): Generator<string> {
  const { read_iolog, replay_redirect, numjobs } = job.options;
  yield* read_iolog ?? [];
  if (replay_redirect !== null) yield replay_redirect;
  if (ioengineTraits(job.options).action === 'nothing') return;
  try {
    for (let clone = 0; clone < numjobs; clone++) yield* namesOf(job, clone);
  } catch (error) {
    // Planning refuses that job, and leaves the others be.
    if (!(error instanceof IodynoError)) throw error;
  }
}

export function guardSideFiles(invocation: FioInvocation): void {
  const refusal = (path: string, what: string): IodynoError =>
    new IodynoError(
      'WOULD_DESTROY_DATA',
      `The report or a log would go to ${path}, ${what}`,
      'Give it a file of its own',
    );
  const written = new Map<string | null, string>();
  for (const path of pathsWritten(invocation)) {
    if (statusOf(path)?.isBlockDevice()) throw refusal(path, 'which is a block device');
    written.set(identityOf(path), path);
  }
  written.delete(null);
  for (const job of written.size > 0 ? invocation.jobs : []) {
    for (const used of pathsUsed(job)) {
      const path = written.get(identityOf(used));
      if (path !== undefined) throw refusal(path, `which job '${job.name}' uses`);
    }
  }
}
