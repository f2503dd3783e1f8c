// One vocabulary of metrics, for limits, scorecards and tables.
import { DIRECTIONS, type Latency, OPS, type WorkloadResult } from '../contract/result.js';

type Figures = Pick<WorkloadResult, 'read' | 'write' | 'trim' | 'sync' | 'cpu'>;

export interface MetricDefinition {
  name: string;
  unit: 'IOPS' | 'MB/s' | 'ns';
  higherIsBetter: boolean;
  /** Null where the run has no such figure. */
  of: (figures: Figures) => number | null;
}

const LATENCY_FIELDS = {
  mean: 'meanNs',
  p50: 'p50Ns',
  p90: 'p90Ns',
  p95: 'p95Ns',
  p99: 'p99Ns',
  p999: 'p999Ns',
  p9999: 'p9999Ns',
  max: 'maxNs',
} as const;

function latencyMetrics(
  prefix: string,
  latencyOf: (figures: Figures) => Latency | null | undefined,
): MetricDefinition[] {
  return Object.entries(LATENCY_FIELDS).map(([name, field]) => ({
    name: `${prefix}.${name}`,
    unit: 'ns',
    higherIsBetter: false,
    of: (figures) => latencyOf(figures)?.[field] ?? null,
  }));
}

const higher = (name: string, unit: MetricDefinition['unit'], of: MetricDefinition['of']): MetricDefinition => ({
  name,
  unit,
  higherIsBetter: true,
  of,
});

export const METRICS: readonly MetricDefinition[] = [
  ...OPS.map((op) => higher(`${op}.iops`, 'IOPS', (figures) => figures[op]?.iops ?? null)),
  ...DIRECTIONS.map((op) => higher(`${op}.bandwidth`, 'MB/s', (figures) => figures[op]?.megabytesPerSecond ?? null)),
  ...OPS.flatMap((op) => latencyMetrics(op, (figures) => figures[op]?.latency)),
  ...DIRECTIONS.flatMap((op) => latencyMetrics(`${op}.response`, (figures) => figures[op]?.responseTime)),
  { name: 'cpu.perIo', unit: 'ns', higherIsBetter: false, of: ({ cpu }) => cpu.nsPerIo },
];
