// One server serves all the runs of a test. mariadb-slap makes its table anew for each iteration.
import { count, plural } from '../../util/format.js';
import { APP_METRICS, mariadbSlapTest } from '../../analysis/scorecard/app-tests.js';
import { type ResourceNeeds, requireResources } from '../../target/resources.js';
import { integer, optional, record, text } from '../../input/readers.js';
import type { AppContext, AppDriver, AppProgress, AppRun } from '../app.js';
import { MiB, scaledTestName, withProgress, scaled } from '../driver-kit.js';
import { readDatabaseUser, serverAccount } from './account.js';
import { type Child, within } from './child.js';
import { client, MARIADB, type MariadbPrograms, startMariadb, statementsSoFar } from './mariadb.js';
import { findPrograms } from './programs.js';
import { memoryOf, optionOf, timeoutNotes } from './shared.js';
import { requireProc, Workplace } from './workplace.js';

interface Load {
  clients: number;
  iterations: number;
  /** For each client, in each iteration. */
  queries: number;
}

interface Settings {
  /** At full scale. */
  full: Load;
  /** Whether the user set the clients outright, so that they are not scaled. */
  hasFixedClients: boolean;
  scale: number;
  memoryBytes: number;
  bin: string | null;
  user: string | null;
}

interface Course extends Load {
  logMiB: number;
  poolMiB: number;
  cacheMiB: number;
}

// Asking takes a process and a connection, so it is done seldom.
const ASK_EVERY_MS = 3000;
// A little over half of the queries insert a row of about 600 bytes.
const BYTES_OF_A_QUERY = 500;

const readClients = integer(1, 8192);
const readParameters = record({
  clients: optional(readClients, 128),
  iterations: optional(integer(1, 1_000_000), 100),
  queries: optional(integer(1, 1_000_000), 1000),
});

function courseOf({ full, hasFixedClients, memoryBytes }: Settings, scale: number): Course {
  const shrink = Math.min(scale, 1);
  return {
    clients: hasFixedClients ? full.clients : scaled(full.clients, shrink, 2),
    iterations: scaled(full.iterations, scale),
    queries: full.queries,
    logMiB: scaled(1024, shrink, 16),
    poolMiB: scaled(Math.floor((0.75 * memoryBytes) / MiB), shrink, 64),
    cacheMiB: scaled(64, shrink),
  };
}

function needsOf(settings: Settings, scale: number): ResourceNeeds {
  const { clients, iterations, queries, logMiB, poolMiB, cacheMiB } = courseOf(settings, scale);
  const table = clients * queries * BYTES_OF_A_QUERY;
  return {
    diskBytes: (96 + logMiB) * MiB + 2 * table,
    inodes: 100,
    // The pool takes memory only as it fills, which over the iterations is with the pages of dropped tables too.
    memoryBytes: (160 + cacheMiB + clients + 0.03 * poolMiB) * MiB + Math.min(poolMiB * MiB, iterations * table),
    // The server keeps hundreds for its tables, and takes fewer connections than it was told to if it must.
    openFiles: clients + 512,
  };
}

/** Waits for its end, and gives what it printed. */
function follow(
  place: Workplace,
  slap: Child,
  sent: () => Promise<number>,
  inAll: number,
  context: AppContext,
): Promise<string> {
  const startedAt = performance.now();
  let latest: AppProgress = { phase: 'measure', fraction: 0 };
  const finished = place.finish(slap);
  const settled = finished.catch(() => {});
  const askUntilFinished = async (): Promise<string> => {
    while (!(await within(ASK_EVERY_MS, settled))) {
      const done = await sent();
      latest = { phase: 'measure', fraction: done / inAll, iops: (done * 1e3) / (performance.now() - startedAt) };
    }
    return finished;
  };
  return withProgress(context, () => latest, askUntilFinished);
}

async function runOnce(
  place: Workplace,
  programs: MariadbPrograms,
  load: Load,
  context: AppContext,
): Promise<AppRun['metrics']> {
  const { clients, iterations, queries } = load;
  const inAll = clients * iterations * queries;
  const before = await statementsSoFar(place, programs);
  const sent = async (): Promise<number> => (await statementsSoFar(place, programs)) - before;
  const slap = await place.start(
    client(programs, 'mariadb-slap', [
      '--verbose',
      '--auto-generate-sql',
      '--engine=innodb',
      `--iterations=${iterations}`,
      '--number-int-cols=4',
      '--number-char-cols=4',
      '--auto-generate-sql-add-autoincrement',
      `--auto-generate-sql-execute-number=${queries}`,
      `--concurrency=${clients}`,
    ]),
  );
  const printed = await follow(place, slap, sent, inAll, context);
  // It exits with 0 after a query fails, and gives a better figure when some clients could not connect.
  const seconds = Number(/Average number of seconds to run all queries: ([\d.]+)/.exec(printed)?.[1]);
  const done = await sent();
  if (Number.isNaN(seconds) || !(done >= inAll) || /error|cannot/i.test(slap.stderr)) {
    throw await place.failure(slap, `did not run all of its ${count(inAll)} queries`);
  }
  if (seconds === 0) throw await place.failure(slap, 'took less than the millisecond that it can time: raise queries');
  const { perClient, total } = APP_METRICS['mariadb-slap'];
  return [
    { ...perClient, value: queries / seconds },
    { ...total, value: (clients * queries) / seconds },
  ];
}

export const driver: AppDriver<Settings> = {
  async read(request) {
    const given = readParameters(request.parameters, request.key);
    const clients = optionOf(request, 'mariadbClients', readClients);
    return {
      full: { ...given, clients: clients ?? given.clients },
      hasFixedClients: clients !== null,
      scale: request.scale,
      memoryBytes: memoryOf(request.system),
      bin: optionOf(request, 'mariadbBin', text),
      user: await readDatabaseUser(request),
    };
  },

  identify(settings) {
    const { clients, iterations, queries } = courseOf(settings, settings.scale);
    const scaledTo = clients !== settings.full.clients && plural(clients, 'client');
    return scaledTestName(mariadbSlapTest(settings.full), { clients, iterations, queries }, scaledTo);
  },

  estimate: (settings) => ({
    durationNs: null,
    bytesToWrite: null,
    spaceBytes: needsOf(settings, settings.scale).diskBytes,
  }),

  async check(settings, folder) {
    await findPrograms(MARIADB, settings.bin);
    requireProc('MariaDB');
    await serverAccount(settings.user);
    await requireResources('mariadb-slap', folder, settings.scale, (scale) => needsOf(settings, scale));
  },

  async open(settings, context) {
    const programs = await findPrograms(MARIADB, settings.bin);
    const course = courseOf(settings, settings.scale);
    const place = await Workplace.open(context, await serverAccount(settings.user));
    const told = await withProgress(
      context,
      () => ({ phase: 'prepare', fraction: 0 }),
      () =>
        startMariadb(place, programs, [
          `--innodb-log-file-size=${course.logMiB}M`,
          `--innodb-buffer-pool-size=${course.poolMiB}M`,
          `--query-cache-size=${course.cacheMiB}M`,
          `--max-connections=${Math.max(course.clients + 8, scaled(8200, Math.min(settings.scale, 1), 100))}`,
          '--max-heap-table-size=512M',
          '--tmp-table-size=2G',
        ]),
    );
    const facts = { program: programs.mariadbd, ...told, ...(place.account && { user: place.account.name }) };
    return async () => ({
      metrics: await runOnce(place, programs, course, context),
      facts,
      notes: timeoutNotes(context),
    });
  },
};
