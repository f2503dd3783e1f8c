import type { Result, Settings } from '../contract/result.js';
import type { Metric, ScorecardTest } from '../contract/scorecard.js';
import { blockSizesOf } from '../plan/region.js';
import { METRICS } from './metrics.js';

const blockSizeText = (settings: Settings): string =>
  typeof settings.blockSize === 'number'
    ? String(settings.blockSize)
    : blockSizesOf(settings)
        .map(({ size, weight }) => `${size}/${weight}`)
        .join(':');

export function parametersOf(settings: Settings): ScorecardTest['parameters'] {
  const { pattern, blockSize, queueDepth, jobs, engine, direct, size } = settings;
  return {
    pattern,
    blockSize: typeof blockSize === 'number' ? blockSize : blockSizeText(settings),
    queueDepth,
    jobs,
    engine,
    direct,
    size,
  };
}

export function testIdOf(settings: Settings): string {
  return `${settings.pattern}-${blockSizeText(settings)}-q${settings.queueDepth}-j${settings.jobs}`;
}

/** Every metric that the result has, as one sample. */
export function metricsOf(result: Result): Metric[] {
  return METRICS.flatMap(({ name, unit, higherIsBetter, of }) => {
    const value = of(result);
    return value === null
      ? []
      : { name, unit, higherIsBetter, value, aggregate: 'mean' as const, samples: [value], standardError: null };
  });
}
