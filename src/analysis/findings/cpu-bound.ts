import { maxBy } from '../../util/lists.js';
import type { Scorecard } from '../../model/scorecard.js';
import { formatNumber, plural, time } from '../../util/format.js';
import { type Explainer, idsOf, type Load, numberOf, metricValue } from './test-summary.js';

const coresBusy = ({ test, iops }: Load): number => ((metricValue(test, 'cpu.perIo') ?? 0) * iops) / 1e9;

const coresOf = ({ test }: Load, system: Scorecard['system']): number =>
  Math.min(numberOf(test, 'jobs') ?? 1, system?.container.cpus ?? Infinity, system?.cpu.count ?? Infinity);

export function isCpuBound(load: Load, system: Scorecard['system']): boolean {
  // Polling burns a core by design.
  const polls = load.test.parameters['tuning.sqPoll'] ?? load.test.parameters['tuning.ioPoll'];
  return !polls && coresBusy(load) >= 0.9 * coresOf(load, system);
}

export const cpuBound: Explainer = (loads, system) => {
  const bound = loads.filter((load) => load.test.parameters.engine !== 'null' && isCpuBound(load, system));
  const fastest = maxBy(bound, ({ iops }) => iops);
  if (!fastest) return [];
  const others = bound.filter((load) => load !== fastest);
  const cost = `${time(metricValue(fastest.test, 'cpu.perIo')!)} of CPU an I/O at ${formatNumber(fastest.iops)} IOPS`;
  const hasSpareCores = coresOf(fastest, system) < (system?.container.cpus ?? system?.cpu.count ?? Infinity);
  const message = [
    `CPU-bound (${fastest.test.title}${others.length > 0 ? `, and ${plural(others.length, 'other test')}` : ''}):`,
    `${cost} keeps ${coresBusy(fastest).toFixed(1)} cores busy, so a faster disk would change little.`,
    `Try ${hasSpareCores ? 'more jobs' : 'more CPUs'} or larger blocks.`,
  ].join(' ');
  return [{ code: 'CPU_BOUND', message, inferred: false, tests: idsOf([fastest, ...others]) }];
};
