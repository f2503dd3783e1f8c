// A script that is one plain pattern runs without one, on the loop that costs least.
import type { JobSpec } from '../../plan/job-spec.js';
import type { FileRules, Lane, Passes } from '../../plan/script.js';

type Order = JobSpec['order']['kind'];

function isSteady(passes: Passes): boolean {
  const { skip, zoneSize, fsyncEvery, fdatasyncEvery, syncRangeEvery, run, sizesByOrder } = passes;
  return run === 1 && !sizesByOrder && [skip, zoneSize, fsyncEvery, fdatasyncEvery, syncRangeEvery].every((n) => !n);
}

const staysOpen = ({ opensAtSetUp, locking, syncsOnClose }: FileRules = {}): boolean =>
  Boolean(opensAtSetUp) && locking === 'none' && !syncsOnClose;

function orderOf(lane: Lane, visitsOnce: boolean, block: number): Order | null {
  const { randomShare, bytesPerSecond, alignment, popularity } = lane;
  if (bytesPerSecond > 0) return null;
  if (randomShare === 0) return 'sequential';
  if (randomShare < 1 || alignment !== block || popularity.kind !== 'uniform') return null;
  return visitsOnce ? 'permutation' : 'uniform';
}

function limitsOf(spec: JobSpec, passes: Passes, block: number, order: Order): JobSpec['limits'] | null {
  const blocks = spec.regions[0]!.size / block;
  if (passes.loops === null) {
    const dropsCache = spec.files?.dropsCache && !spec.direct && spec.engine !== 'null' && order !== 'uniform';
    // Two cursors reach the end at different times.
    if (dropsCache && order === 'sequential' && spec.directions.read && spec.directions.write) return null;
    return { ...spec.limits, lapIos: dropsCache ? blocks : 0 };
  }
  // A script's warm-up uses up its pass, and a pattern's does not.
  if (passes.loops > 1 || spec.limits.warmupNs > 0 || passes.bytes! > blocks * block) return null;
  return { ...spec.limits, ios: Math.min(Math.ceil(passes.bytes! / block), passes.ios ?? Infinity) };
}

const theOnly = <T>(values: readonly T[]): T | null => (new Set(values).size === 1 ? values[0]! : null);

export function simplify(spec: JobSpec): JobSpec {
  const { script: { passes, check, ...extras } = {}, ...plain } = spec;
  if (!passes || check || Object.keys(extras).length > 0 || spec.tracePath || spec.regions.length > 1) return spec;
  if (spec.directions.trim || spec.think || !isSteady(passes) || !staysOpen(spec.files)) return spec;
  const directions = (['read', 'write'] as const).filter((one) => spec.directions[one]);
  const block = theOnly(directions.flatMap((one) => spec.directions[one]!.blockSizes.map(({ size }) => size)));
  if (block === null || spec.regions[0]!.size % block !== 0) return spec;
  const kind = theOnly(directions.map((one) => orderOf(passes.lanes[one], passes.visitsOnce, block)));
  const limits = kind && limitsOf(spec, passes, block, kind);
  return limits ? { ...plain, order: { ...spec.order, kind }, limits } : spec;
}
