// A test's parameters and its id, from the settings that it ran with.
import type { Settings } from '../../model/result.js';
import type { ScorecardTest } from '../../model/scorecard.js';
import { isRecord } from '../../input/readers.js';

export type Parameters = ScorecardTest['parameters'];

const blockSizeOf = (settings: Pick<Settings, 'blockSize'>): number | string =>
  typeof settings.blockSize === 'number'
    ? settings.blockSize
    : settings.blockSize.map(({ size, weight }) => `${size}/${weight}`).join(':');

/** Keys inside others get dots, lists become text, and what is null is left out. */
export function flattenParameters(values: Readonly<Record<string, unknown>>, prefix: string = ''): Parameters {
  const flat: Parameters = {};
  for (const [key, value] of Object.entries(values)) {
    if (isRecord(value)) Object.assign(flat, flattenParameters(value, `${prefix}${key}.`));
    else if (Array.isArray(value)) flat[prefix + key] = value.join(',');
    else if (value !== null && value !== undefined) flat[prefix + key] = value as Parameters[string];
  }
  return flat;
}

const unless = <T>(usual: unknown, value: T): T | null => (value === usual ? null : value);
const inSeconds = (ns: number | null): string | null => (ns ? `${ns / 1e9}s` : null);

/** The first seven are always stated, and the others where they are not the default. The seed is not a parameter. */
export function listParameters(settings: Settings): Parameters {
  const { pattern, queueDepth, jobs, engine, direct, size, bytes, ios, readPercent, rate, sync, cpus } = settings;
  const { submitBatch, sqPoll, ioPoll, forceAsync } = settings.tuning;
  return flattenParameters({
    pattern,
    blockSize: blockSizeOf(settings),
    queueDepth,
    jobs,
    engine,
    direct,
    size,
    offset: unless(0, settings.offset),
    duration: inSeconds(settings.durationNs),
    bytes,
    ios,
    background: unless(false, settings.background),
    warmup: inSeconds(settings.warmupNs),
    layout: unless('written', settings.layout),
    sharing: unless('split', settings.sharing),
    readPercent,
    rate,
    thinkTime: settings.thinkTime && {
      duration: inSeconds(settings.thinkTime.durationNs),
      every: settings.thinkTime.every,
    },
    sync,
    distribution: unless('permutation', settings.distribution),
    data: unless('random', settings.data),
    verify: unless(false, settings.verify),
    cpus,
    tuning: {
      submitBatch: unless('auto', submitBatch),
      sqPoll: unless(false, sqPoll),
      ioPoll: unless(false, ioPoll),
      forceAsync: unless(0, forceAsync),
    },
  });
}

/** The keys that every id holds. */
export const ID_KEYS: readonly string[] = ['pattern', 'blockSize', 'queueDepth', 'jobs'];

export type Shape = Pick<Settings, 'pattern' | 'blockSize' | 'queueDepth' | 'jobs'>;

export const formatVariant = (variant: Parameters): string =>
  Object.keys(variant)
    .toSorted()
    .map((key) => `-${key}=${variant[key]}`)
    .join('');

/** Such as `randread-4096-q32-j1`. `variant` tells apart tests of one scorecard that share those: `-engine=libaio`. */
export function formatTestId(settings: Shape, variant: Parameters = {}): string {
  return `${settings.pattern}-${blockSizeOf(settings)}-q${settings.queueDepth}-j${settings.jobs}${formatVariant(variant)}`;
}
