// The steadystate option: a job, or a group that is reported as one, ends once its rate is steady.
import { fitSlope } from '../../analysis/statistics.js';
import type { FioOptions, SteadyState as Goal } from '../parse/types.js';
import { meanOrZero } from './distribution.js';
import type { SteadyStateFigures } from './figures.js';

export class SteadyState {
  readonly #goal: Goal;
  readonly #length: number;
  readonly #figures: SteadyStateFigures = {
    attained: false,
    criterion: 0,
    maxDeviation: 0,
    slope: 0,
    iops: [],
    bytesPerSecond: [],
  };

  /** Null for a job that does not ask for it. */
  static of(options: FioOptions): SteadyState | null {
    const { steadystate: goal, steadystate_duration: windowNs, steadystate_check_interval: intervalNs } = options;
    return goal && windowNs > 0 ? new SteadyState(goal, Math.max(1, Math.round(windowNs / intervalNs))) : null;
  }

  /** `length` is the number of samples in the window. */
  constructor(goal: Goal, length: number) {
    this.#goal = goal;
    this.#length = length;
  }

  /**
   * Adds one check interval's totals over all directions, after both ramp times. `elapsedNs` is the interval's actual
   * length. Returns true once the state is steady, and ignores later samples.
   */
  add({ bytes, ios, elapsedNs }: { bytes: number; ios: number; elapsedNs: number }): boolean {
    const figures = this.#figures;
    if (figures.attained || elapsedNs <= 0) return figures.attained;
    const { metric, slope, limit, isPercent } = this.#goal;
    const length = this.#length;
    const push = (window: number[], amount: number): void => {
      if (window.push(Math.floor((amount * 1e9) / elapsedNs)) > length) window.shift();
    };
    push(figures.iops, ios);
    push(figures.bytesPerSecond, bytes);
    if (figures.iops.length < length) return false;

    const window = metric === 'iops' ? figures.iops : figures.bytesPerSecond;
    const mean = meanOrZero(window);
    const measure = slope
      ? (figures.slope = fitSlope(window))
      : (figures.maxDeviation = window.reduce((max, value) => Math.max(max, Math.abs(value - mean)), 0));
    figures.criterion = isPercent && mean > 0 ? (measure / mean) * 100 : measure;
    // A job that has stalled is not steady, however flat its zeros are.
    figures.attained = mean > 0 && Math.abs(figures.criterion) < limit;
    return figures.attained;
  }

  figures(): SteadyStateFigures {
    return structuredClone(this.#figures);
  }
}
