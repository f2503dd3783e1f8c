import { type Cluster, type HostResult, OPS, type Result } from '../contract/result.js';
import { figure, plural, time } from '../contract/words.js';
import { table } from './table.js';

const HEADINGS = ['host', '', '', 'MB/s', 'IOPS', 'mean', 'p50', 'p99', 'p99.9', 'max'];

function hostRows(host: HostResult, remark: string): string[][] {
  const rows = OPS.flatMap((op) => {
    if (!host[op]) return [];
    const { megabytesPerSecond, iops, latency } = host[op];
    const times = [latency.meanNs, latency.p50Ns, latency.p99Ns, latency.p999Ns, latency.maxNs].map(time);
    return [[host.name, remark, op, op === 'sync' ? '' : figure(megabytesPerSecond), figure(iops), ...times]];
  });
  return rows.length > 0 ? rows : [[host.name, remark]];
}

function summary(hosts: number, { startSkewNs, skewErrorNs, windowNs }: Cluster): string[] {
  if (hosts < 2) return [];
  const error = skewErrorNs === null ? '' : `, give or take ${time(skewErrorNs)}`;
  const skew = startSkewNs === null ? '' : ` Start skew: ${time(startSkewNs)}${error}.`;
  const window = windowNs > 0 ? `over the ${time(windowNs)} in which all ran` : 'though they never all ran at once';
  return [`The totals are of ${plural(hosts, 'host')}, ${window}.${skew}`];
}

/** A row for each host, and those that lagged or failed. Nothing for a run on one machine. */
export function hostBlocks({ hosts, cluster }: Result): string[][] {
  if (!hosts || !cluster) return [];
  const { stragglers, failures } = cluster;
  const remarks = new Map([
    ...stragglers.map(({ host }) => [host, 'slow'] as const),
    ...failures.map(({ host }) => [host, 'failed'] as const),
  ]);
  const answered = new Set(hosts.map(({ name }) => name));
  const rows = [
    HEADINGS,
    ...hosts.flatMap((host) => hostRows(host, remarks.get(host.name) ?? '')),
    ...failures.filter(({ host }) => !answered.has(host)).map(({ host }) => [host, 'failed']),
  ];
  return [
    remarks.size > 0
      ? table(rows, 3)
      : table(
          rows.map((row) => row.toSpliced(1, 1)),
          2,
        ),
    [
      ...summary(hosts.filter((host) => OPS.some((op) => host[op])).length, cluster),
      ...stragglers.map(({ host, message }) => `Straggler: ${host} had ${message}.`),
      ...failures.map(({ host, message }) => `${host} failed: ${message}`),
    ],
  ];
}
