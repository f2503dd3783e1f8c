// A script that is one plain pattern runs without one, on the loop that costs least.
import { DIRECTIONS } from '../../contract/result.js';
import type { JobSpec } from '../../plan/job-spec.js';
import type { FileRules, Passes } from '../../plan/script.js';

function isSteady(passes: Passes): boolean {
  const { skip, zoneSize, fsyncEvery, fdatasyncEvery, syncRangeEvery, run, sizesByOrder } = passes;
  return run === 1 && !sizesByOrder && [skip, zoneSize, fsyncEvery, fdatasyncEvery, syncRangeEvery].every((n) => !n);
}

const staysOpen = ({ opensAtSetUp, locking, syncsOnClose }: FileRules = {}): boolean =>
  Boolean(opensAtSetUp) && locking === 'none' && !syncsOnClose;

function orderOf(passes: Passes, direction: 'read' | 'write', block: number): JobSpec['order']['kind'] | null {
  const { randomShare, bytesPerSecond, alignment, popularity } = passes.lanes[direction];
  if (bytesPerSecond > 0) return null;
  if (randomShare === 0) return 'sequential';
  if (randomShare < 1 || alignment !== block || popularity.kind !== 'uniform') return null;
  return passes.visitsOnce ? 'permutation' : 'uniform';
}

function limitsOf(spec: JobSpec, passes: Passes, block: number, repeats: boolean): JobSpec['limits'] | null {
  const blocks = spec.regions[0]!.size / block;
  if (passes.loops === null) {
    const dropsCache = spec.files?.dropsCache && !spec.direct && spec.engine !== 'null' && !repeats;
    return { ...spec.limits, lapIos: dropsCache ? blocks : 0 };
  }
  // A script's warm-up uses up its pass, and a pattern's does not.
  if (passes.loops > 1 || spec.limits.warmupNs > 0 || passes.bytes! > blocks * block) return null;
  return { ...spec.limits, ios: Math.min(Math.ceil(passes.bytes! / block), passes.ios ?? Infinity) };
}

export function simplify(spec: JobSpec): JobSpec {
  const { script: { passes, check, ...extras } = {}, ...plain } = spec;
  const [direction, ...others] = DIRECTIONS.filter((one) => spec.directions[one]);
  if (!passes || check || Object.keys(extras).length > 0 || spec.tracePath || spec.regions.length > 1) return spec;
  if (!direction || direction === 'trim' || others.length > 0 || !isSteady(passes) || !staysOpen(spec.files))
    return spec;
  const [{ size: block } = { size: 0 }, ...otherSizes] = spec.directions[direction]!.blockSizes;
  if (otherSizes.length > 0 || spec.regions[0]!.size % block !== 0) return spec;
  const kind = orderOf(passes, direction, block);
  const limits = kind && limitsOf(spec, passes, block, kind === 'uniform');
  return limits ? { ...plain, order: { ...spec.order, kind }, limits } : spec;
}
