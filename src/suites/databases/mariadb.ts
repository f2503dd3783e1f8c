// A private MariaDB in a workplace.
import type { Command } from './child.js';
import type { Product, Programs } from './programs.js';
import { pairsOf } from './shared.js';
import { HERE, type Workplace } from './workplace.js';

type Name = 'mariadbd' | 'mariadb-slap' | 'mariadb';
export type MariadbPrograms = Programs<Name>;

export const MARIADB: Product<Name> = {
  title: 'MariaDB',
  programs: ['mariadbd', 'mariadb-slap', 'mariadb'],
  folders: ['/usr/libexec', '/usr/local/mysql/bin', '/usr/local/mariadb/bin'],
  packages: 'Debian and Ubuntu: mariadb-server and mariadb-client; Fedora: mariadb-server',
  flag: '--mariadb-bin',
};

const SOCKET = `--socket=${HERE}/mariadb.sock`;

const ASKED = [
  'version',
  'innodb_flush_log_at_trx_commit',
  'innodb_flush_method',
  // From 11.0 on, these four take the place of the flush method.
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
  // --no-defaults counts only in the first place.
  args: ['--no-defaults', '--host=localhost', '--protocol=socket', SOCKET, '--user=root', ...args],
});

async function ask(place: Workplace, programs: MariadbPrograms, query: string): Promise<Record<string, string>> {
  return pairsOf(
    await place.run(client(programs, 'mariadb', ['--batch', '--skip-column-names', `--execute=${query}`])),
  );
}

/** How many INSERTs and SELECTs the server has been sent. */
export async function statementsSoFar(place: Workplace, programs: MariadbPrograms): Promise<number> {
  const counts = await ask(place, programs, "SHOW GLOBAL STATUS WHERE Variable_name IN ('Com_insert', 'Com_select')");
  return Number(counts.Com_insert) + Number(counts.Com_select);
}

/** Gives the version and the settings, as the running server tells them. */
export async function startMariadb(
  place: Workplace,
  programs: MariadbPrograms,
  flags: readonly string[],
): Promise<Record<string, string>> {
  const paths = [`--datadir=${HERE}`, `--tmpdir=${HERE}`, `--pid-file=${HERE}/mariadb.pid`, SOCKET];
  // Only we can reach the socket, so there are no accounts, and no system tables to install.
  const args = ['--no-defaults', ...paths, '--skip-networking', '--skip-grant-tables', ...flags];
  await place.startServer({ title: 'MariaDB', program: programs.mariadbd, args }, /ready for connections/);
  const told = await ask(place, programs, `SHOW GLOBAL VARIABLES WHERE Variable_name IN ('${ASKED.join("', '")}')`);
  return Object.fromEntries(ASKED.flatMap((name) => (told[name] === undefined ? [] : [[name, told[name]]])));
}
