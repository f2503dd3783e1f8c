import type { Direction, Settings } from '../model/result.js';
import { directionShares } from './workload.js';
import type { DirectionSpec, JobSpec, VerifyRun } from '../plan/job-spec.js';
import { blockBounds, listBlockSizes, splitRegion, splitEvenly } from '../plan/region.js';

export const isSynchronous = ({ engine }: Pick<Settings, 'engine'>): boolean =>
  engine === 'sync' || engine === 'node-fs';

/** What the engine can really hold in flight. */
export const effectiveDepth = (settings: Settings): number => (isSynchronous(settings) ? 1 : settings.queueDepth);

function directionOf(settings: Settings, direction: Direction): DirectionSpec | null {
  const weight = directionShares(settings)[direction];
  const shareOfRate = (total: number | null | undefined): number | null =>
    total ? (total * weight) / settings.jobs : null;
  if (weight === 0) return null;
  return {
    weight,
    blockSizes: listBlockSizes(settings),
    iops: shareOfRate(settings.rate?.iops),
    bytesPerSecond: shareOfRate(settings.rate?.bandwidth),
  };
}

function orderOf({ distribution, seed }: Settings): JobSpec['order'] {
  if (distribution === null || typeof distribution === 'string') {
    return { kind: distribution ?? 'sequential', skew: 0, hotSeed: seed };
  }
  return 'zipf' in distribution
    ? { kind: 'zipf', skew: distribution.zipf, hotSeed: seed }
    : { kind: 'pareto', skew: distribution.pareto, hotSeed: seed };
}

export function compileData(data: Settings['data']): JobSpec['data'] {
  if (data === null || typeof data === 'string') return { zeros: data === 'zeros', compressible: 0, duplicate: 0 };
  return { zeros: false, compressible: data.compressPercent / 100, duplicate: data.dedupePercent / 100 };
}

function syncOf({ sync }: Settings): JobSpec['sync'] {
  if (sync === null || typeof sync === 'string')
    return { flag: sync ?? 'none', call: 'fsync', every: null, atEnd: false };
  return {
    flag: 'none',
    call: sync.call,
    every: sync.every === 'end' ? null : sync.every,
    atEnd: sync.every === 'end',
  };
}

function limitsOf(settings: Settings, job: number): JobSpec['limits'] {
  const { smallest, largest } = blockBounds(settings);
  const share = (total: number | null): number =>
    total === null ? Infinity : splitEvenly(total, settings.jobs, job).count;
  const blocks = share(settings.bytes === null ? null : Math.ceil(settings.bytes / smallest));
  // With one block size, a byte limit is a count, which the plain loop can keep.
  const countsBlocks = smallest === largest || blocks === 0;
  const ios = Math.min(share(settings.ios), countsBlocks ? blocks : Infinity);
  return {
    warmupNs: settings.warmupNs,
    durationNs: settings.durationNs,
    ios: ios === Infinity ? null : ios,
    bytes: countsBlocks || blocks === Infinity ? null : blocks * smallest,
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
const seedOfJob = (seed: number, group: number, job: number): number =>
  (seed % 2 ** 52) + job * 1_000_000_000_039 + group * 100_000_007;

/** `stamp` marks verified writes as this run's. */
export function compileJobs(settings: Settings, file: number | null, group: number, stamp: number): JobSpec[] {
  const { jobs, tuning, cpus, thinkTime } = settings;
  const unit = blockBounds(settings).smallest;
  const common = {
    group,
    waitsFor: [],
    background: settings.background,
    engine: settings.engine,
    queueDepth: effectiveDepth(settings),
    direct: settings.direct,
    tuning: {
      ...tuning,
      submitBatch: tuning.submitBatch === 'auto' ? null : tuning.submitBatch,
      fixedBuffers: tuning.fixedBuffers === 'auto' ? null : tuning.fixedBuffers,
    },
    directions: {
      read: directionOf(settings, 'read'),
      write: directionOf(settings, 'write'),
      trim: directionOf(settings, 'trim'),
    },
    order: orderOf(settings),
    data: compileData(settings.data),
    think: thinkTime ? { ns: thinkTime.durationNs, blocks: thinkTime.every, countsIssues: true } : null,
    sync: syncOf(settings),
  };
  const writing = settings.verify ? planVerifyRun(settings, stamp) : null;
  return Array.from({ length: jobs }, (_, job) => ({
    ...common,
    cpus: cpus ? [cpus[job % cpus.length]!] : [],
    regions: [
      {
        file,
        ...(settings.sharing === 'split' ? splitRegion(settings, unit, jobs, job) : splitRegion(settings, unit, 1, 0)),
      },
    ],
    seed: seedOfJob(settings.seed, group, job),
    arrival: { poisson: settings.rate?.arrival === 'poisson', phase: job / jobs },
    limits: limitsOf(settings, job),
    verify: writing && { mode: 'stamp', trail: { writing, job, settled: 0, sealed: false, leastSettled: 0 } },
  }));
}
