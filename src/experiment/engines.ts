import { IodynoError } from '../model/errors.js';
import { count, plural } from '../util/format.js';
import { isSynchronous } from '../workload/compile-jobs.js';
import { LIMITS } from '../model/limits.js';
import { integer, listOf, oneOf, optional, type Reader, record } from '../input/readers.js';
import { ENGINES } from '../plan/engines.js';
import { readWorkload } from '../workload/workload.js';
import { findEngineWinners } from '../analysis/findings/winners.js';
import { interleaved, MAX_RUNS, requireFewRuns, SERIES_KEYS } from './series/options.js';
import type { Point, Series } from './series/series.js';

const RUN_NS = 1e9;

function setOf<T>(read: Reader<T>): Reader<T[]> {
  return (value, key) => [...new Set(listOf(read, MAX_RUNS)(value, key))];
}

const readOptions = record({
  ...SERIES_KEYS,
  engines: optional(setOf(oneOf(ENGINES)), ['sync', 'libaio', 'io_uring', 'node-fs'] as const),
  queueDepths: optional(setOf(integer(1, LIMITS.queueDepth)), [1, 8, 32]),
  repeat: optional(integer(1, MAX_RUNS), 5),
});

export function enginesSeries(given: unknown): Series {
  const options = readOptions(given, '');
  const { workload, engines, queueDepths, repeat } = options;
  for (const key of ['engine', 'queueDepth'].filter((one) => workload[one] !== undefined))
    throw new IodynoError(
      'INVALID_OPTION',
      `The workload sets ${key}, which the comparison varies`,
      `Give ${key}s instead`,
    );
  requireFewRuns(engines.length * queueDepths.length, repeat);
  const base = readWorkload(workload, '');
  const duration = base.duration ?? (base.bytes === null && base.ios === null ? RUN_NS : null);
  const points = queueDepths.flatMap((depth) =>
    engines.map((engine): Point => {
      // A blocking call holds one I/O, so the same load takes a thread for each.
      const shape = isSynchronous({ engine }) ? { jobs: base.jobs * depth } : { queueDepth: depth };
      const threads = shape.jobs ? ` (${plural(shape.jobs, 'thread')})` : '';
      const request = { ...base, ...shape, engine, duration };
      return { title: `${engine}, depth ${count(depth)}${threads}`, request, variant: { engine } };
    }),
  );
  return { ...interleaved(options, points), forgives: 'engines', conclude: findEngineWinners };
}
