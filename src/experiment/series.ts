// The one runner of several tests on files that are laid out once: for sweeps, engine comparisons and suites.
import { AbortError, IodynoError } from '../contract/errors.js';
import type { Progress, Result, Settings } from '../contract/result.js';
import type { Finding, Scorecard, ScorecardTest, SeriesProgress } from '../contract/scorecard.js';
import { timeOf } from '../plan/cost.js';
import { chooseEngine } from '../plan/engine-choice.js';
import { describePlan, type Plan } from '../run/preview.js';
import { Session, withHandles } from '../run/session.js';
import { Supervisor } from '../run/supervisor.js';
import type { Handles } from '../target/handles.js';
import { surveyHost } from '../target/machine.js';
import type { Read } from '../workload/readers.js';
import { type SUPERVISION_KEYS, together } from '../workload/run-options.js';
import type { TargetRequest } from '../workload/target.js';
import { changesData, type Request } from '../workload/workload.js';
import { explain } from './findings/explain.js';
import { type Parameters, parametersOf, testIdOf } from './parameters.js';
import { metricsOf, titleOf } from './scorecard.js';
import { mean, seededRandom, shuffled, sum } from './statistics.js';

export interface Point {
  /** Null for one made from its settings. */
  title: string | null;
  request: Request;
  /** What tells it from others with the same pattern, block size, depth and jobs. It goes into its id. */
  variant?: Parameters;
}

export interface Series {
  target: TargetRequest | null;
  label: string | null;
  suite: Scorecard['suite'];
  points: readonly Point[];
  prepare: readonly Request[];
  repeat: number;
  /** Each round runs every point once, in an order drawn from this seed; null keeps the order given. */
  shuffleSeed: number | null;
  /** What is left out rather than refused: engines that cannot be had, or writes to a target that is protected. */
  forgives: 'engines' | 'writes' | null;
  /** Findings of this kind of series, to follow the general ones. */
  conclude?: (tests: readonly ScorecardTest[]) => Finding[];
  supervision: Read<typeof SUPERVISION_KEYS>;
}

interface Entry {
  point: Point;
  settings: Settings;
  /** Why it does not run, or no longer does. */
  setback: { status: 'skipped' | 'failed'; error: string } | null;
  results: Result[];
}

const titleFor = ({ point, settings }: Entry): string => point.title ?? titleOf(settings);
const hasCode = (error: unknown, ...codes: string[]): error is IodynoError =>
  error instanceof IodynoError && codes.includes(error.code);

/** The engines that cannot run their points, with why. */
async function obstaclesTo(points: readonly Point[]): Promise<Map<Point, IodynoError>> {
  const host = await surveyHost();
  const obstacles = new Map<Point, IodynoError>();
  for (const point of points) {
    try {
      chooseEngine(point.request, host);
    } catch (error) {
      if (!(error instanceof IodynoError)) throw error;
      obstacles.set(point, error);
    }
  }
  if (obstacles.size === points.length) throw obstacles.get(points[0]!)!;
  return obstacles;
}

interface Planned {
  session: Session;
  entries: Entry[];
  leftOut: Finding[];
}

async function planned(series: Series, handles: Handles, supervisor: Supervisor): Promise<Planned> {
  const { target, prepare, forgives } = series;
  const points = series.points.map((point) => ({ ...point, request: together([point.request], target)[0]! }));
  const obstacles = forgives === 'engines' ? await obstaclesTo(points) : new Map<Point, IodynoError>();
  const runnable = points.filter((point) => !obstacles.has(point));
  let session: Session;
  try {
    session = await Session.plan(
      runnable.map(({ request }) => [request]),
      prepare,
      handles,
      supervisor,
    );
  } catch (error) {
    const reads = series.points.filter(({ request }) => !changesData(request));
    const mayRead = forgives === 'writes' && !target?.destroyData && reads.length > 0;
    if (!mayRead || !hasCode(error, 'WOULD_DESTROY_DATA', 'DEVICE_IN_USE')) throw error;
    const message = `The write tests were left out. ${error.message}`;
    return {
      ...(await planned({ ...series, points: reads, forgives: null }, handles, supervisor)),
      leftOut: [{ code: 'WRITES_LEFT_OUT', message, inferred: false, tests: [] }],
    };
  }
  const settingsOf = new Map(runnable.map((point, i) => [point, session.schedule.rounds[i]![0]!.settings]));
  const entries = points.map((point): Entry => {
    const obstacle = obstacles.get(point);
    if (!obstacle) return { point, settings: settingsOf.get(point)!, setback: null, results: [] };
    // An engine that cannot be had cannot be planned either, so its row borrows the rest from one that can.
    const { engine, queueDepth, jobs } = point.request;
    const settings = { ...settingsOf.get(runnable[0]!)!, engine: engine as Settings['engine'], queueDepth, jobs };
    return { point, settings, setback: { status: 'skipped', error: obstacle.message }, results: [] };
  });
  return { session, entries, leftOut: [] };
}

function testOf(entry: Entry): ScorecardTest {
  const { point, settings, setback } = entry;
  // A run that was cut short is no sample beside whole ones.
  const whole = entry.results.filter(({ status }) => status === 'complete');
  const results = whole.length > 0 && !setback ? whole : entry.results;
  return {
    id: testIdOf(settings, point.variant),
    title: titleFor(entry),
    status: setback?.status ?? (whole.length > 0 ? 'complete' : 'stopped'),
    error: setback?.error ?? null,
    parameters: { ...point.variant, ...parametersOf(results[0]?.workloads[0]?.settings ?? settings) },
    metrics: metricsOf(setback ? whole : results),
    results,
  };
}

/** The runs share one file, so only the first to write a block finds it unwritten. */
function usedUpLayout(runs: readonly Entry[], tests: readonly ScorecardTest[]): Finding[] {
  const writers = runs.filter(({ settings }) => settings.layout !== 'written' && changesData(settings));
  if (writers.length < 2) return [];
  const message = `The runs share one file, so with layout '${writers[0]!.settings.layout}' the first ones allocated its blocks and later ones wrote over them: the figures mix the two. Use layout 'written', or measure appends with separate runs.`;
  return [{ code: 'LAYOUT_USED_UP', message, inferred: false, tests: tests.map(({ id }) => id) }];
}

class SeriesRun {
  readonly supervisor: Supervisor;
  readonly #series: Series;
  #runs: Entry[] = [];
  /** The place in `#runs` of the one that is going on; -1 before the first. */
  #position = -1;
  #laterNs: number | null = null;

  constructor(series: Series) {
    this.#series = series;
    this.supervisor = new Supervisor({ ...series.supervision, onProgress: (progress) => this.#report(progress) });
  }

  async run(handles: Handles): Promise<Scorecard> {
    const { repeat, shuffleSeed, target, label, suite, conclude } = this.#series;
    const startedAt = new Date().toISOString();
    const { session, entries, leftOut } = await planned(this.#series, handles, this.supervisor);
    const runnable = entries.filter(({ setback }) => !setback);
    const random = shuffleSeed === null ? null : seededRandom(shuffleSeed);
    this.#runs = Array.from({ length: repeat }, () => (random ? shuffled(runnable, random) : runnable)).flat();
    this.#moveTo(-1);
    await session.ready();
    for (const [position, entry] of this.#runs.entries()) {
      if (this.supervisor.halt.aborted) break;
      this.#moveTo(position);
      if (!entry.setback) await this.#measure(session, entry);
    }

    const isWhole = ({ setback, results }: Entry): boolean =>
      setback !== null || results.filter(({ status }) => status === 'complete').length === repeat;
    const tests = entries.filter(({ setback, results }) => setback ?? results.length > 0).map(testOf);
    const { filesystem = null, device = null } = session.schedule.files[0]?.site.info ?? {};
    const system = { ...session.host.system, filesystem, device };
    return {
      kind: 'scorecard',
      schemaVersion: 1,
      label: label ?? (target ?? entries[0]!.point.request.target)?.path ?? 'no target',
      status: tests.some(({ status }) => status === 'failed')
        ? 'failed'
        : entries.every(isWhole)
          ? 'complete'
          : 'stopped',
      startedAt,
      system,
      suite,
      findings: [
        ...leftOut,
        ...usedUpLayout(this.#runs, tests),
        ...explain({ system, tests }),
        ...(conclude?.(tests) ?? []),
      ],
      tests,
    };
  }

  async #measure(session: Session, entry: Entry): Promise<void> {
    try {
      entry.results.push(await session.measure([{ ...entry.point.request, name: titleFor(entry) }]));
    } catch (error) {
      if (!(error instanceof IodynoError)) throw error;
      const isForgiven = this.#series.forgives === 'engines' && error.code === 'ENGINE_UNAVAILABLE';
      entry.setback = { status: isForgiven ? 'skipped' : 'failed', error: error.message };
      if (error.result) entry.results.push(error.result);
      // The device may be hung, and every later run would hang on it too.
      if (error.code === 'IO_TIMEOUT') this.supervisor.stop();
    }
  }

  /** Runs that end by a count are expected to take as long as their like did, or else as long as any did. */
  #moveTo(position: number): void {
    const taken = ({ results, settings }: Entry): number[] => results.map((one) => one.durationNs + settings.warmupNs);
    const entries = [...new Set(this.#runs)];
    const usualNs = mean(entries.flatMap(taken));
    const expected = new Map(
      entries.map((entry) => {
        const guesses = [entry.setback ? 0 : mean(taken(entry)), timeOf(entry.settings), usualNs];
        return [entry, guesses.find(Number.isFinite) ?? NaN];
      }),
    );
    const laterNs = sum(this.#runs.slice(position + 1).map((entry) => expected.get(entry)!));
    this.#position = position;
    this.#laterNs = Number.isFinite(laterNs) ? Math.round(laterNs) : null;
  }

  #report(progress: Progress): unknown {
    const { fraction, remainingNs } = progress;
    const entry = this.#runs[this.#position];
    const event: SeriesProgress = {
      ...progress,
      fraction: entry ? (this.#position + fraction) / this.#runs.length : fraction,
      remainingNs: remainingNs === null || this.#laterNs === null ? null : remainingNs + this.#laterNs,
      test: entry ? titleFor(entry) : null,
      resting: false,
      runsDone: Math.max(this.#position, 0),
      runsInAll: this.#runs.length,
    };
    return this.#series.supervision.onProgress?.(event);
  }
}

/** A test that fails is a row with the reason, and the others go on. An abort carries the scorecard so far. */
export async function runSeries(series: Series): Promise<Scorecard> {
  const run = new SeriesRun(series);
  let scorecard: Scorecard | undefined;
  try {
    return await run.supervisor.oversee(() =>
      withHandles(run.supervisor, async (handles) => (scorecard = await run.run(handles))),
    );
  } catch (error) {
    // Not enumerable, so that logging the error does not print every histogram.
    throw error instanceof AbortError ? Object.defineProperty(error, 'scorecard', { value: scorecard }) : error;
  }
}

/** What `runSeries` would do, with each point listed once and counted for all its repeats. It writes nothing. */
export function planSeries(series: Series): Promise<Plan> {
  const supervisor = new Supervisor(series.supervision);
  return supervisor.oversee(() =>
    withHandles(supervisor, async (handles) => {
      const { session } = await planned(series, handles, supervisor);
      await session.tryDevices();
      return describePlan(session, series.repeat);
    }),
  );
}
