import { IodynoError } from '../model/errors.js';
import { count, plural, size, time } from '../util/format.js';
import { isSynchronous } from '../workload/compile-jobs.js';
import {
  integer,
  invalid,
  isRecord,
  listOf,
  optional,
  type Reader,
  record,
  showValue,
  suggest,
} from '../input/readers.js';
import { duration } from '../input/units.js';
import { FIO_NAMES, readWorkload, type WorkloadRequest, WORKLOAD_KEYS } from '../workload/workload.js';
import { findBestWithinP99, findKnees } from '../analysis/findings/depth.js';
import { flattenParameters, ID_KEYS, type Parameters } from '../analysis/scorecard/parameters.js';
import { interleaved, MAX_RUNS, requireFewRuns, SERIES_KEYS } from './series/options.js';
import type { Point, Series } from './series/series.js';

type Axis = readonly [key: string, values: readonly unknown[]];

const DEPTH_LADDER = [1, 2, 4, 8, 16, 32, 64, 128];

const FIXED: Readonly<Record<string, string>> = {
  layout: 'The file is laid out once: run a sweep for each layout',
  name: 'It changes no figure: drop it',
  background: 'A sweep runs one workload at a time: drop it',
};

const readAxes: Reader<Axis[]> = (value = {}, key) => {
  if (!isRecord(value)) throw invalid(key, value, 'Give an object of lists, such as { queueDepth: [1, 4, 32] }');
  return Object.entries(value).map(([name, values]) => {
    const [outer = '', ...inner] = name.split('.');
    const refuse = (remedy: string): never => {
      throw new IodynoError('INVALID_OPTION', `${showValue(name)} cannot be varied`, remedy);
    };
    if (Object.hasOwn(FIXED, outer)) refuse(FIXED[outer]!);
    if (Object.hasOwn(FIO_NAMES, outer)) refuse(`Did you mean '${FIO_NAMES[outer]}'?`);
    if (!(WORKLOAD_KEYS as string[]).includes(outer) || inner.length > 1) refuse(suggest(outer, WORKLOAD_KEYS));
    const defined: Reader<unknown> = (one, at) => {
      if (one === undefined) throw invalid(at, one, 'Give a value');
      return one;
    };
    return [name, listOf(defined, MAX_RUNS)(values, `${key}.${name}`)];
  });
};

const readOptions = record({
  ...SERIES_KEYS,
  vary: readAxes,
  repeat: optional(integer(1, MAX_RUNS), 3),
  maxP99: optional(duration(1), null),
});

function withValue(workload: Record<string, unknown>, key: string, value: unknown): Record<string, unknown> {
  const [outer = key, inner] = key.split('.');
  const before = workload[outer];
  return { ...workload, [outer]: inner ? { ...(isRecord(before) ? before : {}), [inner]: value } : value };
}

/** As it was read, so that `4k` and `4096` are one value. */
function valueIn(request: WorkloadRequest, key: string): Parameters[string] {
  const [outer, inner] = key.split('.') as [keyof WorkloadRequest, string?];
  const whole: unknown = outer === 'target' ? request.target?.path : request[outer];
  const value = inner && isRecord(whole) ? whole[inner] : whole;
  if (outer === 'duration' || outer === 'warmup') return `${Number(value) / 1e9}s`;
  if (typeof value !== 'object' || value === null) return value as Parameters[string];
  if (Array.isArray(value)) return value.map((one) => (isRecord(one) ? Object.values(one).join('/') : one)).join(':');
  if ('percent' in value) return `${String(value.percent)}%`;
  const parts = Object.entries(flattenParameters({ ...value }));
  return parts.map(([name, part]) => (outer === 'sync' ? part : `${name}:${part}`)).join(':');
}

function phraseFor(key: string, value: Parameters[string]): string {
  if (key === 'pattern' || key === 'engine' || key === 'target') return String(value);
  if (key === 'queueDepth') return `depth ${count(Number(value))}`;
  if (key === 'jobs') return plural(Number(value), 'job');
  if (key === 'direct') return value ? 'O_DIRECT' : 'buffered';
  if (key === 'duration') return `for ${time(Number.parseFloat(String(value)) * 1e9)}`;
  const amount =
    typeof value === 'number' && ['blockSize', 'size', 'offset', 'bytes'].includes(key) ? size(value) : value;
  return key === 'blockSize' ? String(amount) : `${key} ${amount}`;
}

function pointsOf(base: Record<string, unknown>, axes: readonly Axis[]): Point[] {
  const workloads = axes.reduce(
    (crossed, [key, values]) => crossed.flatMap((workload) => values.map((value) => withValue(workload, key, value))),
    [base],
  );
  const seen = new Set<string>();
  return workloads.map((workload) => {
    const request = readWorkload(workload, '');
    const values = axes.map(([key]) => [key, valueIn(request, key)] as const);
    const title = [request.name, ...values.map(([key, value]) => phraseFor(key, value))].filter(Boolean).join(', ');
    if (seen.has(JSON.stringify(values)))
      throw new IodynoError(
        'INVALID_OPTION',
        `The point '${title}' comes twice`,
        'Give each value once, and raise repeat',
      );
    seen.add(JSON.stringify(values));
    const variant = Object.fromEntries(values.filter(([key]) => !ID_KEYS.includes(key)));
    return { title: title || null, request, variant };
  });
}

/** A blocking engine gets its depth from threads. */
function ladderFor(workload: Record<string, unknown>): Axis {
  const { engine } = readWorkload(workload, '');
  return [engine !== 'auto' && isSynchronous({ engine }) ? 'jobs' : 'queueDepth', DEPTH_LADDER];
}

export function sweepSeries(given: unknown): Series {
  const options = readOptions(given, '');
  const { workload, vary, repeat, maxP99 } = options;
  const axes = vary.length === 0 && maxP99 !== null ? [ladderFor(workload)] : vary;
  requireFewRuns(
    axes.reduce((points, [, values]) => points * values.length, 1),
    repeat,
  );
  return {
    ...interleaved(options, pointsOf(workload, axes)),
    forgives: null,
    conclude: (tests) => [...findKnees(tests), ...(maxP99 === null ? [] : findBestWithinP99(tests, maxP99))],
  };
}
