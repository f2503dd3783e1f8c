// Progress events, and the estimate of the time left.
import { addSummaries } from '../analysis/histogram.js';
import { pausedTime } from '../analysis/pauses.js';
import { toInterval } from '../analysis/timeline.js';
import { isReported } from '../analysis/totals.js';
import type { LatencySummary, Sample } from '../backend/operations.js';
import { byOp, type Phase, type Progress, type Status } from '../model/result.js';
import { shortestWarmupNs } from '../plan/describe-jobs.js';
import type { JobSpec } from '../plan/job-spec.js';
import { groupBy, sum, sumBy } from '../util/lists.js';
import { finite } from '../util/numbers.js';

/** The part of a job group that progress depends on. Setup jobs have no more than this. */
export interface MeteredGroup {
  phase: Phase;
  stage: number;
  intervalNs?: number;
  samplingNs?: number;
  workloads: readonly { jobs: readonly JobSpec[] }[];
}

/** How far a group has come. The counts are for each job, and leave out the warm-up. */
export type Position = 'waiting' | 'done' | Pick<Sample, 'elapsedNs' | 'ios' | 'bytes'>;

interface Estimate {
  fraction: number;
  /** Infinite until it can be estimated. */
  remainingNs: number;
}

const slowest = (estimates: readonly Estimate[]): Estimate => ({
  fraction: estimates.reduce((min, { fraction }) => Math.min(min, fraction), 1),
  remainingNs: estimates.reduce((max, { remainingNs }) => Math.max(max, remainingNs), 0),
});

/** By the job that has furthest to go. Of jobs that run one after another, all but the largest are small. */
function estimateGroup({ workloads }: MeteredGroup, position: Position): Estimate {
  if (position === 'done') return { fraction: 1, remainingNs: 0 };
  const { elapsedNs, ios, bytes } = position === 'waiting' ? { elapsedNs: 0, ios: [], bytes: [] } : position;
  const jobs = workloads.flatMap((workload) => workload.jobs);
  const hasForeground = jobs.some(({ background }) => !background);
  const isChain = jobs.some(({ waitsFor }) => waitsFor?.length);
  const maxIos = Math.max(...jobs.map(({ limits }) => limits.ios ?? 0));
  const estimates = jobs.flatMap((job, i) => {
    const { warmupNs = 0, durationNs, ...total } = job.limits;
    if ((job.background && hasForeground) || total.ios === 0 || (isChain && total.ios !== maxIos)) return [];
    const endNs = warmupNs + (durationNs ?? Infinity);
    const done = Math.max((ios[i] ?? 0) / (total.ios ?? Infinity), (bytes[i] ?? 0) / (total.bytes ?? Infinity));
    const byCountNs = done > 0 ? ((elapsedNs - warmupNs) * (1 - done)) / done : Infinity;
    return { fraction: Math.max(elapsedNs / endNs, done), remainingNs: Math.min(endNs - elapsedNs, byCountNs) };
  });
  return slowest(estimates);
}

/** Stages count equally towards `fraction`. */
export function estimateProgress(
  groups: readonly MeteredGroup[],
  locate: (index: number) => Position,
): Pick<Progress, 'fraction' | 'remainingNs'> {
  const stages = groupBy([...groups.keys()], (index) => groups[index]!.stage).map((indexes) =>
    slowest(indexes.map((index) => estimateGroup(groups[index]!, locate(index)))),
  );
  return {
    fraction: sumBy(stages, ({ fraction }) => fraction) / stages.length,
    remainingNs: finite(Math.round(sumBy(stages, ({ remainingNs }) => remainingNs))),
  };
}

interface Reading {
  sample: Sample;
  /** Warm-up included. */
  ios: number;
  bytes: number;
  iops: number;
  bytesPerSecond: number;
  /** When the group started, from the start of the first. */
  offsetNs: number;
}

/** Turns the groups' samples into one series of progress events. */
export class ProgressMeter {
  readonly #groups: readonly MeteredGroup[];
  /** Of the running groups, in the order of their first samples. */
  readonly #readings = new Map<number, Reading>();
  readonly #done = new Set<number>();
  #unreported = byOp<LatencySummary>(() => null);
  #lastEventNs = 0;
  #firstStartMs: number | undefined;

  constructor(groups: readonly MeteredGroup[]) {
    this.#groups = groups;
  }

  /** Only one running group's samples give events, one for each interval. Other samples' counts go into the next event. */
  next(index: number, sample: Sample, status: Status | 'running'): Progress | null {
    const group = this.#groups[index]!;
    const { offsetNs } = this.#read(index, sample);
    const job = group.workloads[0]!.jobs[0]!;
    const intervals = group.phase === 'measure' ? sample.intervals.filter((one) => isReported(one, job)) : [];
    for (const { op, summary } of intervals) this.#unreported[op] = addSummaries(this.#unreported[op], summary);
    if (status === 'complete') this.#done.add(index);
    const { intervalNs = 0, samplingNs = Infinity } = group;
    const isDue =
      status !== 'running' || offsetNs + sample.elapsedNs - this.#lastEventNs >= intervalNs - samplingNs / 2;
    const event = isDue && this.#readings.keys().next().value === index ? this.#event(group, sample, offsetNs) : null;
    if (status !== 'running') {
      this.#readings.delete(index);
      this.#done.add(index);
    }
    return event;
  }

  #read(index: number, sample: Sample): Reading {
    const last = this.#readings.get(index);
    const startMs = performance.now() - sample.elapsedNs / 1e6;
    // Live counters are read without a lock, and can lag by an interval that is just being closed.
    const ios = Math.max(sum(Array.from(sample.ios)) + sample.warmupIos, last?.ios ?? 0);
    const bytes = Math.max(sum(Array.from(sample.bytes)) + sample.warmupBytes, last?.bytes ?? 0);
    const seconds = Math.max(sample.elapsedNs - (last?.sample.elapsedNs ?? 0), 1) / 1e9;
    const reading = {
      sample,
      ios,
      bytes,
      iops: (ios - (last?.ios ?? 0)) / seconds,
      bytesPerSecond: (bytes - (last?.bytes ?? 0)) / seconds,
      offsetNs: last?.offsetNs ?? Math.max(0, Math.round((startMs - (this.#firstStartMs ??= startMs)) * 1e6)),
    };
    this.#readings.set(index, reading);
    return reading;
  }

  #event({ phase, workloads }: MeteredGroup, sample: Sample, offsetNs: number): Progress {
    const warmupNs = shortestWarmupNs(workloads.flatMap(({ jobs }) => jobs));
    const readings = [...this.#readings.values()];
    const elapsedNs = offsetNs + sample.elapsedNs;
    this.#lastEventNs = elapsedNs;
    const counted = this.#unreported;
    this.#unreported = byOp<LatencySummary>(() => null);
    const pausedNs = pausedTime(sample.pauses, { startNs: 0, endNs: sample.elapsedNs });
    return {
      phase: phase === 'measure' && sample.elapsedNs < warmupNs ? 'warmup' : phase,
      ...estimateProgress(this.#groups, (index) =>
        this.#done.has(index) ? 'done' : (this.#readings.get(index)?.sample ?? 'waiting'),
      ),
      elapsedNs,
      iops: sumBy(readings, ({ iops }) => iops),
      bytesPerSecond: sumBy(readings, ({ bytesPerSecond }) => bytesPerSecond),
      outstandingNs: Math.max(...readings.map((reading) => reading.sample.outstandingNs)),
      ...(pausedNs > 0 && { pausedNs }),
      ...byOp((op) => counted[op] && toInterval(counted[op], elapsedNs - warmupNs)),
    };
  }
}
