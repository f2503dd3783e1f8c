// Whether it was the device that was measured.
import { sumBy } from '../../util/lists.js';
import type { TargetInfo } from '../../model/system.js';
import { percent, plural, size, time } from '../../util/format.js';
import { blockBounds } from '../../plan/region.js';
import { effectiveDepth } from '../../workload/compile-jobs.js';
import type { Measurement } from '../measurement.js';
import { type Check, type Evidence, note, warning } from './evidence.js';

// These reach their storage by ways that a thread's I/O account does not always see.
const isUnaccounted = ({ filesystem, device }: TargetInfo): boolean =>
  /^(fuse|virtiofs|9p|vboxsf|ceph|lustre|gpfs|beegfs|afs|zfs|cifs|smb3)/.test(filesystem?.type ?? '') ||
  Boolean(filesystem?.options.some((option) => /^dax(=always)?$/.test(option))) ||
  Boolean(device?.disk.startsWith('pmem'));

// The C library does posixaio's I/O on threads of its own, which serve every job.
const isInOurAccount = ({ planned }: Evidence, run: Measurement): boolean =>
  run.hasIoAccounting && planned.settings.engine !== 'posixaio';

/** Without the kernel's account: what was cached beforehand, and whatever was read more than once. */
function cachedShareByResidency({ before, planned: { settings }, reports }: Evidence, bytes: number): number {
  const warmed = sumBy(reports, (report) => report.warmupBytes);
  const cold = Math.max(0, settings.size * (1 - (before?.cachedShare ?? 0)) - warmed);
  return 1 - (cold / settings.size) * Math.min(1, settings.size / bytes);
}

export const readsFromCache: Check = (evidence, run) => {
  const { totals, target, before, reports } = evidence;
  const { settings } = evidence.planned;
  const bytes = totals.latency.read?.bytes;
  if (!bytes || reports.some((report) => report.outstanding)) return null;
  const isAccounted = isInOurAccount(evidence, run) && !isUnaccounted(target);
  if (!isAccounted && settings.direct) return null;
  if (!isAccounted && run.system.ringBackend === null) {
    return warning(
      'READS_NOT_FROM_DEVICE',
      'These reads went through the page cache, and without the native addon iodyno can neither empty it nor tell how many it answered. Give a size well above the memory.',
    );
  }
  // A queue's worth may have been submitted just before the account was opened.
  const slack = settings.warmupNs > 0 ? settings.jobs * effectiveDepth(settings) * blockBounds(settings).largest : 0;
  const missing = isAccounted
    ? 1 - (totals.usage.storageRead + slack) / bytes
    : cachedShareByResidency(evidence, bytes);
  if (missing < 0.1) return null;
  const remedy = !settings.direct
    ? 'The page cache answered: use direct I/O to measure the disk.'
    : before && before.holes + before.unwritten > 0
      ? 'The filesystem answered for blocks that were never written: write the file in full first.'
      : 'The filesystem took O_DIRECT and answered from memory all the same: test another filesystem, or the device itself.';
  return warning(
    'READS_NOT_FROM_DEVICE',
    `${isAccounted ? '' : 'About '}${percent(missing)} of the ${size(bytes)} read did not come from storage. ${remedy}`,
  );
};

function shareOfRegion({ before, planned }: Evidence, ...sorts: ('holes' | 'unwritten' | 'shared')[]): number | null {
  const share = sumBy(sorts, (sort) => before?.[sort] ?? 0) / planned.settings.size;
  return share >= 0.01 ? Math.min(share, 1) : null;
}

export const unwrittenBlocks: Check = (evidence) => {
  const share = evidence.totals.latency.read && shareOfRegion(evidence, 'holes', 'unwritten');
  if (!share) return null;
  return warning(
    'UNWRITTEN_BLOCKS',
    `${percent(share)} of the region is holes or was never written, and reads there return zeros without touching the disk. Write the file in full first, or use scratch with layout 'written'.`,
  );
};

export const trimsOfNothing: Check = ({ totals, reports, before, planned: { settings } }) => {
  const bytes = totals.latency.trim?.bytes;
  if (!bytes || settings.engine === 'null') return null;
  const warmed = sumBy(reports, (report) => report.warmupBytes);
  const holding = Math.max(0, settings.size - (before?.holes ?? 0) - warmed);
  const share = 1 - holding / Math.max(bytes, settings.size - warmed);
  if (share < 0.1) return null;
  return warning(
    'UNWRITTEN_BLOCKS',
    `${percent(share)} of the trims were of blocks that held nothing, which costs next to nothing. Trim a written region once, with bytes: '100%'.`,
  );
};

export const firstWriteAllocation: Check = (evidence) => {
  const share = evidence.totals.latency.write && shareOfRegion(evidence, 'holes', 'unwritten', 'shared');
  if (!share) return null;
  const state = shareOfRegion(evidence, 'shared')
    ? 'was shared with a copy or a snapshot, or unwritten'
    : 'had never been written';
  return (evidence.planned.settings.layout === 'written' ? warning : note)(
    'FIRST_WRITE_ALLOCATION',
    `${percent(share)} of the region ${state}, so these writes include the filesystem's allocation work. To measure overwrites, write the file in full first, or use scratch with layout 'written'.`,
  );
};

// An overlay does not say what is under it, but a disk would have charged us for a write that was synced or direct.
export const overlayOnMemory: Check = (evidence, run) => {
  const { target, totals } = evidence;
  const { settings } = evidence.planned;
  const { write, sync } = totals.latency;
  const reachesStorage = settings.direct || typeof settings.sync === 'string' || (sync?.count ?? 0) > 1;
  if (target.filesystem?.type !== 'overlay' || !isInOurAccount(evidence, run) || !write || !reachesStorage) return null;
  if (totals.usage.storageWritten > 0 || write.count <= settings.jobs * effectiveDepth(settings)) return null;
  return warning(
    'WRITES_NOT_DURABLE',
    'None of the writes went to storage, so this overlay is on memory. Choose a target on a disk.',
  );
};

export const neverSynced: Check = ({ planned: { settings }, totals }) => {
  const { sync, direct } = settings;
  if (direct || sync === null || typeof sync === 'string' || !totals.latency.write || totals.latency.sync) return null;
  return warning(
    'WRITES_NOT_DURABLE',
    `The run ended before its first ${sync.call}, so this is the speed of the page cache. Sync more often, or let it run to its end.`,
  );
};

// What a filesystem may write on our behalf for a sync, or for a block that it allocates.
const JOURNAL_BYTES_PER_COMMIT = 64 * 1024;

function ourTraffic({ totals, reports, planned: { settings }, target, before }: Evidence): {
  read: number;
  written: number;
} {
  const { read, write, trim, sync } = totals.latency;
  const warmup = sumBy(reports, (report) => report.warmupBytes);
  const withWarmup = 1 + warmup / Math.max((read?.bytes ?? 0) + (write?.bytes ?? 0) + (trim?.bytes ?? 0), 1);
  const eachWriteCommits =
    typeof settings.sync === 'string' || (before !== null && before.holes + before.unwritten + before.shared > 0);
  const commits = (sync?.count ?? 0) + (trim?.count ?? 0) + (eachWriteCommits ? (write?.count ?? 0) : 0);
  const journal = target.filesystem ? commits * JOURNAL_BYTES_PER_COMMIT : 0;
  // Copy-on-write and the like multiply writes by a factor that cannot be known.
  const amplified = target.layers.some((layer) => layer.startsWith('copy-on-write')) && write;
  return {
    read: Math.max(read?.bytes ?? 0, totals.usage.storageRead) * withWarmup,
    written: amplified ? Infinity : (Math.max(write?.bytes ?? 0, totals.usage.storageWritten) + journal) * withWarmup,
  };
}

export const otherIo: Check = (evidence, run, all) => {
  const disk = evidence.target.device?.disk;
  const served = disk === undefined ? undefined : run.diskTraffic.get(disk);
  const sharers = all.filter(({ target }) => target.device?.disk === disk);
  if (!served || sharers[0] !== evidence || !evidence.totals.window) return null;
  const ours = sharers.map(ourTraffic).reduce((a, b) => ({ read: a.read + b.read, written: a.written + b.written }));
  const others = Math.max(0, served.readBytes - ours.read) + Math.max(0, served.writtenBytes - ours.written);
  const share = others / (served.readBytes + served.writtenBytes);
  const leastThatMatters = Math.max(8 * 2 ** 20, (evidence.result.durationNs / 1e9) * 2 ** 20);
  if (others < leastThatMatters || share < 0.2) return null;
  return warning(
    'OTHER_IO',
    `${disk} also served ${size(others)} that was not this run's, ${percent(share)} of its traffic. Run again when it is quiet; iotop shows who else uses it.`,
  );
};

export const stuckIo: Check = ({ reports }) => {
  const stuck = reports.flatMap((report) => report.outstanding ?? []).toSorted((a, b) => b.ageNs - a.ageNs);
  const [oldest] = stuck;
  if (!oldest) return null;
  const where = oldest.op === 'sync' ? '' : ` at offset ${oldest.offset}`;
  return warning(
    'IO_STUCK',
    `${plural(stuck.length, 'job')} had to be left waiting for the device. The oldest I/O, a ${oldest.op}${where}, had been out for ${time(oldest.ageNs)}, and is not in the figures. Look at the kernel log (dmesg).`,
  );
};
