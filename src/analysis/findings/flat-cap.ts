// A drive that is saturated levels off too. A quota shows by being a round number, or the same for unlike work.
import { maxBy } from '../../util/lists.js';
import type { Finding } from '../../model/scorecard.js';
import { count, formatNumber } from '../../util/format.js';
import { type Explainer, idsOf, type Load } from './test-summary.js';

const FLATNESS = 0.02;

interface Measure {
  unit: string;
  of: (load: Load) => number;
  /** Below this, a hard disk gives the same figure for unlike work. */
  least: number;
  /** A quota may be set in any of these multiples of the unit. */
  scales: readonly number[];
  /** Quotas so common that one test which lands on them is worth a word. */
  common: readonly number[];
  /** Besides those with one significant digit. */
  round: readonly number[];
}

const MEASURES: readonly Measure[] = [
  {
    unit: 'IOPS',
    of: ({ iops }) => iops,
    least: 450,
    scales: [1],
    common: [3000],
    round: [1500, 2500, 7500, 12_000, 15_000, 16_000, 25_000, 32_000, 64_000],
  },
  {
    unit: 'MB/s',
    of: ({ megabytesPerSecond }) => megabytesPerSecond,
    least: 20,
    scales: [1, 1.048576],
    common: [125],
    round: [125, 150, 250, 750],
  },
];

const isNear = (value: number, to: number): boolean => Math.abs(value / to - 1) <= 0.01;

function capIn(loads: readonly Load[], { unit, of, least, scales, common, round }: Measure, causes: string): Finding[] {
  const top = maxBy(loads, of);
  if (!top || of(top) < least) return [];
  const flat = loads.filter((load) => of(load) >= (1 - FLATNESS) * of(top));
  const differ = (by: (load: Load) => unknown): boolean => new Set(flat.map(by)).size > 1;
  const values = scales.map((scale) => of(top) / scale);
  const isAmong = (quotas: readonly number[]): boolean => values.some((one) => quotas.some((to) => isNear(one, to)));
  const isRound = isAmong(round) || values.some((value) => isNear(value, Number(value.toPrecision(1))));
  const isPressed = flat.some(({ depth }) => depth !== null && depth > 1);
  const isCap =
    differ(({ directions }) => directions.join()) ||
    (isRound && (differ(({ depth }) => depth) || differ(({ blockSize }) => blockSize))) ||
    isAmong(common);
  if (!isPressed || !isCap) return [];
  const seen =
    flat.length > 1
      ? `${count(flat.length)} tests stop within 2% of ${formatNumber(of(top))} ${unit}`
      : `The speed stops at ${formatNumber(of(top))} ${unit}`;
  // Round trips can bound reads and writes alike, and only another depth tells that from a cap.
  const advice = differ(({ depth }) => depth)
    ? 'see what is provisioned, since more depth will only add latency'
    : 'see what is provisioned, and try a greater depth, which would gain nothing under a cap';
  const message = `${seen}, which looks like a flat cap, as on ${causes}. That is an inference from the figures: ${advice}.`;
  return [{ code: 'FLAT_CAP', message, inferred: true, tests: idsOf(flat) }];
}

export const flatCap: Explainer = (loads, system) => {
  const isThrottled = (system?.container.io.length ?? 0) > 0;
  // Cloud volumes come as virtual or NVMe disks, or over a network.
  if (!isThrottled && ['sata', 'usb'].includes(system?.device?.link?.kind ?? '')) return [];
  const causes = isThrottled ? "a cloud volume or under this cgroup's io.max" : 'a cloud volume';
  const direct = loads.filter(({ test }) => test.parameters.direct !== false);
  return MEASURES.flatMap((measure) => capIn(direct, measure, causes));
};
