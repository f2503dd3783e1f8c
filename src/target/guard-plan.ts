// Passes everything that a plan would write through the guards, before anything is written.
import { IodynoError } from '../model/errors.js';
import type { PlannedFile, RunPlan } from '../plan/run-plan.js';
import { explainFailure } from './failures.js';
import type { ResolvedTarget } from './locate.js';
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

/** A report or a log must not go to a block device, or to a file that the run uses for anything else. */
function requireOwnFiles({ files, sideFiles }: Files): void {
  const refusal = (path: string, what: string): IodynoError =>
    new IodynoError(
      'WOULD_DESTROY_DATA',
      `A report or a log would go to ${path}, ${what}`,
      'Give it a file of its own',
    );
  const outputs = new Map<string, string>();
  for (const { target } of sideFiles.filter(({ use }) => use === 'output')) {
    if (target.role === 'device') throw refusal(target.path, 'which is a block device');
    if (target.role === 'file') outputs.set(target.key, target.path);
  }
  for (const { target } of outputs.size > 0 ? [...files, ...sideFiles.filter(({ use }) => use === 'input')] : []) {
    const path = outputs.get(target.key);
    if (path !== undefined) throw refusal(path, 'which a job uses');
  }
}

/** Returns the refusals that concern one job group each, by its index, and throws any other. */
export async function guardPlan(plan: Files, { guard }: TargetSet): Promise<Map<number, IodynoError>> {
  requireOwnFiles(plan);
  const refusals = new Map<number, IodynoError>();
  const attempt = async (group: number | null, check: () => Promise<void>): Promise<void> => {
    try {
      if (!refusals.has(group ?? -1)) await check();
    } catch (error) {
      if (group === null || !(error instanceof IodynoError)) throw error;
      refusals.set(group, error);
    }
  };
  for (const file of plan.files.filter(
    ({ target }) => target.existing || !target.opensByPath || (target as ResolvedTarget).uncertainty,
  )) {
    await attempt(file.group, async () => {
      if (file.writable || !file.target.existing) await guard.check(file.target as ResolvedTarget, file.policy);
      requireAccess(file);
    });
  }
  for (const { target, use, policy, group } of plan.sideFiles) {
    // A pipe holds nothing to overwrite. A character device may be the user's terminal, so only the strictest policy refuses it.
    const isGuarded = target.role === 'file' || (target.role === 'character' && policy.allows === 'nothing');
    if (use === 'output' && isGuarded) await attempt(group, () => guard.check(target as ResolvedTarget, policy));
  }
  return refusals;
}
