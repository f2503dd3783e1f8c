import { IodynoError } from '../../contract/errors.js';
import type { HostResult, Result } from '../../contract/result.js';
import { invalid, isRecord, listOf, type Reader } from '../../workload/readers.js';
import { mergeHosts } from './merge.js';

const MOST_RESULTS = 100_000;

const hostResult: Reader<HostResult> = (value, key) => {
  const isResult = isRecord(value) && value.kind === 'result' && value.schemaVersion === 1;
  if (!isResult || !isRecord(value.system) || !Array.isArray(value.workloads) || 'hosts' in value)
    throw invalid(key, value, "Give the result of one host's run, such as an entry of a merged result's hosts");
  const result = value as unknown as Result & Partial<HostResult>;
  return { ...result, name: result.name ?? result.system.hostname, startOffsetNs: result.startOffsetNs ?? null };
};

const workloadsOf = ({ workloads }: Result): string =>
  JSON.stringify(workloads.map(({ name, settings }) => [name, settings.pattern, settings.blockSize]));

export function mergeRecorded(results: unknown): Promise<Result> {
  const hosts = listOf(hostResult, MOST_RESULTS)(results, 'results');
  const expected = workloadsOf(hosts[0]!);
  const odd = hosts.find((host) => workloadsOf(host) !== expected);
  if (odd) {
    const problem = `${odd.name} ran other workloads than ${hosts[0]!.name}`;
    throw new IodynoError('INVALID_OPTION', problem, 'Merge results with the same names, patterns and block sizes');
  }
  return mergeHosts(hosts, [], null);
}
