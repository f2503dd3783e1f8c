// Builds the experiment of an engine comparison.
import { createError } from '../model/errors.js';
import { action, anyOf, option, optionName } from '../model/remedy.js';
import { count, plural } from '../util/format.js';
import { LIMITS } from '../model/limits.js';
import { integer, listOf, oneOf, optional, type Reader, record } from '../input/readers.js';
import { ENGINES, engineTraits } from '../plan/engines.js';
import { readWorkload } from '../workload/workload.js';
import { findEngineWinners } from '../analysis/findings/winners.js';
import { type Experiment, MAX_RUNS, requireRunsWithinLimit } from './experiment.js';
import { buildInterleaved, INTERLEAVED_KEYS, type InterleavedTest } from './interleaved.js';

const DEFAULT_RUN_NS = 1e9;

function uniqueList<T>(read: Reader<T>): Reader<T[]> {
  return (value, key) => [...new Set(listOf(read, MAX_RUNS)(value, key))];
}

export const readEngineComparisonOptions = record({
  ...INTERLEAVED_KEYS,
  engines: optional(uniqueList(oneOf(ENGINES)), ['sync', 'libaio', 'io_uring', 'node-fs'] as const),
  queueDepths: optional(uniqueList(integer(1, LIMITS.queueDepth)), [1, 8, 32]),
  repeat: optional(integer(1, MAX_RUNS), 5),
});

export function buildEngineComparison(options: ReturnType<typeof readEngineComparisonOptions>): Experiment {
  const { workload, engines, queueDepths, repeat } = options;
  for (const key of ['engine', 'queueDepth'].filter((one) => workload[one] !== undefined))
    throw createError(
      'INVALID_OPTION',
      `The workload sets ${optionName(key)}, which the comparison varies`,
      anyOf(action`give ${key === 'engine' ? option('engines') : option('queueDepths')} instead`),
    );
  requireRunsWithinLimit(engines.length * queueDepths.length * repeat);
  const base = readWorkload(workload, '');
  const duration = base.duration ?? (base.bytes === null && base.ios === null && !base.trace ? DEFAULT_RUN_NS : null);
  const tests = queueDepths.flatMap((depth) =>
    engines.map((engine): InterleavedTest => {
      // A synchronous engine has one I/O in flight per thread, so it gets its depth from threads.
      const shape = engineTraits(engine).queues ? { queueDepth: depth } : { jobs: base.jobs * depth };
      const threads = shape.jobs ? ` (${plural(shape.jobs, 'thread')})` : '';
      const request = { ...base, ...shape, engine, duration };
      return { title: `${engine}, depth ${count(depth)}${threads}`, requests: [request], parameters: { engine } };
    }),
  );
  return buildInterleaved(options, tests, { skipOn: 'unusable-engine', conclude: findEngineWinners });
}
