// The hosts of a cluster run, wherever a scorecard holds one.
import { DIRECTIONS, type HostResult, type Result } from '../../contract/result.js';
import type { Scorecard } from '../../contract/scorecard.js';
import { figure, time } from '../../contract/words.js';
import type { Table } from './tables.js';

const COLUMNS = ['MB/s', 'IOPS', 'p50', 'p99', 'max', 'started'];

export interface ClusterRun {
  id: string;
  title: string;
  result: Result;
}

/** The last run of each test. Workloads that ran at once share one result, which goes under the last of their tests. */
export function clusterRunsOf({ tests }: Scorecard): ClusterRun[] {
  const runs = tests.flatMap(({ id, title, results }) => {
    const result = results.at(-1);
    return result?.hosts ? { id, title, result } : [];
  });
  return [...new Map(runs.map((run) => [run.result, run])).values()];
}

export const isStraggler = ({ cluster }: Result, name: string): boolean =>
  Boolean(cluster?.stragglers.some(({ host }) => host === name));

function rowsOf(host: HostResult, name: string): string[][] {
  const ops = DIRECTIONS.filter((op) => host[op]);
  const started = host.startOffsetNs === null ? '' : `+${time(host.startOffsetNs)}`;
  return ops.map((op) => {
    const { megabytesPerSecond, iops, latency } = host[op]!;
    const latencies = [latency.p50Ns, latency.p99Ns, latency.maxNs].map(time);
    return [ops.length > 1 ? `${name}: ${op}` : name, figure(megabytesPerSecond), figure(iops), ...latencies, started];
  });
}

export function hostTables(scorecard: Scorecard): Table[] {
  return clusterRunsOf(scorecard).map(({ title, result }) => {
    const { hosts = [], cluster } = result;
    const failed = new Set(cluster?.failures.map(({ host }) => host));
    const rows = hosts.flatMap((host) => {
      const mark = failed.has(host.name) ? ' (failed)' : isStraggler(result, host.name) ? ' (straggler)' : '';
      const own = rowsOf(host, host.name + mark);
      if (own.length > 0) failed.delete(host.name);
      return own;
    });
    const lost = [...failed].map((host) => [`${host} (failed)`, ...COLUMNS.map(() => '')]);
    const isRepeated = scorecard.tests.some(({ results }) => results.length > 1 && results.at(-1) === result);
    return {
      title: `${title}: hosts${isRepeated ? ', in the last run' : ''}`,
      rows: [['', ...COLUMNS], ...rows, ...lost],
    };
  });
}

/** The stragglers, and the hosts that failed. */
export function hostLines(scorecard: Scorecard): string[] {
  return clusterRunsOf(scorecard).flatMap(({ title, result: { cluster } }) => {
    const about = (kind: string, { host, message }: { host: string; message: string }): string =>
      `${kind} ${host}${scorecard.tests.length > 1 ? ` (${title})` : ''}: ${message}`;
    return [
      ...(cluster?.failures.map((failure) => about('failed host', failure)) ?? []),
      ...(cluster?.stragglers.map((straggler) => about('straggler', straggler)) ?? []),
    ];
  });
}
