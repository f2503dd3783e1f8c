// A private PostgreSQL in a workplace.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { readText } from '../../os/linux/kernel-files.js';
import type { AppContext } from '../app.js';
import type { Account } from './account.js';
import type { Product, Programs } from './programs.js';
import { pairsOf } from './shared.js';
import { HERE, Workplace } from './workplace.js';

type Name = 'postgres' | 'initdb' | 'pgbench' | 'psql';
export type PostgresPrograms = Programs<Name>;

export const POSTGRES: Product<Name> = {
  title: 'PostgreSQL',
  programs: ['postgres', 'initdb', 'pgbench', 'psql'],
  folders: [
    '/usr/lib/postgresql/*/bin',
    '/usr/pgsql-*/bin',
    '/usr/lib/postgresql*/bin',
    '/usr/libexec/postgresql*',
    '/usr/local/pgsql/bin',
  ],
  packages: 'Debian and Ubuntu: postgresql; Fedora: postgresql-server and postgresql-contrib',
  flag: '--postgres-bin',
};

const DATA = `${HERE}/data`;
const ROLE = 'iodyno';
export const CONNECTION: readonly string[] = [`--host=${HERE}`, `--username=${ROLE}`, 'postgres'];

const PRIVATE_SETTINGS = {
  listen_addresses: '',
  unix_socket_directories: HERE,
  // Some distributions' sample settings send the log to files.
  logging_collector: 'off',
  log_destination: 'stderr',
  // Otherwise a crash would be a pause in the figures, and no error.
  restart_after_crash: 'off',
  // Files in the data folder, where /dev/shm would keep them after a crash. The shared buffers are not among them.
  dynamic_shared_memory_type: 'mmap',
};

const ASKED = [
  'fsync',
  'synchronous_commit',
  'wal_sync_method',
  'full_page_writes',
  'wal_level',
  'data_checksums',
  'max_wal_size',
  'shared_buffers',
  'max_connections',
  'autovacuum',
];

/** A server that is killed leaves a System V segment, which its lock file names. */
async function removeSegment(place: Workplace): Promise<void> {
  const lines = (await readFile(join(place.path, 'data/postmaster.pid'), 'utf8').catch(() => '')).split('\n');
  const [key, id] = lines[6]?.trim().split(/\s+/) ?? [];
  const segments =
    readText('/proc/sysvipc/shm')
      ?.split('\n')
      .map((line) => line.trim().split(/\s+/)) ?? [];
  // The key is printed with a sign in one place and without in the other.
  if (!id || !segments.some((row) => row[1] === id && Number(row[0]) >>> 0 === Number(key) >>> 0)) return;
  const ipcrm = await place.prepare({ title: 'ipcrm', program: 'ipcrm', args: ['-m', id] });
  ipcrm.go();
  await ipcrm.ended;
}

export async function createCluster(
  { initdb }: PostgresPrograms,
  account: Account | null,
  context: AppContext,
): Promise<Workplace> {
  const place = await Workplace.open(context, account, removeSegment);
  await place.run({
    title: 'initdb',
    program: initdb,
    // Anyone is trusted, since only we can reach the socket.
    args: [`--pgdata=${DATA}`, '--encoding=SQL_ASCII', '--locale=C', '--auth=trust', `--username=${ROLE}`, '--nosync'],
    // It then lets its current step end, which frees that step's shared memory.
    stopSignal: 'SIGTERM',
  });
  return place;
}

/** Gives the version and the settings, as the running server tells them. */
export async function startPostgres(
  place: Workplace,
  { postgres, psql }: PostgresPrograms,
  settings: Record<string, string | number>,
): Promise<Record<string, string>> {
  const flags = Object.entries({ ...settings, ...PRIVATE_SETTINGS }).flatMap(([name, value]) => [
    '-c',
    `${name}=${value}`,
  ]);
  await place.startServer(
    { title: 'PostgreSQL', program: postgres, args: ['-D', DATA, ...flags], stopSignal: 'SIGQUIT' },
    /ready to accept connections/,
  );
  const query = `SELECT 'version', current_setting('server_version') UNION ALL
    SELECT name, current_setting(name) FROM unnest('{${ASKED.join()}}'::text[]) AS name`;
  const args = [
    '--no-psqlrc',
    '--no-align',
    '--tuples-only',
    '--field-separator=\t',
    `--command=${query}`,
    ...CONNECTION,
  ];
  return pairsOf(await place.run({ title: 'psql', program: psql, args }));
}
