// The options that replace a suite's own settings, and the words in which a scorecard discloses them.
import { size, time } from '../util/format.js';
import type { Amount } from '../input/units.js';
import { findEngine } from '../plan/engines.js';
import { readWorkload, type WorkloadRequest } from '../workload/workload.js';
import type { ParsedTest } from './definition.js';
import type { ParsedSuiteOptions } from './options.js';

export const WORKLOAD_OVERRIDES = ['engine', 'direct', 'size', 'duration'] as const;

type Overrides = Partial<Pick<ParsedSuiteOptions, (typeof WORKLOAD_OVERRIDES)[number]>>;

export function applyOverrides(request: WorkloadRequest, overrides: Overrides): WorkloadRequest {
  const { engine } = overrides;
  // The suite's tuning is for its own engine, and another engine may refuse it. Only the keys with defaults are reset.
  const dropsTuning = engine && engine !== request.engine && !findEngine(engine)?.hasRingTuning;
  return {
    ...request,
    engine: engine ?? request.engine,
    direct: overrides.direct ?? request.direct,
    size: overrides.size ?? request.size,
    duration: (!request.background && overrides.duration) || request.duration,
    tuning: dropsTuning ? { ...request.tuning, ...readWorkload({ pattern: 'read' }, '').tuning } : request.tuning,
  };
}

function formatSize(amount: Amount | null): string {
  if (amount === null) return '1 GiB, or all of a file or device';
  return typeof amount === 'number' ? size(amount) : `${amount.percent}%`;
}

const formatRuns = (runs: number | string): string => (typeof runs === 'number' ? String(runs) : `the ${runs} rule`);

/** Empty if `value` is null. The default is named only if all tests have the same one. */
function describeChange<T>(
  name: string,
  value: T | null,
  defaults: readonly T[],
  format: (value: T) => string,
): string {
  if (value === null) return '';
  const distinct = [...new Set(defaults.map(format))];
  return `${name} changed to ${format(value)}${distinct.length === 1 ? ` (the suite's default is ${distinct[0]})` : ''}.`;
}

/** One sentence for each setting that the user replaced. Empty if there is none. */
export function describeOverrides(tests: readonly ParsedTest[], options: ParsedSuiteOptions): string {
  const requests = tests.flatMap((test) => (test.kind === 'block' ? test.workloads.map(({ request }) => request) : []));
  const defaults = <Key extends keyof WorkloadRequest>(key: Key): WorkloadRequest[Key][] =>
    requests.map((request) => request[key]);
  const durations = defaults('duration');
  const runs = tests.map(({ repeat }) => repeat.runs);
  const sentences = [
    describeChange('Engine', options.engine, defaults('engine'), String),
    describeChange('Direct I/O', options.direct, defaults('direct'), (direct) => (direct ? 'on' : 'off')),
    describeChange('Size', options.size, defaults('size'), formatSize),
    describeChange(
      'Duration',
      options.duration,
      durations.every((ns) => typeof ns === 'number') ? durations : [],
      time,
    ),
    describeChange('Runs per test', options.runs, runs, formatRuns),
  ];
  return sentences.filter(Boolean).join(' ');
}
