import type { Settings } from '../model/result.js';
import { pastLimit } from '../input/readers.js';
import { changesData, isMixed, isRandom, type WorkloadRequest, directionShares } from './workload.js';
import { chooseEngine } from './engine-choice.js';
import { randomSeed } from '../plan/job-spec.js';
import { blockBounds, resolveRegion } from '../plan/region.js';
import { RULES } from './rules.js';
import type { Machine, TargetFacts } from '../plan/facts.js';

export const DEFAULT_DURATION_NS: number = 5e9;

export interface Resolved {
  settings: Settings;
  /** `auto` wanted io_uring and could not have it. */
  fellBack: boolean;
  /** Keys that were given and mean nothing for this pattern. */
  unusedKeys: string[];
}

// A percentage is of the region's whole blocks, so that 100% is exactly one pass.
function byteLimit({ bytes }: WorkloadRequest, regionSize: number, unit: number): number | null {
  if (bytes === null || typeof bytes === 'number') return bytes;
  const limit = Math.ceil(((regionSize - (regionSize % unit)) * bytes.percent) / 100);
  if (limit > Number.MAX_SAFE_INTEGER) throw pastLimit('bytes', `${bytes.percent}%`, '8 PiB');
  return limit;
}

/** Fills in every default, and refuses what cannot be run. `site` is null for the null engine. */
export function resolveSettings(request: WorkloadRequest, site: TargetFacts | null, machine: Machine): Resolved {
  const { pattern } = request;
  const writes = directionShares(request).write > 0;
  const choice = chooseEngine(request, machine);
  const region = resolveRegion(request, site, changesData(request));
  const isOpenEnded = request.bytes === null && request.ios === null && !request.background;
  const blockSize = request.blockSize ?? (isRandom(pattern) ? 4096 : 2 ** 20);
  const settings: Settings = {
    pattern,
    blockSize,
    queueDepth: request.queueDepth,
    jobs: request.jobs,
    engine: choice.engine,
    engineReason: choice.reason,
    direct: request.direct,
    size: region.size,
    offset: region.offset,
    durationNs: request.duration ?? (isOpenEnded ? DEFAULT_DURATION_NS : null),
    bytes: byteLimit(request, region.size, blockBounds({ blockSize }).smallest),
    ios: request.ios,
    background: request.background,
    warmupNs: request.warmup,
    layout: request.layout,
    sharing: request.sharing,
    readPercent: isMixed(pattern) ? (request.readPercent ?? 50) : null,
    rate: request.rate,
    ...(request.thinkTime && { thinkTime: request.thinkTime }),
    sync: writes ? request.sync : null,
    distribution: isRandom(pattern) ? (request.distribution ?? 'permutation') : null,
    data: writes ? (request.data ?? 'random') : null,
    verify: request.verify,
    seed: request.seed ?? randomSeed(),
    cpus: request.cpus,
    tuning: request.tuning,
    features: [],
  };
  for (const rule of RULES) rule(settings, site, machine);
  const unusedKeys = (['readPercent', 'sync', 'distribution', 'data'] as const).filter(
    (key) => request[key] !== null && settings[key] === null,
  );
  return { settings, fellBack: choice.fellBack, unusedKeys };
}
