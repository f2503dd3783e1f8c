// Each run starts the server, rests, builds the data anew, and only then is timed.
import { IodynoError } from '../../model/errors.js';
import { count, percent, plural, size } from '../../util/format.js';
import { APP_METRICS, latencyMetric, pgbenchOnDiskTest, pgbenchTest } from '../../analysis/scorecard/app-tests.js';
import { requireResources } from '../../target/resources.js';
import type { AppContext, AppDriver, AppProgress, AppRun } from '../app.js';
import { scaledTestName, withProgress } from '../driver-kit.js';
import { requireUserName, serverAccount } from './account.js';
import type { Command } from './child.js';
import { LOG_PREFIX, takeLatencies } from './pgbench-log.js';
import { BYTES_OF_A_UNIT, type Course, courseOf, needsOf, readSettings, type Settings } from './pgbench-settings.js';
import { type Figures, figuresIn } from './pgbench-summary.js';
import { CONNECTION, createCluster, POSTGRES, type PostgresPrograms, startPostgres } from './postgres.js';
import { findPrograms } from './programs.js';
import { timeoutNotes } from './shared.js';
import { HERE, requireProc, type Workplace } from './workplace.js';

interface Bench {
  place: Workplace;
  programs: PostgresPrograms;
  settings: Settings;
  course: Course;
  context: AppContext;
}

// How long the data take to build is not known beforehand, so the bar gives that a fixed share.
const BUILD_SHARE = 0.3;
const LEAST_TIMED_SHARE = 0.5;
const MOST_TRIES = 3;
const PERCENTILES = ['p50', 'p95', 'p99', 'p999'] as const;

const pgbench = ({ programs }: Bench, args: (string | number | false)[]): Command => ({
  title: 'pgbench',
  program: programs.pgbench,
  args: [...args.filter((arg) => arg !== false).map(String), ...CONNECTION],
});

/** Gives the server's facts. */
function prepare(bench: Bench): Promise<Record<string, string>> {
  const { place, programs, settings, course, context } = bench;
  let built = 0;
  const progress = (): AppProgress => ({ phase: 'prepare', fraction: built * BUILD_SHARE, remainingNs: null });
  return withProgress(context, progress, async () => {
    const facts = await startPostgres(place, programs, course.serverSettings);
    await place.rest(course.restSeconds * 1e3);
    const builder = await place.start(
      pgbench(bench, ['-i', '-s', course.scaleFactor, settings.preset === '2024' && '-n']),
    );
    builder.onStderr((text) => (built = Number(/tuples \((\d+)%\)/.exec(text)?.[1] ?? built * 100) / 100));
    await place.finish(builder);
    return facts;
  });
}

/** Gives pgbench's summary. */
async function drive(bench: Bench, seconds: number): Promise<string> {
  const { place, settings, course, context } = bench;
  const { clients, threads, samplingRate } = course;
  const client = await place.start(
    pgbench(bench, [
      ...(settings.preset === '2024' ? ['--protocol=prepared', '-n', '-r'] : []),
      `--jobs=${threads}`,
      `--client=${clients}`,
      `--time=${seconds}`,
      settings.mode === 'read-only' && '-S',
      '--log',
      `--log-prefix=${HERE}/${LOG_PREFIX}`,
      samplingRate < 1 && `--sampling-rate=${samplingRate}`,
    ]),
  );
  const startedAt = performance.now();
  const progress = (): AppProgress => {
    const share = Math.min(1, (performance.now() - startedAt) / 1e3 / seconds);
    return {
      phase: 'measure',
      fraction: BUILD_SHARE + share * (1 - BUILD_SHARE),
      remainingNs: (1 - share) * seconds * 1e9,
    };
  };
  return withProgress(context, progress, () => place.finish(client));
}

/** pgbench's time includes connecting, so a short run with many clients is done again, longer by what that took. */
async function measure(bench: Bench): Promise<Figures & { seconds: number }> {
  const { place, course, context } = bench;
  for (let [seconds, tries] = [course.seconds, 1]; ; tries++) {
    const startedAt = performance.now();
    const summary = await drive(bench, seconds);
    const figures = figuresIn(summary);
    const connecting = figures?.connectingSeconds ?? (performance.now() - startedAt) / 1e3;
    if (figures && seconds - connecting >= course.seconds * LEAST_TIMED_SHARE) return { ...figures, seconds };
    if (tries === MOST_TRIES) {
      const problem = `pgbench spent most of its ${seconds} s connecting ${plural(course.clients, 'client')}`;
      throw new IodynoError('PROGRAM_FAILED', problem, 'Give a longer --pgbench-duration');
    }
    await takeLatencies(place.path, context.signal);
    seconds = course.seconds + Math.ceil(connecting * tries);
  }
}

function notesOf({ settings, course, context }: Bench, seconds: number): string[] {
  const dataBytes = course.scaleFactor * BYTES_OF_A_UNIT;
  const consequence =
    settings.mode === 'read-only' ? 'this measures the CPUs and not the target' : 'only the writes reach the target';
  return [
    dataBytes < settings.memoryBytes && `The data, about ${size(dataBytes)}, fit in memory, so ${consequence}.`,
    course.samplingRate < 1 &&
      `The percentiles are of a random sample of the transactions: ${percent(course.samplingRate)}.`,
    seconds > course.seconds && 'Connecting the clients took most of a run, so it was done again for longer.',
    ...timeoutNotes(context),
  ].filter((note) => note !== false);
}

async function runOnce(bench: Bench): Promise<AppRun> {
  const { place, programs, context } = bench;
  const facts = await prepare(bench);
  const { tps, meanNs, seconds } = await measure(bench);
  await place.stopServer('SIGINT');
  const latency = await takeLatencies(place.path, context.signal);
  return {
    metrics: [
      { ...APP_METRICS.pgbench.transactions, value: tps },
      { ...APP_METRICS.pgbench.latency, value: meanNs },
      ...(latency
        ? PERCENTILES.map((name) => ({ ...latencyMetric(`latency.${name}`), value: latency[`${name}Ns`] }))
        : []),
    ],
    ...(latency && { operations: { transaction: latency } }),
    facts: { program: programs.postgres, ...facts, ...(place.account && { user: place.account.name }) },
    notes: notesOf(bench, seconds),
  };
}

export const driver: AppDriver<Settings> = {
  read: readSettings,

  identify(settings) {
    const { mode, preset, full, followsMachine } = settings;
    const { scaleFactor, clients, seconds } = courseOf(settings);
    const name = followsMachine ? pgbenchOnDiskTest({ mode }) : pgbenchTest({ mode, ...full });
    // The other server settings and protocol make another test of it.
    const id = preset === '2017' && !followsMachine ? `${name.id}-2017` : name.id;
    const isScaled = scaleFactor !== full.scaleFactor || clients !== full.clients;
    const ran = { scaleFactor, clients, duration: seconds };
    return scaledTestName(
      { ...name, id },
      ran,
      isScaled && `factor ${count(scaleFactor)}, ${plural(clients, 'client')}`,
    );
  },

  estimate(settings) {
    const { seconds, restSeconds } = courseOf(settings);
    return {
      durationNs: (seconds + restSeconds) * 1e9,
      bytesToWrite: null,
      spaceBytes: Math.ceil(needsOf(settings, settings.scale).diskBytes),
    };
  },

  async check(settings, folder) {
    await findPrograms(POSTGRES, settings.bin);
    requireProc('PostgreSQL');
    if (!(await serverAccount(settings.user))) requireUserName();
    await requireResources('pgbench', folder, settings.scale, (scale) => needsOf(settings, scale));
  },

  async open(settings, context) {
    const programs = await findPrograms(POSTGRES, settings.bin);
    const place = await createCluster(programs, await serverAccount(settings.user), context);
    return () => runOnce({ place, programs, settings, course: courseOf(settings), context });
  },
};
