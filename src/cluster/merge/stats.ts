// One kind of operation, over many hosts.
import { mapYielding } from '../../util/event-loop.js';
import type { Interval, Stats } from '../../model/result.js';
import { LIMITS } from '../../model/limits.js';
import { IntervalSum, LatencySum } from './sums.js';

/** One host's figures, and how long after the first host it started. */
export interface HostStats {
  stats: Stats;
  offsetNs: number;
}

export interface Span {
  startNs: number;
  endNs: number;
}

/** On the host's own clock. Its rate is over this time, and its last interval ends with it. */
function ownSpan({ ios, iops, intervals }: Stats): Span {
  const lengthNs = (ios / iops) * 1e9;
  const endNs = intervals.at(-1)?.endNs ?? lengthNs;
  return { startNs: endNs - lengthNs, endNs };
}

export function spanOf({ stats, offsetNs }: HostStats): Span {
  const { startNs, endNs } = ownSpan(stats);
  return { startNs: startNs + offsetNs, endNs: endNs + offsetNs };
}

export const lengthOf = ({ startNs, endNs }: Span): number => Math.max(endNs - startNs, 0);

export const overlap = (a: Span, b: Span): Span => ({
  startNs: Math.max(a.startNs, b.startNs),
  endNs: Math.min(a.endNs, b.endNs),
});

export const hull = (a: Span, b: Span): Span => ({
  startNs: Math.min(a.startNs, b.startNs),
  endNs: Math.max(a.endNs, b.endNs),
});

/** Calls `visit` with each of a host's intervals, and its time on the common clock. */
function eachInterval(host: HostStats, visit: (interval: Interval, span: Span) => void): void {
  let { startNs } = spanOf(host);
  for (const interval of host.stats.intervals) {
    const endNs = interval.endNs + host.offsetNs;
    visit(interval, { startNs: Math.min(startNs, endNs - 1), endNs });
    startNs = endNs;
  }
}

/** An interval that the window cuts counts by the share of it that is inside. */
function doneWithin(window: Span, host: HostStats): { ios: number; bytes: number } {
  const done = { ios: 0, bytes: 0 };
  const add = ({ ios, bytes }: { ios: number; bytes: number }, span: Span): void => {
    const share = lengthOf(overlap(span, window)) / lengthOf(span);
    done.ios += ios * share;
    done.bytes += bytes * share;
  };
  if (host.stats.intervals.length === 0) add(host.stats, spanOf(host));
  eachInterval(host, add);
  return done;
}

/** Hosts that ran for long have merged their intervals in pairs. The last one of each is of any length. */
function intervalLengthOf({ stats: { intervals } }: HostStats): number {
  const [first, second, third] = intervals;
  return third ? second!.endNs - first!.endNs : second ? first!.endNs : 0;
}

export async function mergeStats(hosts: readonly HostStats[]): Promise<Stats> {
  const spans = hosts.map(spanOf);
  const whole = spans.reduce(hull);
  const common = spans.reduce(overlap);
  // Runs so short that they missed each other have no such window.
  const window = lengthOf(common) > 0 ? common : whole;
  let slotNs = hosts.reduce((most, host) => Math.max(most, intervalLengthOf(host)), 0) || Math.max(whole.endNs, 1);
  while (whole.endNs / slotNs > LIMITS.intervals) slotNs *= 2;
  const lastSlot = Math.max(Math.round(whole.endNs / slotNs) - 1, 0);
  const firstSlot = Math.min(Math.max(Math.floor(whole.startNs / slotNs + 1e-6), 0), lastSlot);
  const slots = Array.from({ length: lastSlot - firstSlot + 1 }, () => new IntervalSum());

  const [latency, responseTime] = [new LatencySum(), new LatencySum()];
  const total = { ios: 0, bytes: 0 };
  const within = { ios: 0, bytes: 0 };
  await mapYielding(hosts, (host) => {
    const { stats } = host;
    const done = doneWithin(window, host);
    for (const key of ['ios', 'bytes'] as const) {
      total[key] += stats[key];
      within[key] += done[key];
    }
    latency.add(stats.latency);
    if (stats.responseTime) responseTime.add(stats.responseTime);
    eachInterval(host, (interval, { startNs, endNs }) => {
      const slot = Math.floor((startNs + endNs) / 2 / slotNs);
      slots[Math.min(Math.max(slot, firstSlot), lastSlot) - firstSlot]!.add(interval);
    });
  });
  const seconds = lengthOf(window) / 1e9;
  return {
    ...total,
    iops: within.ios / seconds,
    bytesPerSecond: within.bytes / seconds,
    megabytesPerSecond: within.bytes / seconds / 1e6,
    latency: latency.latency()!,
    responseTime: responseTime.latency(),
    intervals: await mapYielding(slots, (slot, i) =>
      slot.endingAt(i === slots.length - 1 ? Math.round(whole.endNs) : (firstSlot + i + 1) * slotNs),
    ),
  };
}
