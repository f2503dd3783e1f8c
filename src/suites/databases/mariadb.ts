// A private MariaDB in a sandbox.
import { option } from '../../model/remedy.js';
import type { Command } from './child.js';
import type { Product, Programs } from './programs.js';
import { parsePairs } from './shared.js';
import { SANDBOX_PATH, type DatabaseSandbox } from './sandbox.js';

type Name = 'mariadbd' | 'mariadb-slap' | 'mariadb';
export type MariadbPrograms = Programs<Name>;

export const MARIADB: Product<Name> = {
  title: 'MariaDB',
  programs: ['mariadbd', 'mariadb-slap', 'mariadb'],
  directories: ['/usr/libexec', '/usr/local/mysql/bin', '/usr/local/mariadb/bin'],
  packages: 'Debian and Ubuntu: mariadb-server and mariadb-client; Fedora: mariadb-server',
  directoryOption: option('mariadbBin'),
};

const SOCKET = `--socket=${SANDBOX_PATH}/mariadb.sock`;

const REPORTED_VARIABLES = [
  'version',
  'innodb_flush_log_at_trx_commit',
  'innodb_flush_method',
  // From 11.0 on, these four replace the flush method.
  'innodb_log_file_buffering',
  'innodb_log_file_write_through',
  'innodb_data_file_buffering',
  'innodb_data_file_write_through',
  'innodb_doublewrite',
  'log_bin',
  'innodb_log_file_size',
  'innodb_buffer_pool_size',
  'query_cache_size',
  'max_connections',
  'skip_networking',
];

export const client = (programs: MariadbPrograms, name: Name, args: readonly string[]): Command => ({
  title: name,
  program: programs[name],
  // --no-defaults works only as the first argument.
  args: ['--no-defaults', '--host=localhost', '--protocol=socket', SOCKET, '--user=root', ...args],
});

async function query(
  sandbox: DatabaseSandbox,
  programs: MariadbPrograms,
  sql: string,
): Promise<Record<string, string>> {
  return parsePairs(
    await sandbox.run(client(programs, 'mariadb', ['--batch', '--skip-column-names', `--execute=${sql}`])),
  );
}

/** How many INSERTs and SELECTs the server has been sent. */
export async function countStatements(sandbox: DatabaseSandbox, programs: MariadbPrograms): Promise<number> {
  const counts = await query(
    sandbox,
    programs,
    "SHOW GLOBAL STATUS WHERE Variable_name IN ('Com_insert', 'Com_select')",
  );
  return Number(counts.Com_insert) + Number(counts.Com_select);
}

/** Returns the version and the settings, as the running server reports them. */
export async function startMariadb(
  sandbox: DatabaseSandbox,
  programs: MariadbPrograms,
  flags: readonly string[],
): Promise<Record<string, string>> {
  const paths = [
    `--datadir=${SANDBOX_PATH}`,
    `--tmpdir=${SANDBOX_PATH}`,
    `--pid-file=${SANDBOX_PATH}/mariadb.pid`,
    SOCKET,
  ];
  // Only this user can reach the socket, so there are no accounts, and no system tables to install.
  const args = ['--no-defaults', ...paths, '--skip-networking', '--skip-grant-tables', ...flags];
  await sandbox.startServer({ title: 'MariaDB', program: programs.mariadbd, args }, /ready for connections/);
  const variables = await query(
    sandbox,
    programs,
    `SHOW GLOBAL VARIABLES WHERE Variable_name IN ('${REPORTED_VARIABLES.join("', '")}')`,
  );
  return Object.fromEntries(
    REPORTED_VARIABLES.flatMap((name) => (variables[name] === undefined ? [] : [[name, variables[name]]])),
  );
}
