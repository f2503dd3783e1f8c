// A private PostgreSQL in a sandbox.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { option } from '../../model/remedy.js';
import { hasSharedMemorySegment } from '../../os/linux/system.js';
import type { AppContext } from '../app.js';
import type { Account } from './account.js';
import type { Product, Programs } from './programs.js';
import { parsePairs } from './shared.js';
import { SANDBOX_PATH, DatabaseSandbox } from './sandbox.js';

type Name = 'postgres' | 'initdb' | 'pgbench' | 'psql';
export type PostgresPrograms = Programs<Name>;

export const POSTGRES: Product<Name> = {
  title: 'PostgreSQL',
  programs: ['postgres', 'initdb', 'pgbench', 'psql'],
  directories: [
    '/usr/lib/postgresql/*/bin',
    '/usr/pgsql-*/bin',
    '/usr/lib/postgresql*/bin',
    '/usr/libexec/postgresql*',
    '/usr/local/pgsql/bin',
  ],
  packages: 'Debian and Ubuntu: postgresql; Fedora: postgresql-server and postgresql-contrib',
  directoryOption: option('postgresBin'),
};

const DATA = `${SANDBOX_PATH}/data`;
const ROLE = 'iodyno';
export const CONNECTION: readonly string[] = [`--host=${SANDBOX_PATH}`, `--username=${ROLE}`, 'postgres'];

const PRIVATE_SETTINGS = {
  listen_addresses: '',
  unix_socket_directories: SANDBOX_PATH,
  // Some distributions' sample settings send the log to files.
  logging_collector: 'off',
  log_destination: 'stderr',
  // Otherwise a crash would be a pause in the figures, and no error.
  restart_after_crash: 'off',
  // Files in the data directory, since /dev/shm would keep them after a crash. Shared buffers are unaffected.
  dynamic_shared_memory_type: 'mmap',
};

const REPORTED_SETTINGS = [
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
async function removeSegment(sandbox: DatabaseSandbox): Promise<void> {
  const lines = (await readFile(join(sandbox.path, 'data/postmaster.pid'), 'utf8').catch(() => '')).split('\n');
  const [key, id] = lines[6]?.trim().split(/\s+/) ?? [];
  if (!id || !hasSharedMemorySegment(Number(key), Number(id))) return;
  const ipcrm = await sandbox.prepare({ title: 'ipcrm', program: 'ipcrm', args: ['-m', id] });
  ipcrm.go();
  await ipcrm.ended;
}

export async function createCluster(
  { initdb }: PostgresPrograms,
  account: Account | null,
  context: AppContext,
): Promise<DatabaseSandbox> {
  const sandbox = await DatabaseSandbox.open(context, account, removeSegment);
  await sandbox.run({
    title: 'initdb',
    program: initdb,
    // Trust is safe, since only this user can reach the socket.
    args: [`--pgdata=${DATA}`, '--encoding=SQL_ASCII', '--locale=C', '--auth=trust', `--username=${ROLE}`, '--nosync'],
    // On SIGTERM initdb finishes its current step, which frees that step's shared memory.
    killSignal: 'SIGTERM',
  });
  return sandbox;
}

/** Returns the version and the settings, as the running server reports them. */
export async function startPostgres(
  sandbox: DatabaseSandbox,
  { postgres, psql }: PostgresPrograms,
  settings: Record<string, string | number>,
): Promise<Record<string, string>> {
  const flags = Object.entries({ ...settings, ...PRIVATE_SETTINGS }).flatMap(([name, value]) => [
    '-c',
    `${name}=${value}`,
  ]);
  await sandbox.startServer(
    { title: 'PostgreSQL', program: postgres, args: ['-D', DATA, ...flags], killSignal: 'SIGQUIT' },
    /ready to accept connections/,
  );
  const query = `SELECT 'version', current_setting('server_version') UNION ALL
    SELECT name, current_setting(name) FROM unnest('{${REPORTED_SETTINGS.join()}}'::text[]) AS name`;
  const args = [
    '--no-psqlrc',
    '--no-align',
    '--tuples-only',
    '--field-separator=\t',
    `--command=${query}`,
    ...CONNECTION,
  ];
  return parsePairs(await sandbox.run({ title: 'psql', program: psql, args }));
}
