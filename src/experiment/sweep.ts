// Builds the experiment of a sweep: one test for each combination of the varied values.
import { createError, IodynoError } from '../model/errors.js';
import { action, anyOf, option } from '../model/remedy.js';
import { count, plural, size, time } from '../util/format.js';
import { isSynchronous } from '../plan/engines.js';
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
import { flattenParameters, ID_KEYS, type TestParameters } from '../analysis/scorecard/parameters.js';
import { type Experiment, MAX_RUNS, requireRunsWithinLimit } from './experiment.js';
import { buildInterleaved, INTERLEAVED_KEYS, type InterleavedTest } from './interleaved.js';

type Axis = readonly [key: string, values: readonly unknown[]];

const DEFAULT_DEPTHS = [1, 2, 4, 8, 16, 32, 64, 128];

/** Keys that cannot be varied, with the remedy. */
const FIXED_KEYS: Readonly<Record<string, string>> = {
  layout: 'The file is laid out once: run a sweep for each layout',
  name: 'A name changes no measurement: drop it',
  background: 'A sweep runs one workload at a time: drop it',
};

const readAxes: Reader<Axis[]> = (value = {}, key) => {
  if (!isRecord(value)) throw invalid(key, value, 'Give an object of lists, such as { queueDepth: [1, 4, 32] }');
  return Object.entries(value).map(([name, values]) => {
    const [outer = '', ...inner] = name.split('.');
    const refuse = (remedy: string): never => {
      throw new IodynoError('INVALID_OPTION', `${showValue(name)} cannot be varied`, remedy);
    };
    if (Object.hasOwn(FIXED_KEYS, outer)) refuse(FIXED_KEYS[outer]!);
    if (Object.hasOwn(FIO_NAMES, outer)) refuse(`Did you mean '${FIO_NAMES[outer]}'?`);
    if (!(WORKLOAD_KEYS as string[]).includes(outer) || inner.length > 1) refuse(suggest(outer, WORKLOAD_KEYS));
    const defined: Reader<unknown> = (one, at) => {
      if (one === undefined) throw invalid(at, one, 'Give a value');
      return one;
    };
    return [name, listOf(defined, MAX_RUNS)(values, `${key}.${name}`)];
  });
};

export const readSweepOptions = record({
  ...INTERLEAVED_KEYS,
  vary: readAxes,
  repeat: optional(integer(1, MAX_RUNS), 3),
  maxP99: optional(duration(1), null),
});

function withValue(workload: Record<string, unknown>, key: string, value: unknown): Record<string, unknown> {
  const [outer = key, inner] = key.split('.');
  const before = workload[outer];
  return { ...workload, [outer]: inner ? { ...(isRecord(before) ? before : {}), [inner]: value } : value };
}

/** Taken from the parsed workload, so that `4k` and `4096` are the same value. */
function parameterValue(request: WorkloadRequest, key: string): TestParameters[string] {
  const [outer, inner] = key.split('.') as [keyof WorkloadRequest, string?];
  const whole: unknown = outer === 'target' ? request.target?.path : request[outer];
  const value = inner && isRecord(whole) ? whole[inner] : whole;
  if (outer === 'duration' || outer === 'warmup') return `${Number(value) / 1e9}s`;
  if (typeof value !== 'object' || value === null) return value as TestParameters[string];
  if (Array.isArray(value)) return value.map((one) => (isRecord(one) ? Object.values(one).join('/') : one)).join(':');
  if ('percent' in value) return `${String(value.percent)}%`;
  const parts = Object.entries(flattenParameters({ ...value }));
  return parts.map(([name, part]) => (outer === 'sync' ? part : `${name}:${part}`)).join(':');
}

function formatParameter(key: string, value: TestParameters[string]): string {
  if (key === 'pattern' || key === 'engine' || key === 'target') return String(value);
  if (key === 'queueDepth') return `depth ${count(Number(value))}`;
  if (key === 'jobs') return plural(Number(value), 'job');
  if (key === 'direct') return value ? 'O_DIRECT' : 'buffered';
  if (key === 'duration') return `for ${time(Number.parseFloat(String(value)) * 1e9)}`;
  const amount =
    typeof value === 'number' && ['blockSize', 'size', 'offset', 'bytes'].includes(key) ? size(value) : value;
  return key === 'blockSize' ? String(amount) : `${key} ${amount}`;
}

function crossAxes(base: Record<string, unknown>, axes: readonly Axis[]): InterleavedTest[] {
  const workloads = axes.reduce(
    (crossed, [key, values]) => crossed.flatMap((workload) => values.map((value) => withValue(workload, key, value))),
    [base],
  );
  const seen = new Set<string>();
  return workloads.map((workload) => {
    const request = readWorkload(workload, '');
    const values = axes.map(([key]) => [key, parameterValue(request, key)] as const);
    const title = [request.name, ...values.map(([key, value]) => formatParameter(key, value))]
      .filter(Boolean)
      .join(', ');
    if (seen.has(JSON.stringify(values)))
      throw createError(
        'INVALID_OPTION',
        `The combination '${title}' is given twice`,
        anyOf(action`give each value once, and raise ${option('repeat')}`),
      );
    seen.add(JSON.stringify(values));
    const parameters = Object.fromEntries(values.filter(([key]) => !ID_KEYS.includes(key)));
    return { title: title || null, requests: [request], parameters };
  });
}

/** A synchronous engine gets its depth from threads. */
function depthAxis(workload: Record<string, unknown>): Axis {
  const { engine } = readWorkload(workload, '');
  return [isSynchronous(engine) ? 'jobs' : 'queueDepth', DEFAULT_DEPTHS];
}

export function buildSweep(options: ReturnType<typeof readSweepOptions>): Experiment {
  const { workload, vary, repeat, maxP99 } = options;
  const axes = vary.length === 0 && maxP99 !== null ? [depthAxis(workload)] : vary;
  requireRunsWithinLimit(axes.reduce((runs, [, values]) => runs * values.length, repeat));
  return buildInterleaved(options, crossAxes(workload, axes), {
    skipOn: 'none',
    conclude: (tests) => [...findKnees(tests), ...(maxP99 === null ? [] : findBestWithinP99(tests, maxP99))],
  });
}
