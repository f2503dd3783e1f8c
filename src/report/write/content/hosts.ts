// The hosts of a cluster run, wherever a report holds one.
import { type Cluster, type HostResult, OPS, type Result } from '../../../model/result.js';
import type { Scorecard, ScorecardTest } from '../../../model/scorecard.js';
import { formatNumber, plural, time } from '../../../util/format.js';
import { fitted, fittedTable, type Table } from '../table.js';

const HEADINGS = ['host', '', 'MB/s', 'IOPS', 'mean', 'p50', 'p99', 'p99.9', 'max', ''];

export interface Host {
  name: string;
  /** Null if it was lost before it gave one. */
  result: HostResult | null;
  failure: string | null;
  /** How it compares with the others, if it is a straggler. */
  lag: string | null;
}

const byHost = (all: readonly { host: string; message: string }[] = []): Map<string, string> =>
  new Map(all.map(({ host, message }) => [host, message]));

export function hostsOf({ hosts = [], cluster }: Result): Host[] {
  const [failures, lags] = [byHost(cluster?.failures), byHost(cluster?.stragglers)];
  const results = new Map(hosts.map((host) => [host.name, host]));
  return [...new Set([...results.keys(), ...failures.keys()])].map((name) => ({
    name,
    result: results.get(name) ?? null,
    failure: failures.get(name) ?? null,
    lag: lags.get(name) ?? null,
  }));
}

/** The last run of each test. Workloads that ran at once share one result, which goes under the last of their tests. */
export function clusterRunsOf({ tests }: Scorecard): [result: Result, test: ScorecardTest][] {
  return [...new Map(tests.flatMap((test) => (test.results.at(-1)?.hosts ? [[test.results.at(-1)!, test]] : [])))];
}

function rowsOf({ name, result, failure, lag }: Host): string[][] {
  const mark = failure === null ? (lag === null ? '' : 'slow') : 'failed';
  const rows = OPS.flatMap((op) => {
    if (!result?.[op]) return [];
    const { megabytesPerSecond, iops, latency } = result[op];
    const times = [latency.meanNs, latency.p50Ns, latency.p99Ns, latency.p999Ns, latency.maxNs].map(time);
    return [[name, op, op === 'sync' ? '' : formatNumber(megabytesPerSecond), formatNumber(iops), ...times, mark]];
  });
  return rows.length > 0 ? rows : [[name, ...HEADINGS.slice(2).fill(''), mark]];
}

function tableOf(result: Result, title: string): Table {
  const rows = [HEADINGS, ...hostsOf(result).flatMap(rowsOf)];
  const marked = rows.map((row) => row.at(-1) !== '');
  return { title, rows: marked.includes(true) ? rows : rows.map((row) => row.slice(0, -1)), marked };
}

function totalsLine(hosts: number, { startSkewNs, skewErrorNs, windowNs }: Cluster): string {
  const error = skewErrorNs === null ? '' : `, give or take ${time(skewErrorNs)}`;
  const skew = startSkewNs === null ? '' : ` Start skew: ${time(startSkewNs)}${error}.`;
  const window = windowNs > 0 ? `over the ${time(windowNs)} in which all ran` : 'though they never all ran at once';
  return `The totals are of ${plural(hosts, 'host')}, ${window}.${skew}`;
}

function linesOf({ hosts = [], cluster }: Result): string[] {
  const measured = hosts.filter((host) => OPS.some((op) => host[op])).length;
  if (!cluster) return [];
  return [
    ...(measured > 1 ? [totalsLine(measured, cluster)] : []),
    ...cluster.stragglers.map(({ host, message }) => `Straggler: ${host} had ${message}.`),
    ...cluster.failures.map(({ host, message }) => `${host} failed: ${message}`),
  ];
}

/** A row for each host, and those that lagged or failed. Nothing for a run on one machine. */
export const hostBlocks = (result: Result, width: number): string[][] =>
  result.hosts ? [fittedTable(tableOf(result, '').rows, width), fitted(linesOf(result), width)] : [];

export const hostTables = (scorecard: Scorecard): Table[] =>
  clusterRunsOf(scorecard).map(([result, { title, results }]) =>
    tableOf(result, `${title}: hosts${results.length > 1 ? ', in the last run' : ''}`),
  );

export function hostLines(scorecard: Scorecard): string[] {
  const runs = clusterRunsOf(scorecard);
  return runs.flatMap(([result, { title }]) =>
    linesOf(result).map((line) => (runs.length > 1 ? `${title}: ${line}` : line)),
  );
}
