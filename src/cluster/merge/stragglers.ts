import { type HostResult, type Op, OPS, type Stats, type Straggler } from '../../model/result.js';
import { formatNumber, percent, time } from '../../util/format.js';

const SLOW_SHARE = 0.8;
/** Of the other hosts, so that one which all but stalled is still named. */
const LEAST_USUAL_IOS = 100;
/** A tail is far noisier than a rate, so it has to be both this many times and this much longer. */
const LONG_TAIL = { times: 3, ns: 1e6, leastIos: 200 };

interface Found extends Straggler {
  /** How many times worse than the others. */
  times: number;
}

/** The median of all but the worst, so that one of two hosts is held against the other. */
function usual(worstFirst: readonly number[]): number {
  const middle = worstFirst.length / 2;
  return (worstFirst[Math.floor(middle)]! + worstFirst[Math.ceil(middle)]!) / 2;
}

function behind(hosts: readonly { name: string; stats: Stats }[], op: Op, about: string): Found[] {
  if (hosts.length < 2) return [];
  if (usual(hosts.map(({ stats }) => stats.ios).toSorted((a, b) => a - b)) < LEAST_USUAL_IOS) return [];
  const iops = usual(hosts.map(({ stats }) => stats.iops).toSorted((a, b) => a - b));
  const p99Ns = usual(hosts.map(({ stats }) => stats.latency.p99Ns).toSorted((a, b) => b - a));
  return hosts.flatMap(({ name: host, stats }): Found[] => {
    if (stats.iops < SLOW_SHARE * iops) {
      const message = `${formatNumber(stats.iops)} ${op} IOPS${about}, ${percent(stats.iops / iops)} of the others' median of ${formatNumber(iops)}`;
      return [{ host, message, times: iops / stats.iops }];
    }
    const ownNs = stats.latency.p99Ns;
    if (stats.ios < LONG_TAIL.leastIos || ownNs < Math.max(LONG_TAIL.times * p99Ns, p99Ns + LONG_TAIL.ns)) return [];
    const message = `a ${op} p99 of ${time(ownNs)}${about}, against the others' median of ${time(p99Ns)}`;
    return [{ host, message, times: ownNs / p99Ns }];
  });
}

/** Each is named once, for what it did worst at. A host that failed is named for that instead. */
export function findStragglers(hosts: readonly HostResult[]): Straggler[] {
  const sound = hosts.filter(({ status }) => status !== 'failed');
  const workloads = sound[0]?.workloads ?? [];
  const found = workloads.flatMap((workload, i) =>
    OPS.flatMap((op) => {
      const doers = sound.flatMap(({ name, workloads: own }) => (own[i]![op] ? { name, stats: own[i]![op] } : []));
      return behind(doers, op, workloads.length > 1 ? ` in ${workload.name}` : '');
    }),
  );
  const worst = new Map<string, Straggler>();
  for (const { host, message } of found.toSorted((a, b) => b.times - a.times))
    if (!worst.has(host)) worst.set(host, { host, message });
  return [...worst.values()];
}
