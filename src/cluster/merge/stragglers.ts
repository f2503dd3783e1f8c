import { type HostResult, type Op, OPS, type Stats, type Straggler } from '../../model/result.js';
import { formatNumber, percent, time } from '../../util/format.js';

const SLOW_FRACTION = 0.8;
/** Applies to the other hosts, so that a host that nearly stalled is still reported. */
const MIN_MEDIAN_IOS = 100;
/** A p99 is far noisier than a rate, so it must exceed the median both by a factor and by a margin. */
const LONG_TAIL = { times: 3, ns: 1e6, minIos: 200 };

interface RankedStraggler extends Straggler {
  /** How many times worse than the others. */
  times: number;
}

/** The median of all but the worst, so that one of two hosts is compared with the other. */
function medianOfOthers(worstFirst: readonly number[]): number {
  const middle = worstFirst.length / 2;
  return (worstFirst[Math.floor(middle)]! + worstFirst[Math.ceil(middle)]!) / 2;
}

function findSlowHosts(
  hosts: readonly { name: string; stats: Stats }[],
  op: Op,
  inWorkload: string,
): RankedStraggler[] {
  if (hosts.length < 2) return [];
  if (medianOfOthers(hosts.map(({ stats }) => stats.ios).toSorted((a, b) => a - b)) < MIN_MEDIAN_IOS) return [];
  const iops = medianOfOthers(hosts.map(({ stats }) => stats.iops).toSorted((a, b) => a - b));
  const p99Ns = medianOfOthers(hosts.map(({ stats }) => stats.latency.p99Ns).toSorted((a, b) => b - a));
  return hosts.flatMap(({ name: host, stats }): RankedStraggler[] => {
    if (stats.iops < SLOW_FRACTION * iops) {
      const message = `${formatNumber(stats.iops)} ${op} IOPS${inWorkload}, ${percent(stats.iops / iops)} of the others' median of ${formatNumber(iops)}`;
      return [{ host, message, times: iops / stats.iops }];
    }
    const ownNs = stats.latency.p99Ns;
    if (stats.ios < LONG_TAIL.minIos || ownNs < Math.max(LONG_TAIL.times * p99Ns, p99Ns + LONG_TAIL.ns)) return [];
    const message = `a ${op} p99 of ${time(ownNs)}${inWorkload}, against the others' median of ${time(p99Ns)}`;
    return [{ host, message, times: ownNs / p99Ns }];
  });
}

/** Lists each host once, for its worst figure. Failed hosts are left out: they are reported as failures. */
export function findStragglers(hosts: readonly HostResult[]): Straggler[] {
  const succeeded = hosts.filter(({ status }) => status !== 'failed');
  const workloads = succeeded[0]?.workloads ?? [];
  const found = workloads.flatMap((workload, i) =>
    OPS.flatMap((op) => {
      const active = succeeded.flatMap(({ name, workloads: own }) => (own[i]![op] ? { name, stats: own[i]![op] } : []));
      return findSlowHosts(active, op, workloads.length > 1 ? ` in ${workload.name}` : '');
    }),
  );
  const worst = new Map<string, Straggler>();
  for (const { host, message } of found.toSorted((a, b) => b.times - a.times))
    if (!worst.has(host)) worst.set(host, { host, message });
  return [...worst.values()];
}
