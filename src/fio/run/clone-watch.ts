// What is made of one clone's intervals as they arrive: samples of its rates, its logs, and a rate that is too low.
import { gcd } from '../../util/numbers.js';
import { IodynoError } from '../../model/errors.js';
import { type Direction, DIRECTIONS } from '../../model/result.js';
import { formatNumber } from '../../util/format.js';
import type { IntervalSummary, Moments } from '../../backend/operations.js';
import type { FioOptions } from '../parse/types.js';
import type { Clone } from '../compile/crews.js';
import type { LogPaths } from '../compile/logs.js';
import { WindowLogs } from './window-logs.js';
import { type Window, Windows } from './windows.js';

/** A job gets this long to reach its least rate. */
const SETTLING_NS = 2e9;

type Rate = 'bandwidth' | 'iops';

/** The length of each window that the job needs; 0 for one that it does not. */
function windowLengths(options: FioOptions, logs: LogPaths): Record<Rate | 'latency' | 'histogram' | 'floor', number> {
  const loggedNs = options.log_avg_msec * 1e6;
  const ofRate = (rate: Rate, sampledNs: number): number =>
    options.disable_bw_measurement ? 0 : logs[rate] === undefined ? sampledNs : loggedNs;
  return {
    bandwidth: ofRate('bandwidth', options.bwavgtime),
    iops: ofRate('iops', options.iopsavgtime),
    latency: options.write_lat_log === null ? 0 : loggedNs,
    histogram: logs.histogram === undefined ? 0 : options.log_hist_msec * 1e6,
    floor: [...options.rate_min, ...options.rate_iops_min].some(Boolean) ? options.rate_cycle : 0,
  };
}

/** The longest interval that every window is made of whole. */
export const intervalFor = (options: FioOptions, logs: LogPaths): number =>
  Object.values(windowLengths(options, logs)).reduce(gcd) || 1e9;

function withSample(moments: Moments | undefined, value: number): Moments {
  const { count = 0, min = value, max = value, sum = 0, sumOfSquares = 0 } = moments ?? {};
  return {
    count: count + 1,
    min: Math.min(min, value),
    max: Math.max(max, value),
    sum: sum + value,
    sumOfSquares: sumOfSquares + value ** 2,
  };
}

export class CloneWatch {
  readonly logs: WindowLogs;
  /** KiB/s and IOPS. */
  readonly samples: Record<Rate, Partial<Record<Direction, Moments>>> = { bandwidth: {}, iops: {} };
  tooSlow: IodynoError | null = null;
  readonly #clone: Clone;
  readonly #options: FioOptions;
  readonly #intervalNs: number;
  readonly #windows: Windows[];
  /** A rate that was too low counts once that I/O goes on. Else it had ended, and the job was syncing or reading back. */
  readonly #shortfalls = new Map<string, IodynoError>();
  #heardUpToNs = 0;

  constructor(clone: Clone, options: FioOptions) {
    this.logs = new WindowLogs(clone.logs, options);
    this.#clone = clone;
    this.#options = options;
    this.#intervalNs = intervalFor(options, clone.logs);
    const lengths = windowLengths(options, clone.logs);
    const takers: Record<keyof typeof lengths, (window: Window) => void> = {
      bandwidth: (window) => this.#sample('bandwidth', window),
      iops: (window) => this.#sample('iops', window),
      latency: (window) => this.logs.latencies(window),
      histogram: (window) => window.isWhole && this.logs.histogram(window),
      floor: (window) => this.#judge(window),
    };
    this.#windows = (Object.keys(takers) as (keyof typeof takers)[])
      .filter((kind) => lengths[kind] > 0)
      .map((kind) => new Windows(lengths[kind], takers[kind]));
  }

  add(interval: IntervalSummary): void {
    const startNs = interval.index * this.#intervalNs;
    this.#heardUpToNs = Math.max(this.#heardUpToNs, startNs + this.#intervalNs);
    for (const windows of this.#windows) windows.add(startNs, interval);
    this.tooSlow ??= this.#shortfalls.get(interval.op) ?? null;
  }

  /** After each batch of intervals. One that ends past `nowNs` was closed early, by the job's end. */
  catchUp(nowNs: number): void {
    const upToNs = this.#heardUpToNs <= nowNs ? this.#heardUpToNs : 0;
    for (const windows of this.#windows) windows.closeUpTo(upToNs);
    this.logs.flush();
  }

  finish(endNs: number): void {
    for (const windows of this.#windows) windows.finish(endNs);
    this.logs.flush();
  }

  #sample(rate: Rate, window: Window): void {
    for (const [index, direction] of DIRECTIONS.entries()) {
      const tally = window.tally(direction);
      if (!tally || !window.isWhole) continue;
      const value = Math.floor(((rate === 'iops' ? tally.count : tally.bytes / 1024) * 1e9) / window.lengthNs);
      this.samples[rate][direction] = withSample(this.samples[rate][direction], value);
      this.logs.rate(rate, window, index, value);
    }
  }

  #judge(window: Window): void {
    if (!window.isWhole || window.endNs < SETTLING_NS) return;
    const { directions, verify } = this.#clone.spec;
    const isReadingBack =
      !directions.read?.weight && !(verify?.format === 'fio' && verify.backlog) && window.tally('read');
    if (isReadingBack) return;
    for (const [index, direction] of DIRECTIONS.entries()) {
      if (!directions[direction]?.weight) continue;
      const { bytes = 0, count = 0 } = window.tally(direction) ?? {};
      const floors = [['rate_min', bytes, 'bytes'] as const, ['rate_iops_min', count, 'I/Os'] as const];
      for (const [option, amount, unit] of floors) {
        const rate = (amount * 1e9) / window.lengthNs;
        if (rate >= this.#options[option][index]!) continue;
        const problem = `The ${direction} rate fell to ${formatNumber(rate)} ${unit} a second, below ${option}`;
        const call = { operation: option, errno: 'EIO', offset: null };
        const error = new IodynoError('IO_ERROR', problem, 'Lower it, or lighten the load', call);
        this.#shortfalls.set(direction, this.#shortfalls.get(direction) ?? error);
      }
    }
  }
}
