// What the application tests are called, so that our runs and published ones line up.
import type { Metric, ScorecardTest } from '../../model/scorecard.js';
import { count, plural, size } from '../../util/format.js';

/**
 * Name a test by its settings at full scale, so that a scaled run keeps its id, and lay the values that really ran over
 * `parameters`. Other keys may be added, such as `duration` or `version`: a difference in those is only a footnote.
 */
export type TestName = Pick<ScorecardTest, 'id' | 'title' | 'parameters'>;
export type MetricName = Pick<Metric, 'name' | 'unit' | 'higherIsBetter'>;
export type PgbenchMode = 'read-only' | 'read-write';

/** `files` is for each thread. Sizes are in bytes, here and below. */
export const fsMarkTest = (settings: { files: number; fileSize: number; threads: number }): TestName => {
  const { files, fileSize, threads } = settings;
  return {
    id: `fs-mark-${files}x${fileSize}-t${threads}`,
    title: `FS-Mark, ${plural(files, 'file')} of ${size(fileSize)}${threads > 1 ? `, ${threads} threads` : ''}`,
    parameters: { files, fileSize, threads },
  };
};

export const dbenchTest = ({ clients }: { clients: number }): TestName => ({
  id: `dbench-c${clients}`,
  title: `Dbench, ${plural(clients, 'client')}`,
  parameters: { clients },
});

export const iozoneTest = ({ recordSize, fileSize }: { recordSize: number; fileSize: number }): TestName => ({
  id: `iozone-write-${recordSize}-${fileSize}`,
  title: `IOzone, write ${size(fileSize)} in records of ${size(recordSize)}`,
  parameters: { recordSize, fileSize },
});

/** A run adds `trees`. */
export const compilebenchTest = (): TestName => ({
  id: 'compilebench-initial-create',
  title: 'Compile Bench, initial create',
  parameters: {},
});

/** A run adds `inserts`, for each copy: 7,500 at full scale. */
export const sqliteTest = ({ copies }: { copies: number }): TestName => ({
  id: `sqlite-x${copies}`,
  title: `SQLite, timed inserts, ${count(copies)} ${copies === 1 ? 'copy' : 'copies'}`,
  parameters: { copies },
});

export const pgbenchTest = (settings: { mode: PgbenchMode; scaleFactor: number; clients: number }): TestName => {
  const { mode, scaleFactor, clients } = settings;
  return {
    id: `pgbench-${mode}-s${scaleFactor}-c${clients}`,
    title: `pgbench, ${mode}, scaling factor ${count(scaleFactor)}, ${plural(clients, 'client')}`,
    parameters: { mode, scaleFactor, clients },
  };
};

/** As reviews ran it in 2017. A run adds `scaleFactor` and `clients`, which follow from the machine's memory and CPUs. */
export const pgbenchOnDiskTest = ({ mode }: { mode: PgbenchMode }): TestName => ({
  id: `pgbench-${mode}-on-disk-normal-load`,
  title: `pgbench, ${mode}, on disk, normal load`,
  parameters: { mode },
});

/** A run adds `iterations`, and `queries` for each client in each. */
export const mariadbSlapTest = ({ clients }: { clients: number }): TestName => ({
  id: `mariadb-slap-c${clients}`,
  title: `mariadb-slap, ${plural(clients, 'client')}`,
  parameters: { clients },
});

const speed = (name: string, unit: string): MetricName => ({ name, unit, higherIsBetter: true });

/** A time in nanoseconds, such as `latency.p99` of a transaction or `fsync.mean` of a file operation. */
export const latencyMetric = (name: string): MetricName => ({ name, unit: 'ns', higherIsBetter: false });

/** The first of each is the figure that reviews publish. MB/s is 10^6 bytes a second, whatever the original prints. */
export const APP_METRICS = {
  'fs-mark': { files: speed('files', 'files/s') },
  dbench: { bandwidth: speed('bandwidth', 'MB/s') },
  iozone: { bandwidth: speed('bandwidth', 'MB/s') },
  compilebench: { bandwidth: speed('bandwidth', 'MB/s'), flushed: speed('bandwidth.flushed', 'MB/s') },
  sqlite: { time: { name: 'time', unit: 's', higherIsBetter: false }, commits: speed('commits', 'commits/s') },
  pgbench: { transactions: speed('transactions', 'TPS'), latency: latencyMetric('latency.mean') },
  'mariadb-slap': { perClient: speed('queries.perClient', 'queries/s'), total: speed('queries.total', 'queries/s') },
} as const satisfies Record<string, Record<string, MetricName>>;

const DEFINING_KEYS: readonly (readonly [id: RegExp, keys: readonly string[]])[] = [
  [/^fs-mark-/, ['files', 'fileSize', 'threads']],
  [/^(dbench|mariadb-slap)-c/, ['clients']],
  [/^iozone-/, ['recordSize', 'fileSize', 'sync']],
  [/^compilebench-/, []],
  [/^sqlite-x/, ['copies', 'inserts']],
  [/^pgbench-.*-on-disk-/, ['mode']],
  [/^pgbench-/, ['mode', 'scaleFactor', 'clients']],
];

/** The parameters that make an application test what it is. Undefined for any other kind of test. */
export const definingKeysOf = (id: string): readonly string[] | undefined =>
  DEFINING_KEYS.find(([pattern]) => pattern.test(id))?.[1];
