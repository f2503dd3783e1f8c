// Merges the statistics of one operation over many hosts.
import { mapYielding } from '../../util/event-loop.js';
import type { Interval, Stats } from '../../model/result.js';
import { LIMITS } from '../../model/limits.js';
import { intervalSummary, SummarySum, toLatency, toSummary } from '../../analysis/histogram.js';
import { toInterval } from '../../analysis/timeline.js';
import { clamp } from '../../util/numbers.js';

/** One host's figures, and how long after the first host it started. */
export interface HostStats {
  stats: Stats;
  offsetNs: number;
}

export interface Span {
  startNs: number;
  endNs: number;
}

/** The span that the host's rate is measured over, on its own clock. It ends with the host's last interval. */
function localSpan({ ios, iops, intervals }: Stats): Span {
  const lengthNs = (ios / iops) * 1e9;
  const endNs = intervals.at(-1)?.endNs ?? lengthNs;
  return { startNs: endNs - lengthNs, endNs };
}

export function hostSpan({ stats, offsetNs }: HostStats): Span {
  const { startNs, endNs } = localSpan(stats);
  return { startNs: startNs + offsetNs, endNs: endNs + offsetNs };
}

export const spanLength = ({ startNs, endNs }: Span): number => Math.max(endNs - startNs, 0);

export const intersect = (a: Span, b: Span): Span => ({
  startNs: Math.max(a.startNs, b.startNs),
  endNs: Math.min(a.endNs, b.endNs),
});

export const union = (a: Span, b: Span): Span => ({
  startNs: Math.min(a.startNs, b.startNs),
  endNs: Math.max(a.endNs, b.endNs),
});

/** Calls `visit` with each of a host's intervals, and its time on the common clock. */
function eachInterval(host: HostStats, visit: (interval: Interval, span: Span) => void): void {
  let { startNs } = hostSpan(host);
  for (const interval of host.stats.intervals) {
    const endNs = interval.endNs + host.offsetNs;
    visit(interval, { startNs: Math.min(startNs, endNs - 1), endNs });
    startNs = endNs;
  }
}

/** An interval that is partly in the window counts in proportion. */
function countWithin(window: Span, host: HostStats): { ios: number; bytes: number } {
  const done = { ios: 0, bytes: 0 };
  const add = ({ ios, bytes }: { ios: number; bytes: number }, span: Span): void => {
    const share = spanLength(intersect(span, window)) / spanLength(span);
    done.ios += ios * share;
    done.bytes += bytes * share;
  };
  if (host.stats.intervals.length === 0) add(host.stats, hostSpan(host));
  eachInterval(host, add);
  return done;
}

/** In a long run, a host merges its intervals in pairs. Its last interval may have any length. */
function intervalLength({ stats: { intervals } }: HostStats): number {
  const [first, second, third] = intervals;
  return third ? second!.endNs - first!.endNs : second ? first!.endNs : 0;
}

export async function mergeStats(hosts: readonly HostStats[]): Promise<Stats> {
  const spans = hosts.map(hostSpan);
  const whole = spans.reduce(union);
  const common = spans.reduce(intersect);
  // Very short runs may not overlap at all.
  const window = spanLength(common) > 0 ? common : whole;
  let slotNs = hosts.reduce((max, host) => Math.max(max, intervalLength(host)), 0) || Math.max(whole.endNs, 1);
  while (whole.endNs / slotNs > LIMITS.intervals) slotNs *= 2;
  const lastSlot = Math.max(Math.round(whole.endNs / slotNs) - 1, 0);
  const firstSlot = clamp(Math.floor(whole.startNs / slotNs + 1e-6), 0, lastSlot);
  const slots = Array.from({ length: lastSlot - firstSlot + 1 }, () => new SummarySum());

  const [latency, responseTime] = [new SummarySum(), new SummarySum()];
  const total = { ios: 0, bytes: 0 };
  const within = { ios: 0, bytes: 0 };
  await mapYielding(hosts, (host) => {
    const { stats } = host;
    const done = countWithin(window, host);
    for (const key of ['ios', 'bytes'] as const) {
      total[key] += stats[key];
      within[key] += done[key];
    }
    latency.add(toSummary(stats.latency));
    if (stats.responseTime) responseTime.add(toSummary(stats.responseTime));
    eachInterval(host, (interval, { startNs, endNs }) => {
      const slot = Math.floor((startNs + endNs) / 2 / slotNs);
      slots[clamp(slot, firstSlot, lastSlot) - firstSlot]!.add(intervalSummary(interval));
    });
  });
  const responseTimes = responseTime.total();
  const seconds = spanLength(window) / 1e9;
  return {
    ...total,
    iops: within.ios / seconds,
    bytesPerSecond: within.bytes / seconds,
    megabytesPerSecond: within.bytes / seconds / 1e6,
    latency: toLatency(latency.total()!),
    responseTime: responseTimes && toLatency(responseTimes),
    intervals: await mapYielding(slots, (slot, i) =>
      toInterval(slot.total(), i === slots.length - 1 ? Math.round(whole.endNs) : (firstSlot + i + 1) * slotNs),
    ),
  };
}
