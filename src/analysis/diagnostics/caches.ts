// Caches below O_DIRECT. The counters of the disks at the bottom of the stack show whether the I/O got that far.
import { action, anyOf, option, type Remedy } from '../../model/remedy.js';
import type { StorageLayer, TargetInfo } from '../../model/system.js';
import { syncCall } from '../../plan/describe-jobs.js';
import { findCacheMemory, hidesLocalDisks, listBottomLayers, listLayers } from '../../plan/stack.js';
import { list, percent } from '../../util/format.js';
import { sumBy } from '../../util/lists.js';
import type { SystemCounters } from '../run-record.js';
import { type DiagnosticRule, type Evidence, type GroupEvidence, warning } from './evidence.js';
import { readsFromCache, warmupFactor } from './storage.js';

type Transfer = 'read' | 'write';

const isLocalCache = ({ cache }: StorageLayer): boolean => cache?.medium === 'memory' || cache?.medium === 'device';

const isMemoryCache = (layer: StorageLayer): boolean =>
  layer.cache?.medium === 'memory' || findCacheMemory(layer) !== undefined;

/** It answers reads of blocks that were never written by itself. */
const mayBeSparse = ({ kind, effect }: StorageLayer): boolean => kind === 'loop' || effect === 'thin provisioning';

function nameCache(layer: StorageLayer): string {
  const holders = layer.below.filter(({ holdsCache }) => holdsCache).map(({ name }) => name);
  if (holders.length === 0) return layer.cache!.name;
  return `the cache of ${layer.name} (${layer.cache!.name}, on ${list(holders)})`;
}

function adviseOn(layer: StorageLayer, transfer: Transfer): Remedy {
  const larger = action`set a ${option('size')} several times that of the cache`;
  if (layer.kind === 'loop') return anyOf(`run losetup --direct-io=on /dev/${layer.name}`, larger);
  if (!hidesLocalDisks(layer)) return anyOf(larger, 'test the disk without its cache');
  const syncs = action`set ${option('sync', { call: 'fdatasync', every: 1 })}, on a dataset without sync=disabled`;
  return transfer === 'read' ? anyOf('run zfs set primarycache=metadata on the dataset', larger) : anyOf(syncs);
}

/** Null unless all of them have counters. */
function listDataDisks(targets: readonly TargetInfo[], counters: SystemCounters): string[] | null {
  const disks = targets
    .flatMap(({ stack }) => (stack ? listBottomLayers(stack) : []))
    .flatMap((layer) => (hidesLocalDisks(layer) ? (counters.physicalDisks ?? []) : layer.name));
  return disks.length > 0 && disks.every((name) => counters.diskTraffic.has(name)) ? [...new Set(disks)] : null;
}

/** The share of the workload's bytes that its disks served. It is over 1 if they served more. Null if unknown. */
function shareServed(evidence: Evidence, { record, all }: GroupEvidence, transfer: Transfer): number | null {
  const { counters } = record;
  const disks = listDataDisks(evidence.workload.targets, counters);
  if (!disks) return null;
  const moved = (one: Evidence): number => (one.totals.latency[transfer]?.bytes ?? 0) * warmupFactor(one);
  const sharesDisks = ({ workload }: Evidence): boolean =>
    listDataDisks(workload.targets, counters)?.some((name) => disks.includes(name)) ?? false;
  const others = all.filter((other) => other !== evidence && other.job.direct && sharesDisks(other));
  const served = sumBy(disks, (name) => {
    const { readBytes, writtenBytes } = counters.diskTraffic.get(name)!;
    return transfer === 'read' ? readBytes : writtenBytes;
  });
  return Math.max(0, served - sumBy(others, moved)) / moved(evidence);
}

function listStackLayers({ workload, reports }: Evidence): StorageLayer[] {
  return reports.some((report) => report.outstanding) ? [] : workload.targets.flatMap(listLayers);
}

const findCache = (layers: readonly StorageLayer[]): StorageLayer | undefined =>
  layers.find(isMemoryCache) ?? layers.find(isLocalCache);

export const readsFromLowerCache: DiagnosticRule = (evidence, group) => {
  const layers = listStackLayers(evidence);
  const layer = findCache(layers);
  const sparse = layers.find(mayBeSparse);
  if (!evidence.totals.latency.read?.bytes || !(layer ?? sparse) || readsFromCache(evidence, group)) return null;
  const share = shareServed(evidence, group, 'read');
  const missed = `${percent(1 - (share ?? 0))} of the bytes read did not come from the disks at the bottom of the stack`;
  const wasMissed = share !== null && share < 0.9;
  if (!layer) {
    const problem = `${missed}. ${sparse!.name} answered for blocks that were never written`;
    return wasMissed ? warning('READS_NOT_FROM_DEVICE', problem, 'Write the region in full first') : null;
  }
  const remedy = adviseOn(layer, 'read');
  if (wasMissed) {
    const code = isMemoryCache(layer) ? 'READS_NOT_FROM_DEVICE' : 'CACHE_NOT_RULED_OUT';
    return warning(code, `${missed}: ${nameCache(layer)} answered`, remedy);
  }
  // More traffic than ours, from read-ahead or another program, could hide any share of hits.
  if (share !== null && share < 1.25) return null;
  const problem = `O_DIRECT does not bypass ${nameCache(layer)}, and the disks' counters cannot tell how many reads it answered`;
  return warning('CACHE_NOT_RULED_OUT', problem, remedy);
};

export const writesToLowerCache: DiagnosticRule = (evidence, group) => {
  const { job, totals } = evidence;
  const layer = findCache(listStackLayers(evidence));
  const syncsEach = Boolean(job.sync?.openFlag) || syncCall(job)?.every === 1;
  // The page cache merges buffered writes to the same block, so fewer of them are expected below.
  if (!layer || !totals.latency.write?.bytes || !(job.direct || syncsEach)) return null;
  const share = shareServed(evidence, group, 'write');
  const isSynced = syncsEach || Boolean(totals.latency.sync);
  const remedy = adviseOn(layer, 'write');
  if (share === null) {
    const problem = `O_DIRECT does not bypass ${nameCache(layer)}, which may have taken these writes`;
    return isSynced && layer.cache!.medium === 'memory' ? null : warning('CACHE_NOT_RULED_OUT', problem, remedy);
  }
  if (share >= (isSynced ? 0.5 : 0.9)) return null;
  return warning(
    isMemoryCache(layer) ? 'WRITES_NOT_DURABLE' : 'CACHE_NOT_RULED_OUT',
    `${percent(1 - share)} of the bytes written did not reach the disks at the bottom of the stack: ${nameCache(layer)} took them`,
    remedy,
  );
};
