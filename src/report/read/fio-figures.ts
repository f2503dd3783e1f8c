// The figures of fio's jobs. fio 2 gives KiB and microseconds, and fio 3 bytes and nanoseconds.
import { sum } from '../../util/lists.js';
import type { Metric } from '../../model/scorecard.js';
import { isRecord } from '../../input/readers.js';
import { blockMetric, figureOf, times } from './imported.js';

export type Fields = Readonly<Record<string, unknown>>;

export const fieldsOf = (value: unknown): Fields => (isRecord(value) ? value : {});
export const numberOf = (value: unknown): number => (Number.isFinite(value) ? (value as number) : 0);

const PERCENTILES = { p50: 50, p90: 90, p95: 95, p99: 99, p999: 99.9, p9999: 99.99 };

export const bytesIn = (side: Fields): number =>
  numberOf(side.io_bytes) * ('io_kbytes' in side || 'clat_ns' in side ? 1 : 1024);

/** From completion, since that is what fio's percentiles are of, unless only the whole latency was recorded. */
function latencyOf(side: Fields): { latency: Fields; nsPerUnit: number } | undefined {
  const recorded = ['clat_ns', 'lat_ns', 'clat', 'lat'].filter((key) => numberOf(fieldsOf(side[key]).mean) > 0);
  const key = recorded.find((one) => fieldsOf(side[one]).percentile) ?? recorded[0];
  return key ? { latency: fieldsOf(side[key]), nsPerUnit: key.endsWith('_ns') ? 1 : 1000 } : undefined;
}

/** Of several jobs, from the bins of json+. Percentiles themselves cannot be averaged. */
function mergedPercentiles(latencies: readonly Fields[]): (percent: number) => number {
  if (!latencies.every(({ bins }) => isRecord(bins) && !('FIO_IO_U_PLAT_BITS' in bins))) return () => 0;
  const bins = latencies
    .flatMap((latency) => Object.entries(fieldsOf(latency.bins)))
    .map(([time, ios]) => ({ time: Number(time), ios: numberOf(ios) }))
    .toSorted((a, b) => a.time - b.time);
  const total = sum(bins.map(({ ios }) => ios));
  return (percent) => {
    let seen = 0;
    return bins.find(({ ios }) => (seen += ios) >= (total * percent) / 100)?.time ?? 0;
  };
}

export function latencyFigures(op: string, sides: readonly Fields[]): Metric[] {
  const timed = sides.flatMap((side) => {
    const found = latencyOf(side);
    return found ? { ...found, ios: numberOf(found.latency.N) || numberOf(side.total_ios) || bytesIn(side) || 1 } : [];
  });
  const [first] = timed;
  if (!first) return [];
  const stated = Object.entries(fieldsOf(first.latency.percentile));
  const percentile =
    timed.length > 1
      ? mergedPercentiles(timed.map(({ latency }) => latency))
      : (percent: number) => numberOf(stated.find(([key]) => Math.abs(Number(key) - percent) < 1e-4)?.[1]);
  const figures: [string, number][] = [
    ['mean', sum(timed.map(({ latency, ios }) => numberOf(latency.mean) * ios)) / sum(timed.map(({ ios }) => ios))],
    ...Object.entries(PERCENTILES).map(([name, percent]): [string, number] => [name, percentile(percent)]),
    ['max', timed.reduce((most, { latency }) => Math.max(most, numberOf(latency.max)), 0)],
  ];
  return figures
    .filter(([, value]) => value > 0)
    .map(([name, value]) => figureOf(blockMetric(op, name), Number((value * first.nsPerUnit).toPrecision(15))));
}

/** All bytes over the longest time, as fio totals a group. */
export function speedFigures(op: string, sides: readonly Fields[]): Metric[] {
  const longest = sides.reduce((most, { runtime }) => Math.max(most, numberOf(runtime)), 0);
  const inAll = (speedOf: (side: Fields) => number): number =>
    sum(sides.map((side) => speedOf(side) * (longest > 0 ? numberOf(side.runtime) / longest : 1)));
  const iops = inAll((side) => numberOf(side.iops));
  const bytesPerSecond = inAll((side) => numberOf(side.bw_bytes) || numberOf(side.bw) * 1024);
  return [figureOf(blockMetric(op, 'iops'), iops), figureOf(blockMetric(op, 'bandwidth'), times(bytesPerSecond, 1e-6))];
}
