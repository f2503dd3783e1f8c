// Turns a suite's entries into the runner's trials: scaled, with the user's settings laid over them, and named.
import { groupBy } from '../util/lists.js';
import { IodynoError } from '../model/errors.js';
import type { SystemInfo, TargetInfo } from '../model/system.js';
import { flattenParameters, type Parameters, formatTestId, formatVariant } from '../analysis/scorecard/parameters.js';
import { BlockTrial, shapeOf } from '../experiment/series/block-trial.js';
import type { Method } from '../experiment/series/trial.js';
import { RunController } from '../exec/run-controller.js';
import type { ExecutorProvider } from '../exec/executor.js';
import { readWorkload, type WorkloadRequest } from '../workload/workload.js';
import { AppTrial } from './app-trial.js';
import type { AppEntry, BlockEntry, Entry } from './definition.js';
import type { Options } from './options.js';
import { scaledMethod, scaledRequest } from './scale.js';
import { type Selectable, selected } from './selection.js';

export type Test = Selectable & ({ entry: BlockEntry; trial: BlockTrial } | { entry: AppEntry; trial: AppTrial });

export interface Survey {
  system: SystemInfo;
  target: TargetInfo;
}

const SCRATCH_BYTES = 2 ** 30;

/** Of many hosts, it is the first one's. */
export async function survey(options: Options, venues: ExecutorProvider): Promise<Survey> {
  const request = { ...readWorkload({ pattern: 'read' }, ''), target: options.target };
  const controller = new RunController({ ...options, onProgress: null });
  const { system, targets: sites } = await controller.run(() =>
    venues.use(controller, (venue) => venue.inspect([request], [])),
  );
  const { info } = sites[0]!;
  return { system: { ...system, filesystem: info.filesystem, device: info.device }, target: info };
}

export const OVERRIDDEN = ['engine', 'direct', 'size', 'duration'] as const;

/** The suite's tuning is for its own engine, so another engine does without. */
function overridden(request: WorkloadRequest, { engine, direct, size, duration }: Partial<Options>): WorkloadRequest {
  const isSwapped = engine && engine !== request.engine && engine !== 'io_uring';
  return {
    ...request,
    engine: engine ?? request.engine,
    direct: direct ?? request.direct,
    size: size ?? request.size,
    duration: (!request.background && duration) || request.duration,
    tuning: isSwapped ? readWorkload({ pattern: 'read' }, '').tuning : request.tuning,
  };
}

export function preparation(request: WorkloadRequest, { scale, engine, direct }: Options): WorkloadRequest {
  return overridden(scaledRequest(request, scale, null), { engine, direct });
}

function methodFor(entry: Entry, { runs, scale }: Options): Method {
  if (runs !== null && 'regime' in entry && entry.regime.steadyState)
    throw new IodynoError('INVALID_OPTION', 'This suite runs until it is steady, so runs does not apply', 'Drop it');
  return scaledMethod({ ...entry.method, runs: runs ?? entry.method.runs }, scale);
}

const plainIdOf = ({ requests }: BlockEntry): string => requests.map((one) => formatTestId(shapeOf(one))).join('+');

/** For tests that would share an id: the settings of each that the others do not all have. */
function variantsOf(alike: readonly BlockEntry[]): Parameters[] {
  const stated = alike.map(({ requests: [first] }) => {
    const { duration, warmup } = first!;
    const times = { duration: duration && `${duration / 1e9}s`, warmup: warmup ? `${warmup / 1e9}s` : null };
    return flattenParameters({ ...first, ...times, name: null, seed: null, blockSize: null });
  });
  const differing = Object.keys(Object.assign({}, ...stated)).filter((key) =>
    stated.some((one) => one[key] !== stated[0]![key]),
  );
  return stated.map((one) => Object.fromEntries(Object.entries(one).filter(([key]) => differing.includes(key))));
}

/** An id does not depend on which tests are selected. A scaled one ends in its scale, so no gate takes it for the full test. */
function namer(entries: readonly Entry[], scale: number): (id: string, entry: Entry) => string {
  const blocks = entries.filter((entry) => 'requests' in entry);
  const endings = new Map<Entry, string>();
  for (const alike of groupBy(blocks, plainIdOf))
    variantsOf(alike).forEach((variant, i) => endings.set(alike[i]!, formatVariant(variant)));
  const seen = new Map<string, number>();
  return (plain, entry) => {
    const id = plain + (endings.get(entry) ?? '');
    const nth = seen.set(id, (seen.get(id) ?? 0) + 1).get(id)!;
    return `${id}${nth > 1 ? `-${nth}` : ''}${scale === 1 ? '' : `-scale=${scale}`}`;
  };
}

async function castAll(entries: readonly Entry[], options: Options, look: () => Promise<Survey>): Promise<Test[]> {
  const { scale, target, ofApps } = options;
  const idOf = namer(entries, scale);
  const marks: Parameters = scale === 1 ? {} : { scale };
  const needsSize = scale !== 1 && entries.some((one) => 'requests' in one && one.requests.some(({ size }) => !size));
  const found = needsSize ? (await look()).target : null;
  const wholeBytes = (found?.kind !== 'dir' && found?.sizeBytes) || SCRATCH_BYTES;

  const castBlock = (entry: BlockEntry): Test => {
    const [request, ...beside] = entry.requests.map((one) =>
      overridden(scaledRequest(one, scale, wholeBytes), options),
    );
    const { title, wholeSweeps, tracked } = entry;
    const id = idOf(plainIdOf(entry), entry);
    const point = { id, title, request: request!, beside, variant: marks, wholeSweeps, tracked };
    const trial = new BlockTrial(point, target, methodFor(entry, options));
    return { id, title: trial.title, app: null, entry, trial };
  };
  const identities = new Set<string>();
  const castApp = async (entry: AppEntry): Promise<Test[]> => {
    const { app, parameters, key } = entry;
    if (options.via !== undefined) {
      const problem = `This suite runs ${app.name}, and only block tests run on many hosts`;
      throw new IodynoError('INVALID_OPTION', problem, 'Drop via, or choose a suite of block tests, such as pts-fio');
    }
    const [driver, { system, target: place }] = await Promise.all([app.load(), look()]);
    const own = Object.fromEntries(Object.entries(ofApps).filter(([name]) => app.options.some((o) => o.key === name)));
    const settings = await driver.read({ parameters, key: `${key}.parameters`, options: own, scale, system });
    const name = driver.identify(settings);
    // An option such as the number of clients makes one test of those that differed only in it.
    const identity = JSON.stringify(name);
    if (identities.has(identity) && Object.keys(own).length > 0) return [];
    identities.add(identity);
    const [id, title] = [idOf(name.id, entry), entry.title ?? name.title];
    const point = { id, title, parameters: { ...name.parameters, ...marks }, driver, settings };
    return [{ id, title, app: app.name, entry, trial: new AppTrial(point, methodFor(entry, options), system, place) }];
  };
  const tests: Test[] = [];
  for (const entry of entries) tests.push(...('app' in entry ? await castApp(entry) : [castBlock(entry)]));
  return tests;
}

/** The suite's tests, less those that its includes leave out. `look` is called only where the target's facts matter. */
export async function cast(entries: readonly Entry[], options: Options, look: () => Promise<Survey>): Promise<Test[]> {
  let tests = await castAll(entries, options, look);
  for (const filter of new Set(entries.flatMap(({ filters }) => filters))) {
    const isAbout = ({ entry }: Test): boolean => entry.filters.includes(filter);
    const kept = selected(tests.filter(isAbout), filter.words, filter.key);
    tests = tests.filter((test) => kept.has(test) || !isAbout(test));
  }
  return tests;
}
