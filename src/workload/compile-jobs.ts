// Compiles a workload's settings to one JobSpec per job.
import type { Direction, Settings } from '../model/result.js';
import { directionShares } from './workload.js';
import type { DirectionSpec, DistributionSpec, Limits, SyncSpec } from '../plan/access-spec.js';
import type { DataSpec, VerifyRun } from '../plan/data-spec.js';
import { isSynchronous } from '../plan/engines.js';
import type { JobSpec } from '../plan/job-spec.js';
import { blockBounds, listBlockSizes, splitRegion, splitEvenly } from '../plan/region.js';

/** The most I/Os that the engine can have in flight. */
export const effectiveDepth = (settings: Settings): number =>
  isSynchronous(settings.engine) ? 1 : settings.queueDepth;

function compileDistribution({ distribution }: Settings): DistributionSpec | undefined {
  if (distribution === null || typeof distribution === 'string') return undefined;
  return 'zipf' in distribution
    ? { kind: 'zipf', skew: distribution.zipf }
    : { kind: 'pareto', skew: distribution.pareto };
}

function compileDirection(settings: Settings, direction: Direction): DirectionSpec | undefined {
  const weight = directionShares(settings)[direction];
  const rateShare = (total: number | null | undefined): number | undefined =>
    total ? (total * weight) / settings.jobs : undefined;
  if (weight === 0) return undefined;
  return {
    weight,
    blockSizes: listBlockSizes(settings),
    randomShare: settings.distribution === null ? undefined : 1,
    distribution: compileDistribution(settings),
    iops: rateShare(settings.rate?.iops),
    bytesPerSecond: rateShare(settings.rate?.bandwidth),
  };
}

export function compileData(data: Settings['data']): DataSpec {
  if (data === null || typeof data === 'string') return { zeros: data === 'zeros' };
  return { compressible: data.compressPercent / 100, duplicate: data.dedupePercent / 100 };
}

function compileSync({ sync }: Settings): SyncSpec | undefined {
  if (sync === null) return undefined;
  if (typeof sync === 'string') return { openFlag: sync };
  if (sync.every === 'end') return { atEnd: sync.call };
  return sync.call === 'fsync' ? { fsyncEvery: sync.every } : { fdatasyncEvery: sync.every };
}

function compileLimits(settings: Settings, job: number): Limits {
  const { smallest, largest } = blockBounds(settings);
  const share = (total: number | null): number =>
    total === null ? Infinity : splitEvenly(total, settings.jobs, job).count;
  const blocks = share(settings.bytes === null ? null : Math.ceil(settings.bytes / smallest));
  // With one block size, a byte limit becomes an I/O count, which the plain source supports.
  const countsBlocks = smallest === largest || blocks === 0;
  const ios = Math.min(share(settings.ios), countsBlocks ? blocks : Infinity);
  return {
    warmupNs: settings.warmupNs || undefined,
    durationNs: settings.durationNs ?? undefined,
    ios: ios === Infinity ? undefined : ios,
    bytes: countsBlocks || blocks === Infinity ? undefined : blocks * smallest,
  };
}

export function planVerifyRun(settings: Settings, stamp: number): VerifyRun {
  const { seed, offset, size, jobs, distribution } = settings;
  const blockSize = blockBounds(settings).smallest;
  return {
    stamp,
    seed,
    offset,
    blocks: Math.floor(size / blockSize),
    blockSize,
    jobs,
    permuted: distribution !== null,
  };
}

// Large steps, so that no two jobs share a sequence, in one run or in runs with neighbouring seeds.
const jobSeed = (seed: number, series: number, job: number): number =>
  (seed % 2 ** 52) + job * 1_000_000_000_039 + series * 100_000_007;

/** `stamp` marks verified writes as this run's. */
export function compileJobs(settings: Settings, file: number | null, series: number, stamp: number): JobSpec[] {
  const { jobs, tuning, cpus, thinkTime } = settings;
  const unit = blockBounds(settings).smallest;
  const common = {
    series,
    background: settings.background,
    engine: settings.engine,
    queueDepth: effectiveDepth(settings),
    direct: settings.direct,
    tuning: {
      ...tuning,
      submitBatch: tuning.submitBatch === 'auto' ? undefined : tuning.submitBatch,
      fixedBuffers: tuning.fixedBuffers === 'auto' ? undefined : tuning.fixedBuffers,
    },
    directions: {
      read: compileDirection(settings, 'read'),
      write: compileDirection(settings, 'write'),
      trim: compileDirection(settings, 'trim'),
    },
    order: { withoutReplacement: settings.distribution === 'permutation', hotSeed: settings.seed },
    data: compileData(settings.data),
    think: thinkTime ? { ns: thinkTime.durationNs, everyIos: thinkTime.every } : undefined,
    sync: compileSync(settings),
  };
  const run = settings.verify ? planVerifyRun(settings, stamp) : undefined;
  return Array.from({ length: jobs }, (_, job) => ({
    ...common,
    cpus: cpus ? [cpus[job % cpus.length]!] : undefined,
    regions: [
      {
        file,
        ...(settings.sharing === 'split' ? splitRegion(settings, unit, jobs, job) : splitRegion(settings, unit, 1, 0)),
      },
    ],
    seed: jobSeed(settings.seed, series, job),
    arrival: { poisson: settings.rate?.arrival === 'poisson', phase: job / jobs },
    limits: compileLimits(settings, job),
    verify: run && {
      format: 'iodyno',
      mode: 'write',
      checkpoint: { run, job, settled: 0, sealed: false, minSettled: 0 },
    },
  }));
}
