// The options that sweeps and engine comparisons share.
import { count } from '../../util/format.js';
import { randomSeed } from '../../plan/job-spec.js';
import { invalid, isRecord, optional, pastLimit, type Read, type Reader, text } from '../../input/readers.js';
import { RUN_KEYS } from '../../workload/run-options.js';
import type { Point, Series } from './series.js';

/** Every run's result is kept, so their number is bounded. */
export const MAX_RUNS = 4096;

/** It is checked once each point's values have been laid over it. */
const baseWorkload: Reader<Record<string, unknown>> = (value = {}, key) => {
  if (isRecord(value)) return { ...value, pattern: value.pattern ?? 'randread' };
  throw invalid(key, value, 'Give one workload, as an object');
};

export const SERIES_KEYS = { ...RUN_KEYS, workload: baseWorkload, label: optional(text, null) };

export function requireFewRuns(points: number, repeat: number): void {
  if (points * repeat > MAX_RUNS)
    throw pastLimit('the number of runs (points x repeats)', points * repeat, count(MAX_RUNS));
}

export function interleaved(
  options: Read<typeof SERIES_KEYS> & { repeat: number },
  points: readonly Point[],
): Omit<Series, 'forgives' | 'conclude'> {
  const { target, label, prepare, repeat, signal, interval, ioTimeout, onProgress } = options;
  const shuffleSeed = points[0]!.request.seed ?? randomSeed();
  const supervision = { signal, interval, ioTimeout, onProgress };
  return { target, label, points, prepare, repeat, shuffleSeed, supervision };
}
