import { mapYielding } from '../../util/event-loop.js';
import { IodynoError } from '../../model/errors.js';
import {
  type Histogram,
  type HostResult,
  type Interval,
  type Latency,
  OPS,
  type Result,
  type Stats,
  type WorkloadResult,
} from '../../model/result.js';
import { COARSE_STEPS, FINE_STEPS } from '../../analysis/histogram.js';
import { invalid, isRecord, listOf, type Reader } from '../../input/readers.js';
import { mergeHosts } from './merge.js';

const MOST_RESULTS = 100_000;
/** Past the longest time that a double counts in nanoseconds. */
const MOST_BUCKETS = 64 * FINE_STEPS;

const isTime = (value: unknown): boolean => Number.isFinite(value) && (value as number) >= 0;

function isHistogram({ steps, buckets, counts }: Histogram, ofSteps: number): boolean {
  const rises = (bucket: number, i: number): boolean => Number.isInteger(bucket) && bucket > (buckets[i - 1] ?? -1);
  return (
    steps === ofSteps &&
    buckets.length === counts.length &&
    buckets.every(rises) &&
    (buckets.at(-1) ?? 0) < MOST_BUCKETS
  );
}

function isStats({ ios, iops, latency, responseTime, intervals }: Stats): boolean {
  const isLatency = ({ histogram }: Latency): boolean =>
    isHistogram(histogram, FINE_STEPS) && histogram.counts.length > 0;
  const isInterval = ({ endNs, histogram }: Interval): boolean => isTime(endNs) && isHistogram(histogram, COARSE_STEPS);
  return ios > 0 && iops > 0 && isLatency(latency) && isLatency(responseTime ?? latency) && intervals.every(isInterval);
}

/** As far as merging relies on it. */
function isWhole(result: HostResult): boolean {
  try {
    const isSound = (part: Result | WorkloadResult): boolean =>
      isTime(part.cpu.userNs) && OPS.every((op) => !part[op] || isStats(part[op]));
    return (
      typeof result.name === 'string' &&
      isTime(result.startOffsetNs ?? 0) &&
      result.diagnostics.every(isRecord) &&
      isSound(result) &&
      result.workloads.every((one) => isSound(one) && isRecord(one.settings) && Array.isArray(one.jobs))
    );
  } catch {
    // Something that it should have is missing.
    return false;
  }
}

const hostResult: Reader<HostResult> = (value, key) => {
  const isResult = isRecord(value) && value.kind === 'result' && value.schemaVersion === 1;
  if (!isResult || !isRecord(value.system) || 'hosts' in value)
    throw invalid(key, value, "Give the result of one host's run, such as an entry of a merged result's hosts");
  const given = value as unknown as Result & Partial<HostResult>;
  const result = { ...given, name: given.name ?? given.system.hostname, startOffsetNs: given.startOffsetNs ?? null };
  if (isWhole(result)) return result;
  throw new IodynoError('INVALID_OPTION', `${key} is damaged or incomplete`, 'Give each result as iodyno wrote it');
};

const workloadsOf = ({ workloads }: Result): string =>
  JSON.stringify(workloads.map(({ name, settings }) => [name, settings.pattern, settings.blockSize]));

export async function mergeRecorded(results: unknown): Promise<Result> {
  const given = listOf((value) => value, MOST_RESULTS)(results, 'results');
  const hosts = await mapYielding(given, (value, i) => hostResult(value, `results[${i}]`));
  const expected = workloadsOf(hosts[0]!);
  const odd = hosts.find((host) => workloadsOf(host) !== expected);
  if (odd) {
    const problem = `${odd.name} ran other workloads than ${hosts[0]!.name}`;
    throw new IodynoError('INVALID_OPTION', problem, 'Merge results with the same names, patterns and block sizes');
  }
  return mergeHosts(hosts, [], null);
}
