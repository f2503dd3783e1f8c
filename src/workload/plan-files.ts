// What a set of files needs before the workloads that use it can run.
import type { Layout } from '../model/options.js';
import type { TargetFacts } from '../plan/facts.js';
import { fileRegion } from '../plan/region.js';
import type { PlannedFile } from '../plan/run-plan.js';
import { sumBy } from '../util/lists.js';
import { compileLayoutData } from './compile-jobs.js';
import { estimateBytesWritten } from './cost.js';
import type { Resolved } from './settings.js';
import { writePolicy } from './target.js';
import { changesData, type WorkloadRequest } from './workload.js';

/** Files of one size that are laid out together. A workload uses all of a set, or its first files. */
export interface FileSet {
  target: TargetFacts;
  /** The index of the first among the plan's files. The others follow it. */
  first: number;
  count: number;
  isAppended: boolean;
}

/** The most thorough first. */
const LAYOUTS: readonly Layout[] = ['written', 'allocated', 'none'];

function chooseAction(
  { role, existing, open }: TargetFacts,
  size: number,
  layout: Layout,
  isShaped: boolean,
): PlannedFile['action'] {
  if (open) return 'use';
  if (!existing) return 'create';
  if (role !== 'kept') return size > existing.size ? 'extend' : 'use';
  const isLaidOut = layout === 'none' || existing.holes + (layout === 'written' ? existing.unwritten : 0) === 0;
  // Zeros left by an earlier run would make storage that compresses look faster.
  return existing.size >= size && isLaidOut && (isShaped || !existing.isShaped) ? 'use' : 'replace';
}

export function planFiles(
  { target, first, count, isAppended }: FileSet,
  workloads: readonly (Resolved & { request: WorkloadRequest })[],
): PlannedFile[] {
  const users = workloads.map(({ settings }) => settings);
  const needed = Math.max(...users.map(fileRegion).map(({ offset, size }) => offset + size));
  const contents = LAYOUTS.find((one) => users.some((user) => user.layout === one)) ?? 'written';
  const isShaped = users.some(({ data }) => data !== null && data !== 'random');
  const action = chooseAction(target, needed, contents, isShaped);
  const before = action === 'create' || action === 'replace' ? null : target.existing;
  const layoutFrom = target.open?.size ?? before?.size ?? 0;
  const size = Math.max(needed, layoutFrom);
  const reserved = contents === 'none' ? 0 : size - layoutFrom;
  const holes = (before ? before.holes + before.shared : 0) + (size - layoutFrom - reserved);
  const filled = Math.ceil(sumBy(users, (user) => Math.min(user.size, estimateBytesWritten(user))) / count);
  const freed = action === 'replace' && target.existing ? target.existing.size - target.existing.holes : 0;
  // Each workload that writes has already passed the guard with its own target's destroyData.
  const destroyData = workloads.some(({ request }) => request.target?.destroyData);
  const file: PlannedFile = {
    target,
    group: null,
    action,
    size,
    writable: action !== 'use' || users.some(changesData),
    policy: writePolicy(destroyData, target.role),
    direct: users.some(({ direct }) => direct),
    // A trace that has not been counted may sync.
    isSynced: users.some(({ sync, trace }) => sync !== null || (trace !== undefined && trace.totals?.syncs !== 0)),
    isAppended,
    layout: { contents, data: compileLayoutData(users[0]?.data ?? 'random'), syncs: true, batch: first },
    layoutFrom,
    isShaped,
    // A disk's space was counted in full when it was opened.
    newBytes: target.open ? 0 : reserved + Math.min(holes, filled) - freed,
  };
  return Array.from({ length: count }, () => ({ ...file }));
}
