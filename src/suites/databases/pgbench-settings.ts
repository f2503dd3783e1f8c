// pgbench's settings in the two reviews, and the resources that they need.
import type { PgbenchMode } from '../../analysis/scorecard/app-tests.js';
import type { ResourceNeeds } from '../../target/resources.js';
import { integer, oneOf, optional, type Reader, record, text } from '../../input/readers.js';
import { duration } from '../../input/units.js';
import type { AppRequest } from '../app.js';
import { MiB, scaled } from '../driver-kit.js';
import { readDatabaseUser } from './account.js';
import { usableMemory, readOption } from './shared.js';

interface Load {
  scaleFactor: number;
  clients: number;
  seconds: number;
}

export interface PgbenchSettings {
  mode: PgbenchMode;
  preset: '2017' | '2024';
  /** At full scale. */
  full: Load;
  /** Values that the user set, which are not scaled. */
  fixed: { [K in keyof Load]: Load[K] | null };
  /** Whether the scaling factor and the clients are computed from the machine's memory and CPUs, as in 2017. */
  followsMachine: boolean;
  scale: number;
  cpus: number;
  memoryBytes: number;
  bin: string | null;
  user: string | null;
}

export interface RunShape extends Load {
  threads: number;
  idleSeconds: number;
  /** The fraction of transactions that are logged. */
  samplingRate: number;
  sharedBuffersMiB: number;
  /** The server settings of the published test. */
  serverSettings: Record<string, string | number>;
}

// A unit of the scaling factor is 100,000 accounts with their index.
export const BYTES_PER_SCALE_UNIT: number = 16 * MiB;
// The log is written to the target while it is measured, so a long run on a large machine logs only a sample.
const MAX_LOG_LINES = 10_000_000;
const LOG_LINE_BYTES = 40;
const MAX_TPS_PER_CPU = { 'read-only': 40_000, 'read-write': 4000 };

const readScaleFactor = integer(1, 1_000_000);
const readClients = integer(1, 10_000);
// pgbench takes whole seconds.
const readSeconds: Reader<number> = (value, key) =>
  Math.round(duration(1e9, 'of 1s or more')(/^[\d.]+$/.test(String(value)) ? `${String(value)}s` : value, key) / 1e9);
const readPreset: Reader<PgbenchSettings['preset']> = (value, key) =>
  oneOf(['2017', '2024'])(typeof value === 'number' ? String(value) : value, key);

const readParameters = record({
  mode: optional(oneOf(['read-write', 'read-only']), 'read-write' as const),
  preset: optional(readPreset, '2024' as const),
  scaleFactor: optional(readScaleFactor, null),
  clients: optional(readClients, null),
  duration: optional(readSeconds, null),
});

export async function readSettings(request: AppRequest): Promise<PgbenchSettings> {
  const { mode, preset, ...given } = readParameters(request.parameters, request.key);
  const memoryBytes = usableMemory(request.system);
  const cpus = request.system.cpu.count;
  const published =
    preset === '2017'
      ? { scaleFactor: Math.floor((0.3 * memoryBytes) / MiB), clients: 4 * cpus, seconds: 60 }
      : { scaleFactor: 1000, clients: 500, seconds: 120 };
  const fixed = {
    scaleFactor: readOption(request, 'pgbenchScale', readScaleFactor),
    clients: readOption(request, 'pgbenchClients', readClients),
    seconds: readOption(request, 'pgbenchDuration', readSeconds),
  };
  const scaleFactor = fixed.scaleFactor ?? given.scaleFactor;
  const clients = fixed.clients ?? given.clients;
  return {
    mode,
    preset,
    full: {
      scaleFactor: scaleFactor ?? published.scaleFactor,
      clients: clients ?? published.clients,
      seconds: fixed.seconds ?? given.duration ?? published.seconds,
    },
    fixed,
    followsMachine: preset === '2017' && scaleFactor === null && clients === null,
    scale: request.scale,
    cpus,
    memoryBytes,
    bin: readOption(request, 'postgresBin', text),
    user: await readDatabaseUser(request),
  };
}

const maxTransactions = ({ mode }: PgbenchSettings, threads: number, seconds: number): number =>
  MAX_TPS_PER_CPU[mode] * threads * seconds;

export function computeRunShape(settings: PgbenchSettings, scale: number = settings.scale): RunShape {
  const { preset, full, fixed, cpus, memoryBytes } = settings;
  const shrink = Math.min(scale, 1);
  const clients = fixed.clients ?? scaled(full.clients, shrink, 2);
  const seconds = fixed.seconds ?? scaled(full.seconds, scale);
  const threads = Math.min(cpus, clients);
  const sharedBuffersMiB =
    preset === '2017' ? 128 : scaled(Math.floor(Math.min(memoryBytes / MiB / 4, 8192)), shrink, 16);
  // Some connections are reserved. In 2017 the limit was left at its default of 100.
  const connections = Math.max(clients + 10, preset === '2017' ? 100 : scaled(6000, shrink, 100));
  return {
    scaleFactor: fixed.scaleFactor ?? scaled(full.scaleFactor, scale),
    clients,
    seconds,
    threads,
    idleSeconds: 10 * shrink,
    samplingRate: Math.min(1, Number((MAX_LOG_LINES / maxTransactions(settings, threads, seconds)).toPrecision(1))),
    sharedBuffersMiB,
    serverSettings: {
      max_connections: connections,
      ...(preset === '2017' ? { autovacuum: 'off' } : { shared_buffers: `${sharedBuffersMiB}MB` }),
    },
  };
}

export function estimateNeeds(settings: PgbenchSettings, scale: number): ResourceNeeds {
  const { scaleFactor, clients, threads, seconds, samplingRate, sharedBuffersMiB, serverSettings } = computeRunShape(
    settings,
    scale,
  );
  const data = scaleFactor * BYTES_PER_SCALE_UNIT;
  const transactions = maxTransactions(settings, threads, seconds);
  const updates = settings.mode === 'read-write' ? transactions : 0;
  // The write-ahead log is held near max_wal_size, 1 GiB, and overshoots under load.
  const wal = Math.min(2048 * MiB, data + updates * 4096);
  // Each backend maps the shared buffers with page tables of its own: 8 bytes for each 4 KiB.
  const backend = 3 * MiB + Math.min(sharedBuffersMiB * MiB, data) / 512;
  return {
    // The index is sorted in files that take a seventh of the data.
    diskBytes: 64 * MiB + data * 1.15 + wal + updates * 200 + transactions * samplingRate * LOG_LINE_BYTES,
    inodes: 2000,
    memoryBytes: (64 + sharedBuffersMiB + 0.05 * Number(serverSettings.max_connections)) * MiB + clients * backend,
    openFiles: clients + threads + 64,
  };
}
