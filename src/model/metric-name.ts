import type { Direction, Op } from './result.js';

type LatencyStatistic = 'mean' | 'p50' | 'p90' | 'p95' | 'p99' | 'p999' | 'p9999' | 'max';

/** The metrics of block I/O. An application's test has its own. */
export type MetricName =
  | `${Op}.iops`
  | `${Direction}.bandwidth`
  | `${Op | 'commit' | `${Direction}.response`}.${LatencyStatistic}`
  | 'cpu.perIo';
