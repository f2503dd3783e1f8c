import { sum } from '../../util/lists.js';
import { IodynoError } from '../../model/errors.js';
import { DIRECTIONS, type Result, type Settings } from '../../model/result.js';
import type { ScorecardTest } from '../../model/scorecard.js';
import { estimateBytesWritten, estimateTime } from '../../workload/cost.js';
import { resolveWorkloads } from '../../workload/run-options.js';
import type { TargetRequest } from '../../workload/target.js';
import { resolveBlockSize } from '../../workload/settings.js';
import { type WorkloadRequest, directionShares } from '../../workload/workload.js';
import {
  flattenParameters,
  type Parameters,
  listParameters,
  type Shape,
  formatTestId,
} from '../../analysis/scorecard/parameters.js';
import { hostsParameter, totalIops, computeMetrics, formatTestTitle } from '../../analysis/scorecard/scorecard.js';
import { type Cost, type Method, Trial } from './trial.js';

export interface Point {
  /** Null for one made from its settings. */
  title: string | null;
  request: WorkloadRequest;
  /** Workloads that start together with it. */
  beside?: readonly WorkloadRequest[];
  /** What tells it from others with the same pattern, block size, depth and jobs. It goes into its id. */
  variant?: Parameters;
  /** In place of the one made from its settings and its variant. */
  id?: string;
  /** Each run covers the region a whole number of times, as `BlockTest` says. */
  wholeSweeps?: boolean;
  /** It has to be steady before a steady-state stage ends. */
  tracked?: boolean;
}

export function shapeOf(request: WorkloadRequest): Shape {
  const { pattern, queueDepth, jobs } = request;
  return { pattern, blockSize: resolveBlockSize(request), queueDepth, jobs };
}

/** What can be said of a workload that could not be planned. */
function askedOf(request: WorkloadRequest): Parameters {
  const { blockSize, ...shape } = shapeOf(request);
  const { engine, direct, readPercent } = request;
  const size = typeof blockSize === 'number' ? blockSize : null;
  return flattenParameters({
    ...shape,
    blockSize: size,
    engine: engine === 'auto' ? null : engine,
    direct,
    readPercent,
  });
}

/** Several workloads' keys get a number each: `1.pattern`, `2.pattern`. */
const joined = (each: readonly Parameters[]): Parameters =>
  each.length === 1 ? each[0]! : flattenParameters(Object.fromEntries(each.map((one, i) => [i + 1, one])));

export class BlockTrial extends Trial {
  readonly id: string;
  readonly title: string;
  readonly point: Point;
  readonly requests: WorkloadRequest[];
  /** Its stage sets these two once it has planned. */
  settings: Settings[] | null = null;
  measure: ((requests: readonly WorkloadRequest[]) => Promise<Result>) | null = null;
  /** Only so many of the last runs are scored. */
  window = Infinity;
  /** Its runs are plain repeats, so one whole run makes it complete. A suite's method calls for all of its own. */
  isRepeatOnly = false;
  #whole: Result[] = [];
  /** A run that was cut short or failed. It is no sample beside whole ones. */
  #partial: Result | null = null;
  #last: Result | null = null;

  constructor(point: Point, target: TargetRequest | null, method: Method) {
    super(method);
    const requests = resolveWorkloads([point.request, ...(point.beside ?? [])], target);
    const shapes = requests.map(shapeOf);
    this.point = point;
    this.id = point.id ?? formatTestId(shapes[0]!, point.variant);
    this.title = point.title ?? shapes.map(formatTestTitle).join(' with ');
    this.requests = requests.map((one) => ({ ...one, name: (requests.length > 1 && one.name) || this.title }));
  }

  get cost(): Cost {
    const { settings, requests } = this;
    if (!settings) {
      const times = requests.flatMap((one) => (one.background ? [] : one.warmup + (one.duration ?? Infinity)));
      return { timeNs: Math.max(...times), bytesWritten: Infinity, writingNs: 0 };
    }
    const timeNs = Math.max(...settings.filter(({ background }) => !background).map(estimateTime));
    const bytesWritten = sum(settings.map(estimateBytesWritten));
    const share = Math.max(...settings.map((one) => directionShares(one).write));
    return { timeNs, bytesWritten, writingNs: bytesWritten === Infinity ? timeNs * share : 0 };
  }

  protected async runOnce(isScored: boolean): Promise<number | null> {
    let result: Result;
    try {
      result = await this.measure!(this.point.wholeSweeps ? this.#inWholeSweeps() : this.requests);
    } catch (error) {
      if (!(error instanceof IodynoError)) throw error;
      this.setback ??= { status: 'failed', error: error.message };
      this.#partial = error.result ?? null;
      return null;
    }
    if (result.status !== 'complete') {
      if (isScored) this.#partial = result;
      return null;
    }
    this.#last = result;
    if (isScored && this.#whole.push(result) > this.window) this.#whole.shift();
    return totalIops(result);
  }

  /** The first run has no speed to go by, and ends by the clock. */
  #inWholeSweeps(): WorkloadRequest[] {
    return this.requests.map((request, i) => {
      const { durationNs, size } = this.settings![i]!;
      const last = this.#last?.workloads[i];
      if (!last || durationNs === null) return request;
      const bytesPerNs = sum(DIRECTIONS.map((op) => last[op]?.bytesPerSecond ?? 0)) / 1e9;
      const sweeps = Math.max(Math.ceil((bytesPerNs * durationNs) / size), 1);
      return { ...request, duration: null, bytes: { percent: 100 * sweeps } };
    });
  }

  row(): ScorecardTest | null {
    const { id, title, setback, point, method } = this;
    const whole = this.#whole;
    const results = this.#partial && (setback || whole.length === 0) ? [...whole, this.#partial] : [...whole];
    if (!setback && results.length === 0) return null;
    const ran = point.wholeSweeps ? undefined : results[0]?.workloads.map(({ settings }) => settings);
    const parameters = (ran?.length ? ran : this.settings)?.map(listParameters) ?? this.requests.map(askedOf);
    return {
      id,
      title,
      status: this.isRepeatOnly && !setback && whole.length > 0 ? 'complete' : this.status,
      error: setback?.error ?? null,
      parameters: { ...point.variant, ...joined(parameters), ...hostsParameter(results[0]) },
      // Where some hosts failed, the figures of the others still stand.
      metrics: computeMetrics(
        setback && (whole.length > 0 || !this.#partial?.hosts) ? whole : results,
        method.aggregate,
      ),
      results,
    };
  }
}
