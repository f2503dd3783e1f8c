import { sum } from '../../util/lists.js';
import type { JudgedLimit, Verdict } from '../../model/experiment.js';
import type { Diagnostic, Result } from '../../model/result.js';
import { time } from '../../util/format.js';
import type { IntervalSummary } from '../../backend/operations.js';
import { isSynchronous } from '../../workload/compile-jobs.js';
import type { WorkloadRequest } from '../../workload/workload.js';
import { formatInUnit } from '../../analysis/scorecard/metrics.js';
import { bonferroniTail } from '../../analysis/statistics.js';
import { type Estimate, estimate } from './bounds.js';
import { Course, merged } from './course.js';
import { groupsOf, type LimitRequest } from './request.js';

/** As warnings, these mean that something other than the target, or than the load asked for, was measured. */
const VOIDING: readonly Diagnostic['code'][] = [
  'IO_STUCK',
  'READS_NOT_FROM_DEVICE',
  'UNWRITTEN_BLOCKS',
  'WRITES_NOT_DURABLE',
  'RATE_NOT_REACHED',
  'TOO_FEW_SAMPLES',
];

/** Each look at a run that is going on is another chance to be wrong, so it must be far surer. */
const EARLY_RISK = 0.001;
/** A short run may not have met a burst yet. */
const EARLY_BURST = 4;
/** Fewer would void the pass that the run was stopped for. */
const FEWEST_TO_PASS = 100;

const CACHED_WRITE =
  'A buffered write only reaches the page cache, so its latency says nothing of the disk. Put the limit on sync.p99.';

type Ruling = Pick<JudgedLimit, 'verdict' | 'reason'>;

export function worstOf(verdicts: readonly Verdict[]): Verdict {
  return verdicts.includes('fail') ? 'fail' : verdicts.includes('inconclusive') ? 'inconclusive' : 'pass';
}

const subjectOf = ({ workload, metric }: LimitRequest): string =>
  workload === null ? metric.name : `${metric.name} of ${workload}`;

function byBounds(limit: LimitRequest, { value, low, high }: Estimate): Ruling {
  const { min, max } = limit;
  const shown = (amount: number): string => formatInUnit(amount, limit.metric.unit);
  if (value === null) return { verdict: 'inconclusive', reason: `${subjectOf(limit)} was not measured.` };
  const is = `${subjectOf(limit)} is ${shown(value)}`;
  if (max !== null && low !== null && low > max)
    return { verdict: 'fail', reason: `${is}, above the limit of ${shown(max)}.` };
  if (min !== null && high !== null && high < min)
    return { verdict: 'fail', reason: `${is}, below the limit of ${shown(min)}.` };
  const doubted = max !== null && (high === null || high > max) ? max : min !== null && (low ?? 0) < min ? min : null;
  if (doubted === null) {
    const sides = [min !== null && `at least ${shown(min)}`, max !== null && `at most ${shown(max)}`];
    return { verdict: 'pass', reason: `${is}, and has to be ${sides.filter(Boolean).join(' and ')}.` };
  }
  const why =
    low === null || high === null
      ? 'there are too few independent samples to be sure'
      : `it could be from ${shown(low)} to ${shown(high)}`;
  const reason = `${is} against a limit of ${shown(doubted)}, but ${why}. A longer run may settle it.`;
  return { verdict: 'inconclusive', reason };
}

/** One limit, and what the run has shown about it. */
export class Trial {
  readonly #limit: LimitRequest;
  readonly #groups: number[];
  readonly #course: Course;
  readonly #limitCount: number;
  /** One stall slows every I/O that is in flight. */
  readonly #inFlight: number;
  readonly #timesTheCache: boolean;

  /** `hosts` is how many hosts' I/Os it is shown together. */
  constructor(
    limit: LimitRequest,
    limitCount: number,
    requests: readonly WorkloadRequest[],
    intervalNs: number,
    hosts: number,
  ) {
    this.#limit = limit;
    this.#limitCount = limitCount;
    this.#groups = groupsOf(limit, requests);
    this.#course = new Course(this.#groups, limit.metric.op, intervalNs);
    // With no sync at all, WRITES_NOT_DURABLE says the same.
    const syncsApart = ({ direct, sync }: WorkloadRequest): boolean =>
      !direct && sync !== null && typeof sync === 'object';
    const { op, unit, isResponse } = limit.metric;
    this.#timesTheCache =
      op === 'write' && unit === 'ns' && !isResponse && this.#groups.some((group) => syncsApart(requests[group]!));
    const depthOf = ({ engine, queueDepth, rate }: WorkloadRequest): number =>
      (engine !== 'auto' && isSynchronous({ engine })) || rate || limit.metric.op === 'sync' ? 1 : queueDepth;
    this.#inFlight = hosts * sum(this.#groups.map((group) => depthOf(requests[group]!) * requests[group]!.jobs));
  }

  add(interval: IntervalSummary): void {
    this.#course.add(interval);
  }

  /** Whether the answer is clear already. `outstandingNs` is the age of the oldest I/O in flight. */
  look(outstandingNs: number): Verdict {
    const batches = this.#course.batches();
    const seen = merged(batches.map(({ tally }) => tally));
    const leastBurst = Math.max(this.#inFlight, EARLY_BURST);
    const so = estimate(this.#limit.metric, { batches, figures: null, risk: EARLY_RISK, leastBurst });
    const { verdict } = byBounds(this.#limit, so);
    const isSettled = seen && seen.count >= FEWEST_TO_PASS && outstandingNs <= Math.max(seen.maxNs, 5e6);
    return verdict === 'pass' && !isSettled ? 'inconclusive' : verdict;
  }

  /** Of a run that has ended. `stuckNs` is the age of an I/O that it left behind, or 0. */
  conclude(result: Result, stuckNs: number): JudgedLimit {
    const workloads = this.#groups.map((group) => result.workloads[group]!);
    const found = this.#estimate(this.#limit.workload === null ? result : workloads[0]!);
    if (stuckNs > 0) return this.#judged(found, this.#whenStuck(found, stuckNs));
    const ruling = byBounds(this.#limit, found);
    const { op } = this.#limit.metric;
    if (ruling.verdict === 'pass' && this.#timesTheCache)
      return this.#judged(found, { verdict: 'inconclusive', reason: CACHED_WRITE });
    // Too few of another operation say nothing about this one.
    const hasEnough = op !== null && workloads.every((workload) => (workload[op]?.ios ?? 0) >= FEWEST_TO_PASS);
    const [voiding] = VOIDING.filter((code) => code !== 'TOO_FEW_SAMPLES' || !hasEnough).flatMap((code) =>
      result.diagnostics.filter(
        (one) => one.code === code && one.severity === 'warning' && workloads.some(({ name }) => name === one.workload),
      ),
    );
    if (!voiding || ruling.verdict === 'fail') return this.#judged(found, ruling);
    const reason = `The measurement is void (${voiding.code}). ${voiding.message}`;
    return this.#judged(found, { verdict: 'inconclusive', reason });
  }

  /** Of a run that has not ended in time, and so has no diagnostics to vouch for it: never a pass. */
  abandon(why: string, measuredNs: number, stuckNs: number): JudgedLimit {
    const found = this.#estimate(null);
    const { statistic, higherIsBetter } = this.#limit.metric;
    const seen = merged(this.#course.batches().map(({ tally }) => tally));
    if (stuckNs > 0 && higherIsBetter) {
      // The time spent waiting is part of the speed.
      const amount = statistic === 'iops' ? (seen?.count ?? 0) : (seen?.bytes ?? 0) / 1e6;
      const slowed = { value: seen && amount / (Math.max(measuredNs, stuckNs) / 1e9), low: null, high: null };
      return this.#judged(slowed, this.#whenStuck(slowed, stuckNs));
    }
    if (stuckNs > 0) return this.#judged(found, this.#whenStuck(found, stuckNs));
    const ruling = byBounds(this.#limit, found);
    return this.#judged(found, ruling.verdict === 'fail' ? ruling : { verdict: 'inconclusive', reason: why });
  }

  #estimate(figures: Parameters<typeof estimate>[1]['figures']): Estimate {
    const risk = bonferroniTail(this.#limitCount);
    return estimate(this.#limit.metric, { batches: this.#course.batches(), figures, risk, leastBurst: this.#inFlight });
  }

  /** An I/O that never returns is in no percentile, and holds up all the I/Os that would have followed it. */
  #whenStuck(found: Estimate, stuckNs: number): Ruling {
    const { metric, min, max } = this.#limit;
    const stuck = `An I/O had been outstanding for ${time(stuckNs)} when the time ran out`;
    const subject = subjectOf(this.#limit);
    if (metric.op && metric.unit === 'ns' && max !== null && stuckNs > max)
      return { verdict: 'fail', reason: `${stuck}, longer than the limit of ${time(max)} on ${subject}.` };
    if (metric.higherIsBetter && min !== null && (found.value ?? 0) < min) {
      const limit = formatInUnit(min, metric.unit);
      const outcome =
        found.value === null
          ? `and ${subject} has to keep up at least ${limit}`
          : `which leaves ${subject} at ${formatInUnit(found.value, metric.unit)}, below the limit of ${limit}`;
      return { verdict: 'fail', reason: `${stuck}, ${outcome}.` };
    }
    const ruling = byBounds(this.#limit, found);
    return ruling.verdict === 'fail' ? ruling : { verdict: 'inconclusive', reason: `${stuck}.` };
  }

  #judged(found: Estimate, ruling: Ruling): JudgedLimit {
    const { workload, metric, min, max } = this.#limit;
    return { workload, metric: metric.name, unit: metric.unit, min, max, ...found, ...ruling };
  }
}
