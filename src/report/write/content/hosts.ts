// Per-host tables and remarks of a cluster run.
import { type Cluster, type HostResult, OPS, type Result, STATS_KEYS } from '../../../model/result.js';
import type { Scorecard, ScorecardTest } from '../../../model/scorecard.js';
import { plural, time } from '../../../util/format.js';
import { wrapLines, fittedTable, type Table } from '../table.js';
import { OPERATION_HEADINGS, operationCells } from './metrics.js';

const HEADINGS = ['host', ...OPERATION_HEADINGS, ''];

export interface HostOutcome {
  name: string;
  /** Null if the host was lost before it returned a result. */
  result: HostResult | null;
  failure: string | null;
  /** For a straggler: how it compares with the other hosts. */
  lag: string | null;
}

const byHost = (all: readonly { host: string; message: string }[] = []): Map<string, string> =>
  new Map(all.map(({ host, message }) => [host, message]));

export function listHosts({ hosts = [], cluster }: Result): HostOutcome[] {
  const [failures, lags] = [byHost(cluster?.failures), byHost(cluster?.stragglers)];
  const results = new Map(hosts.map((host) => [host.name, host]));
  return [...new Set([...results.keys(), ...failures.keys()])].map((name) => ({
    name,
    result: results.get(name) ?? null,
    failure: failures.get(name) ?? null,
    lag: lags.get(name) ?? null,
  }));
}

/** The last run of each test. Concurrent workloads share one result, which is listed under the last of their tests. */
export function listClusterRuns({ tests }: Scorecard): [result: Result, test: ScorecardTest][] {
  return [...new Map(tests.flatMap((test) => (test.results.at(-1)?.hosts ? [[test.results.at(-1)!, test]] : [])))];
}

function hostRows({ name, result, failure, lag }: HostOutcome): string[][] {
  const mark = failure === null ? (lag === null ? '' : 'slow') : 'failed';
  const rows = STATS_KEYS.flatMap((op) => (result?.[op] ? [[name, ...operationCells(op, result[op]), mark]] : []));
  return rows.length > 0 ? rows : [[name, ...HEADINGS.slice(2).fill(''), mark]];
}

function hostTable(result: Result, title: string): Table {
  const rows = [HEADINGS, ...listHosts(result).flatMap(hostRows)];
  const marked = rows.map((row) => row.at(-1) !== '');
  return { title, rows: marked.includes(true) ? rows : rows.map((row) => row.slice(0, -1)), marked };
}

function totalsLine(hosts: number, { startSkewNs, skewErrorNs, windowNs }: Cluster): string {
  const error = skewErrorNs === null ? '' : `, give or take ${time(skewErrorNs)}`;
  const skew = startSkewNs === null ? '' : ` Start skew: ${time(startSkewNs)}${error}.`;
  const window = windowNs > 0 ? `over the ${time(windowNs)} in which all ran` : 'though they never all ran at once';
  return `The totals are of ${plural(hosts, 'host')}, ${window}.${skew}`;
}

function clusterLines({ hosts = [], cluster }: Result): string[] {
  const measured = hosts.filter((host) => OPS.some((op) => host[op])).length;
  if (!cluster) return [];
  return [
    ...(measured > 1 ? [totalsLine(measured, cluster)] : []),
    ...cluster.stragglers.map(({ host, message }) => `Straggler: ${host} had ${message}.`),
    ...cluster.failures.map(({ host, message }) => `${host} failed: ${message}`),
  ];
}

/** The host table, then the stragglers and failures. Empty for a local run. */
export const hostBlocks = (result: Result, width: number): string[][] =>
  result.hosts ? [fittedTable(hostTable(result, '').rows, width), wrapLines(clusterLines(result), width)] : [];

export const hostTables = (scorecard: Scorecard): Table[] =>
  listClusterRuns(scorecard).map(([result, { title, results }]) =>
    hostTable(result, `${title}: hosts${results.length > 1 ? ', in the last run' : ''}`),
  );

export function hostLines(scorecard: Scorecard): string[] {
  const runs = listClusterRuns(scorecard);
  return runs.flatMap(([result, { title }]) =>
    clusterLines(result).map((line) => (runs.length > 1 ? `${title}: ${line}` : line)),
  );
}
