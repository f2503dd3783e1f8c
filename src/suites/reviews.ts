// Suites with exactly the tests of two published disk reviews.
import type { AppTest, SuiteDefinition } from '../model/suite.js';
import { pgbench2017, sqlite } from './databases/catalogue.js';

const dbench = (clients: number): AppTest => ({ app: 'dbench', parameters: { clients } });

export const REVIEW_SUITES: readonly SuiteDefinition[] = [
  {
    name: 'pts-2017',
    version: 1,
    summary: "Phoronix's review of 2017: SQLite, fio, FS-Mark, Dbench, IOzone, Compile Bench and PostgreSQL",
    runs: 'phoronix-2017',
    tests: [
      sqlite(1),
      { include: 'pts-fio-2017' },
      { app: 'fs-mark', parameters: { files: 1000, threads: 1 } },
      { app: 'fs-mark', parameters: { files: 5000, threads: 4 } },
      dbench(6),
      { app: 'iozone' },
      { app: 'compilebench' },
      pgbench2017('read-write'),
    ],
  },
  {
    name: 'pts-2024',
    version: 1,
    summary: "Phoronix's review of 2024: SQLite, fio, Dbench, PostgreSQL and MariaDB",
    runs: 'phoronix',
    tests: [
      sqlite(8),
      sqlite(16),
      {
        include: 'pts-fio',
        only: [
          ...[1, 32].flatMap((jobs) => [`randread-4096-q64-j${jobs}`, `randwrite-4096-q64-j${jobs}`]),
          ...[1, 8, 32].map((jobs) => `read-2097152-q64-j${jobs}`),
          'write-2097152-q64-j8',
        ],
      },
      dbench(1),
      dbench(12),
      { include: 'pgbench' },
      { include: 'mariadb-slap' },
    ],
  },
];
