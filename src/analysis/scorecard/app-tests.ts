// Ids, titles and metrics of the application tests, shared by iodyno's runs and imported results so that they match.
import type { Metric, ScorecardTest } from '../../model/scorecard.js';
import { count, plural, size } from '../../util/format.js';

/**
 * Name a test by its full-scale settings, so that a scaled run keeps its id, then overwrite `parameters` with the
 * values that ran. Other keys may be added, such as `duration` or `version`; a difference in those is only a footnote.
 */
export type TestName = Pick<ScorecardTest, 'id' | 'title' | 'parameters'>;
export type MetricName = Pick<Metric, 'name' | 'unit' | 'higherIsBetter'>;
export type PgbenchMode = 'read-only' | 'read-write';

/** `files` is per thread. All sizes in this file are in bytes. */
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

/** A run adds `inserts` per copy: 7,500 at full scale. */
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

/** The test of 2017 reviews. A run adds `scaleFactor` and `clients`, derived from the machine's memory and CPUs. */
export const pgbenchOnDiskTest = ({ mode }: { mode: PgbenchMode }): TestName => ({
  id: `pgbench-${mode}-on-disk-normal-load`,
  title: `pgbench, ${mode}, on disk, normal load`,
  parameters: { mode },
});

/** A run adds `iterations`, and `queries` per client per iteration. */
export const mariadbSlapTest = ({ clients }: { clients: number }): TestName => ({
  id: `mariadb-slap-c${clients}`,
  title: `mariadb-slap, ${plural(clients, 'client')}`,
  parameters: { clients },
});

const throughputMetric = (name: string, unit: string): MetricName => ({ name, unit, higherIsBetter: true });

/** A time in nanoseconds, such as `latency.p99` of a transaction or `fsync.mean` of a file operation. */
export const latencyMetric = (name: string): MetricName => ({ name, unit: 'ns', higherIsBetter: false });

/** Reviews publish each application's first metric. MB/s is 10^6 bytes a second, whatever the original tool prints. */
export const APP_METRICS = {
  'fs-mark': { files: throughputMetric('files', 'files/s') },
  dbench: { bandwidth: throughputMetric('bandwidth', 'MB/s') },
  iozone: { bandwidth: throughputMetric('bandwidth', 'MB/s') },
  compilebench: {
    bandwidth: throughputMetric('bandwidth', 'MB/s'),
    flushed: throughputMetric('bandwidth.flushed', 'MB/s'),
  },
  sqlite: {
    time: { name: 'time', unit: 's', higherIsBetter: false },
    commits: throughputMetric('commits', 'commits/s'),
  },
  pgbench: { transactions: throughputMetric('transactions', 'TPS'), latency: latencyMetric('latency.mean') },
  'mariadb-slap': {
    perClient: throughputMetric('queries.perClient', 'queries/s'),
    total: throughputMetric('queries.total', 'queries/s'),
  },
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

/** The parameters that identify an application test. Undefined for any other kind of test. */
export const findDefiningKeys = (id: string): readonly string[] | undefined =>
  DEFINING_KEYS.find(([pattern]) => pattern.test(id))?.[1];
