// Validates the options of a check, before any I/O.
import { createError } from '../../model/errors.js';
import type { Check, PresetName } from '../../model/experiment.js';
import { action, anyOf, asGiven, byFace, option, type Remedy } from '../../model/remedy.js';
import type { StatsKey } from '../../model/result.js';
import { list } from '../../util/format.js';
import {
  flag,
  invalid,
  isRecord,
  listOf,
  oneOf,
  optional,
  positive,
  type Reader,
  record,
  text,
} from '../../input/readers.js';
import { requireEnd } from '../../workload/endless.js';
import { readWorkloads, RUN_KEYS, resolveWorkloads, VIA_KEY } from '../../workload/run-options.js';
import { bandwidth, duration } from '../../input/units.js';
import { measuredFromNs, type WorkloadRequest, directionShares } from '../../workload/workload.js';
import { type MetricDefinition, readMetric } from '../../analysis/scorecard/metrics.js';
import { PRESETS, presetWorkload } from './presets.js';

/** `min` and `max` are in the metric's unit. */
export interface LimitRequest {
  workload: string | null;
  metric: MetricDefinition;
  min: number | null;
  max: number | null;
  /** On a cluster, each host must meet the limit, instead of their total. */
  eachHost: boolean;
}

// A bare number is refused where it could be read in two units: a gate that misreads its limit passes anything.
const READERS_BY_UNIT: Readonly<Record<MetricDefinition['unit'], Reader<number>>> = {
  ns: duration(1),
  'MB/s': (value, key) => {
    if (typeof value === 'string' && /b/i.test(value)) return bandwidth(value, key) / 1e6;
    throw invalid(key, value, "Give a rate with its unit, such as '200MB/s'");
  },
  IOPS: (value, key) => {
    const [, digits, thousands] = (typeof value === 'string' && /^\s*(\d+\.?\d*)\s*(k?)\s*$/i.exec(value)) || [];
    return positive(digits ? Number(digits) * (thousands ? 1000 : 1) : value, key);
  },
};

const unread: Reader<unknown> = (value) => value;
const limitKeys = record({
  workload: optional(text, null),
  metric: readMetric,
  min: unread,
  max: unread,
  eachHost: optional(flag, null),
});

const readLimit: Reader<LimitRequest> = (value, key) => {
  const { workload, metric, eachHost, ...given } = limitKeys(value, key);
  const read = optional(READERS_BY_UNIT[metric.unit], null);
  const min = read(given.min, `The min of ${metric.name}`);
  const max = read(given.max, `The max of ${metric.name}`);
  if (min === null && max === null) throw invalid(key, value, 'Give min, max or both');
  if (min !== null && max !== null && min > max) throw invalid(key, value, 'Give a min that is below the max');
  // One slow host among hundreds does not move their combined percentiles.
  return { workload, metric, min, max, eachHost: eachHost ?? metric.unit === 'ns' };
};

const readLimits = listOf(readLimit, 64);
const { interval: _, ...COMMON_KEYS } = RUN_KEYS;
const readKeys = record({
  ...COMMON_KEYS,
  ...VIA_KEY,
  workload: optional(readWorkloads, null),
  preset: optional(oneOf(Object.keys(PRESETS) as PresetName[]), null),
  limits: optional(readLimits, []),
  budget: optional(duration(100e6, 'of 100ms or more'), 30e9),
});

const workloadName = ({ name, pattern }: WorkloadRequest): string => name ?? pattern;

function performs(request: WorkloadRequest, op: StatsKey | null): boolean {
  if (op === 'commit') return directionShares(request).write > 0 && request.sync !== null;
  if (op === 'sync' && request.trace) return true;
  if (op !== 'sync') return op === null || directionShares(request)[op] > 0;
  return directionShares(request).write > 0 && request.sync !== null && typeof request.sync === 'object';
}

/** True if each I/O of this kind has a time at which it is due. */
function isScheduled(request: WorkloadRequest, op: StatsKey | null): boolean {
  const own = op === 'read' ? request.reads : op === 'write' ? request.writes : null;
  return Boolean(own?.rate ?? request.rate ?? request.trace);
}

export const burstCycleNs = ({ burst }: WorkloadRequest): number => (burst ? burst.onNs + burst.offNs : 0);

function requireRoomInBudget(request: WorkloadRequest, budgetNs: number): void {
  if (measuredFromNs(request) + burstCycleNs(request) < budgetNs) return;
  const parts = [
    request.startAfter && 'the delayed start',
    request.warmup && 'the warm-up',
    request.burst && 'one cycle of the bursts',
  ];
  const subject = list(parts.filter((part) => typeof part === 'string')).replace(/^./, (first) => first.toUpperCase());
  throw createError(
    'INVALID_OPTION',
    `${subject} would take all of the budget`,
    anyOf(action`give a longer ${option('budget')}`),
  );
}

/** Returns the indexes in `requests` of the workloads that a limit applies to. */
export function findLimitedWorkloads(
  { workload, metric }: LimitRequest,
  requests: readonly WorkloadRequest[],
): number[] {
  return requests.flatMap((request, i) =>
    (workload === null || workload === workloadName(request)) && performs(request, metric.op) ? [i] : [],
  );
}

function requireMeasurable(limit: LimitRequest, requests: readonly WorkloadRequest[]): void {
  const { workload, metric } = limit;
  const names = requests.map(workloadName);
  if (workload !== null && names.filter((name) => name === workload).length !== 1)
    throw invalid(`The workload of ${metric.name}`, workload, `Give the name of just one of ${list(names)}`);
  const refuse = (remedy: Remedy): never => {
    throw createError('INVALID_OPTION', `There is a limit on ${metric.name}, which would not be measured`, remedy);
  };
  const indexes = findLimitedWorkloads(limit, requests);
  if (indexes.length === 0)
    refuse(
      anyOf(
        metric.op === 'sync' || metric.op === 'commit'
          ? action`give a ${option('pattern')} that writes, with ${option('sync', { call: 'fdatasync', every: 1 })}`
          : action`give a ${option('pattern')} that ${metric.op ?? 'read'}s`,
        'drop the limit',
      ),
    );
  if (metric.isResponse && !indexes.every((i) => isScheduled(requests[i]!, metric.op)))
    refuse(anyOf(action`give ${option('rate.iops')}, since response times need a rate`, 'drop the limit'));
}

export type CheckRequest = Omit<ReturnType<typeof readKeys>, 'workload' | 'preset'> & {
  requests: WorkloadRequest[];
  preset: Check['preset'];
};

/** Beside a preset, `workload` may hold a warm-up and nothing else. */
function splitWarmup(options: unknown): [rest: unknown, warmupNs: number] {
  if (!isRecord(options) || options.preset === undefined || options.workload === undefined) return [options, 0];
  const { workload, ...rest } = options;
  const { warmup = '0s', ...others } = isRecord(workload) ? workload : { workload };
  const [other] = Object.keys(others).filter((key) => others[key] !== undefined);
  if (other === undefined) return [rest, duration(0)(warmup, 'workload.warmup')];
  const { preset } = readKeys(rest, '');
  const remedy = anyOf(action`drop ${asGiven(other)}`, action`drop ${asGiven('preset')} and give limits`);
  throw createError('INVALID_OPTION', `The ${preset} preset has a workload of its own`, remedy);
}

export function readCheckOptions(options: unknown): CheckRequest {
  const [rest, warmupNs] = splitWarmup(options);
  const { preset: name, workload, ...read } = readKeys(rest, '');
  if (!name && (!workload || read.limits.length === 0)) {
    const limit = byFace("limits: [{ metric: 'read.iops', min: 5000 }]", '--min read.iops=5000');
    const remedy = anyOf(
      action`give ${option('preset')} (${list(Object.keys(PRESETS), 'or')})`,
      `a workload with a limit, such as ${limit}`,
    );
    throw createError('INVALID_OPTION', 'There is nothing to check', remedy);
  }
  const preset = name && { name, ...PRESETS[name] };
  const requests = resolveWorkloads(workload ?? readWorkloads(presetWorkload(name!, warmupNs), 'preset'), read.target);
  const inherited = (preset ? readLimits(preset.limits, 'preset') : []).filter(
    // Each of a preset's limits has one side. The user's min does not replace the preset's max.
    ({ metric, min }) =>
      !read.limits.some((own) => own.metric === metric && (min === null ? own.max : own.min) !== null),
  );
  const limits = [...inherited.map((limit) => ({ ...limit, eachHost: true })), ...read.limits];
  for (const limit of limits) requireMeasurable(limit, requests);
  requireEnd(requests, 'workload', 'the workload');
  for (const request of requests) requireRoomInBudget(request, read.budget);
  return {
    ...read,
    requests,
    limits,
    preset: preset && { name: preset.name, version: preset.version, source: preset.source },
  };
}
