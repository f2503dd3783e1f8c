// Passes everything that a plan would write through the guards, before anything is written.
import { dirname } from 'node:path';
import { IodynoError } from '../model/errors.js';
import type { PlannedFile, RunPlan } from '../plan/run-plan.js';
import { explainFailure } from './failures.js';
import type { ResolvedTarget } from './locate.js';
import { isUncertain, requireOwnFiles, requireWritable } from './own-files.js';
import type { TargetSet } from './target-set.js';

type Files = Pick<RunPlan, 'files' | 'sideFiles'>;

/** Fails as opening would, so that a dry run shows it. */
function requireAccess({ target, action, writable }: PlannedFile): void {
  const { found, directory, path } = target as ResolvedTarget;
  const creates = action === 'create' || action === 'replace';
  const errno =
    (creates && directory?.facts.writeErrno) ||
    found?.facts.readErrno ||
    (writable && !creates && found?.facts.writeErrno);
  if (errno) throw explainFailure({ call: 'access', errno, offset: null }, path);
}

const isNewByPath = ({ target }: PlannedFile): boolean =>
  !target.existing && target.opensByPath === true && !isUncertain(target);

/** There can be millions of new files. One stands for those of its job that follow it in the same directory. */
const listGuarded = (files: readonly PlannedFile[]): PlannedFile[] =>
  files.filter((file, i) => {
    const before = files[i - 1];
    const followsAlike = before?.group === file.group && isNewByPath(before) && isNewByPath(file);
    return !followsAlike || dirname(before.target.path) !== dirname(file.target.path);
  });

/** Returns the refusals that concern one job group each, by its index, and throws any other. */
export async function guardPlan(plan: Files, targets: TargetSet): Promise<Map<number, IodynoError>> {
  const { guard } = targets;
  await requireOwnFiles(plan, targets);
  const refusals = new Map<number, IodynoError>();
  const attempt = async (group: number | null, check: () => Promise<void>): Promise<void> => {
    try {
      if (!refusals.has(group ?? -1)) await check();
    } catch (error) {
      if (group === null || !(error instanceof IodynoError)) throw error;
      refusals.set(group, error);
    }
  };
  for (const file of listGuarded(plan.files)) {
    await attempt(file.group, async () => {
      if (file.writable || !file.target.existing) await guard.check(file.target as ResolvedTarget, file.policy);
      requireAccess(file);
    });
  }
  for (const output of plan.sideFiles.filter(({ use }) => use === 'output')) {
    const { target, policy, group = null } = output;
    // A pipe holds nothing to overwrite. A character device may be the user's terminal, so only the strictest policy refuses it.
    const isGuarded = target.role === 'file' || (target.role === 'character' && policy!.allows === 'nothing');
    await attempt(group, async () => {
      if (isGuarded) await guard.check(target as ResolvedTarget, policy!);
      await requireWritable(output, plan.files, targets);
    });
  }
  return refusals;
}
