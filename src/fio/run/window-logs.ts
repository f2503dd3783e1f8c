// The logs that have a line for each window: of rates, of latencies and of histograms.
import { appendFileSync, writeFileSync } from 'node:fs';
import { DIRECTIONS } from '../../model/result.js';
import type { LatencyPart, LatencySummary } from '../../backend/operations.js';
import type { FioOptions } from '../parse/types.js';
import { toFioBin } from '../report/distribution.js';
import { onPath } from '../compile/file-calls.js';
import { formatLogPriority, type LogPaths } from '../compile/logs.js';
import { isMetadataEngine, hasSubmissionLatency } from '../compile/traits.js';
import type { Window } from './windows.js';

const HISTOGRAM_BINS = 1856;

/** A log that jobs share grows from run to run, as fio's does. */
export function startLogs(paths: LogPaths, { per_job_logs }: FioOptions): void {
  for (const path of Object.values(paths)) {
    onPath('create', path, () => writeFileSync(path, '', { flag: per_job_logs ? 'w' : 'a' }));
  }
}

/** The tally that stands for a part of the latency. Without a submission of its own, an I/O is all completion. */
export function partOf<T>(
  options: FioOptions,
  part: LatencyPart | 'total',
  get: (part: LatencyPart | 'total') => T,
): T | null {
  if (isMetadataEngine(options)) return part === 'completion' ? get(part) : null;
  if (hasSubmissionLatency(options)) return get(part);
  return part === 'submission' ? null : get('total');
}

export class WindowLogs {
  readonly #paths: LogPaths;
  readonly #options: FioOptions;
  readonly #pending = new Map<string, string>();
  /** What is added to the times, for a log by a system clock. */
  epochMs = 0;

  constructor(paths: LogPaths, options: FioOptions) {
    this.#paths = paths;
    this.#options = options;
  }

  rate(kind: 'bandwidth' | 'iops', { endNs }: Window, direction: number, value: number): void {
    if (this.#options.log_avg_msec > 0) this.#sample(this.#paths[kind], endNs, direction, value, value);
  }

  latencies(window: Window): void {
    for (const part of ['total', 'submission', 'completion'] as const) {
      this.#eachTally(window, part, (direction, { sumNs, count, maxNs }) =>
        this.#sample(this.#paths[part], window.endNs, direction, Math.round(sumNs / count), maxNs),
      );
    }
  }

  histogram(window: Window): void {
    const coarseness = this.#options.log_hist_coarseness;
    this.#eachTally(window, 'completion', (direction, { buckets, counts }) => {
      const bins = Array.from({ length: HISTOGRAM_BINS >> coarseness }, () => 0);
      for (let i = 0; i < buckets.length; i++) {
        bins[Math.min(toFioBin(buckets[i]!), HISTOGRAM_BINS - 1) >> coarseness]! += counts[i]!;
      }
      const { bytes = 0, count = 1 } = window.tally(DIRECTIONS[direction]!) ?? {};
      this.#line(this.#paths.histogram, window.endNs, [direction, Math.round(bytes / count), ...bins]);
    });
  }

  flush(): void {
    const pending = [...this.#pending];
    this.#pending.clear();
    for (const [path, text] of pending) onPath('write', path, () => appendFileSync(path, text));
  }

  #eachTally(
    window: Window,
    part: LatencyPart | 'total',
    take: (direction: number, tally: LatencySummary) => void,
  ): void {
    for (const [index, direction] of DIRECTIONS.entries()) {
      const tally = partOf(this.#options, part, (one) => window.tally(direction, one));
      if (tally) take(index, tally);
    }
  }

  #sample(path: string | undefined, endNs: number, direction: number, mean: number, most: number): void {
    const { log_window_value: shown, log_offset, log_issue_time } = this.#options;
    const values = { avg: [mean], max: [most], both: [mean, most] }[shown];
    const rest = [...(log_offset ? [0] : []), formatLogPriority(this.#options), ...(log_issue_time ? [0] : [])];
    this.#line(path, endNs, [...values, direction, 0, ...rest]);
  }

  #line(path: string | undefined, endNs: number, fields: (number | string)[]): void {
    if (path === undefined) return;
    const line = `${Math.floor(this.epochMs + endNs / 1e6)}, ${fields.join(', ')}\n`;
    this.#pending.set(path, (this.#pending.get(path) ?? '') + line);
  }
}
