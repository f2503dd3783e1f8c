// Plans each job: its clones' files, what has to be laid out, and their threads' orders. It changes nothing.
import { existsSync } from 'node:fs';
import { IodynoError } from '../../model/errors.js';
import type { TargetInfo } from '../../model/system.js';
import { randomSeed, type JobSpec, type Region } from '../../plan/job-spec.js';
import { NO_TARGET } from '../../plan/facts.js';
import { Random, STREAMS } from '../../backend/node-fs/random.js';
import type { FioFlags, FioJob, FioOptions } from '../parse/types.js';
import { compileContents, compileVerify } from './contents.js';
import { type Found, type Ground, NOT_THERE } from './ground.js';
import { type Growth, growthOf, sizeAfter } from './growth.js';
import { type LogPaths, listLogPaths } from './logs.js';
import { namesOf } from './names.js';
import { compileAccessPattern, mayOverlap } from './passes.js';
import { REFUSALS } from './refusals.js';
import { amountOf, regionsOf } from './regions.js';
import { prepareReplay, type Replay } from './replay-file.js';
import { compileJobSpec, type JobInputs } from './translate.js';
import { byDirection, ioengineTraits, isNullEngine } from './traits.js';
import { loadState, statePathOf } from './verify-state.js';

export interface Clone {
  spec: JobSpec;
  /** The bytes of one loop. */
  amount: number;
  growth: Growth[];
  logs: LogPaths;
  /** Where it saves how far it wrote; null if it does not. */
  statePath: string | null;
}

/** A job's clones, which start together. */
export interface Crew {
  job: FioJob;
  /** Of its first clone, counting all jobs' clones from 0. */
  firstIndex: number;
  /** Empty if it was refused. */
  clones: Clone[];
  /** Where its first file is. */
  target: TargetInfo;
  refusal: IodynoError | null;
}

interface Setting {
  job: FioJob;
  clone: number;
  index: number;
  seed: number;
  flags: FioFlags;
  ground: Ground;
}

type Source = Omit<JobInputs, 'series' | 'seed' | 'data'> & { found: Found[]; growth: Growth[] };

/** The same on every run unless the job says otherwise, and far from every other clone's. */
function seedOf({ randseed, randrepeat }: FioOptions, index: number): number {
  const base = randseed === null ? (randrepeat ? 0 : randomSeed()) : Number(BigInt(randseed) % BigInt(2 ** 51 - 1));
  return base + index * 100_000_000_003;
}

async function lookAtAll(names: readonly string[], { job, ground }: Setting): Promise<Found[]> {
  const found: Found[] = [];
  for (const name of names)
    found.push(ioengineTraits(job.options).needs === 'nothing' ? NOT_THERE : await ground.look(name));
  return found;
}

const statePath = ({ job, index, flags }: Setting): string => statePathOf(flags.auxPath ?? '.', job.name, index);

async function patternSource(setting: Setting): Promise<Source> {
  const { job, clone, index, seed, flags } = setting;
  const { options } = job;
  const names = namesOf(job, clone);
  const found = await lookAtAll(names, setting);
  const random = new Random(seed, STREAMS.choices);
  const ranges = regionsOf(options, clone, found, () => random.fraction());
  const regions = ranges.map((range, i): Region => {
    const { file, size } = found[i]!;
    return { ...range, file, path: names[i]!, name: names[i]!, bytesToEof: Math.max(0, size - range.offset) };
  });
  const growth = ranges.flatMap((range, i) => growthOf(options, names[i]!, found[i]!, range, flags.readonly) ?? []);
  const savedWrites = options.verify_state_load ? loadState(statePath(setting)) : undefined;
  const access = compileAccessPattern(options, regions, amountOf(options, regions), seed, savedWrites);
  const verify = compileVerify(
    options,
    access.directions,
    index + 1,
    mayOverlap(options, access),
    flags.auxPath ?? '.',
  );
  return { regions, found, growth, ...access, verify };
}

async function replaySource(setting: Setting, { path, files, lengths }: Replay): Promise<Source> {
  const found = await lookAtAll(
    files.map(({ name }) => name),
    setting,
  );
  const directions = byDirection([lengths.read, lengths.write, lengths.trim], (range) => {
    const blockSizes = range && [range.min, range.max].map((size) => ({ size, weight: 1 }));
    return blockSizes ? { weight: 1, blockSizes } : undefined;
  });
  const verify = compileVerify(setting.job.options, directions, setting.index + 1, true, setting.flags.auxPath ?? '.');
  return {
    found,
    growth: [],
    regions: files.map(({ name, end }, i) => ({ path: name, name, file: found[i]!.file, offset: 0, size: end })),
    directions,
    replay: path,
    limits: {},
    verify,
  };
}

async function guard(setting: Setting, { regions, found, directions, verify }: Source): Promise<void> {
  const {
    job: { options },
    flags,
    ground,
  } = setting;
  const { action } = ioengineTraits(options);
  const device = found.findIndex(({ kind }) => kind === 'device' || kind === 'stream');
  if (device >= 0 && action === 'unlink') {
    const problem = `${regions[device]!.name} is a device, and ${options.ioengine} would delete its name`;
    throw new IodynoError('WOULD_DESTROY_DATA', problem, 'Name regular files');
  }
  const deletes = options.unlink || options.unlink_each_loop || action === 'unlink' || action === 'rmdir';
  if (deletes && flags.readonly && regions.some(({ name }, i) => found[i]!.file === null && existsSync(name!))) {
    const remedy = 'Drop unlink, unlink_each_loop or the engine that deletes, or leave out --readonly';
    throw new IodynoError('WOULD_DESTROY_DATA', 'The job would delete its files, and --readonly forbids that', remedy);
  }
  const changes = (directions.write?.weight || directions.trim) && !action && verify?.mode !== 'earlier-writes';
  const insists = options.allow_mounted_write || process.env.IODYNO_DESTROY_DATA === '1';
  if (!changes || insists || options.create_only) return;
  for (const [i, one] of found.entries()) await ground.guardWriting(regions[i]!.name!, one);
}

async function planClone(setting: Setting, replay: Replay | undefined): Promise<Clone & { target: TargetInfo }> {
  const { job, clone, index, seed, ground } = setting;
  const { options } = job;
  const source = await (replay ? replaySource(setting, replay) : patternSource(setting));
  const { regions, found, directions } = source;
  await guard(setting, source);

  let target = NO_TARGET;
  for (const [i, one] of found.entries()) {
    if (isNullEngine(options) || (i > 0 && one.kind !== 'device')) continue;
    const here = await ground.targetOf(regions[i]!.name!, one);
    if (i === 0) target = here;
  }
  const logs = listLogPaths(job, index + 1);
  const amount = amountOf(options, regions);
  const data = compileContents(options, amount, seed);
  const { order, limits, verify } = source;
  const inputs = { series: clone, seed, regions, directions, order, replay: source.replay, limits, data, verify };
  const spec = compileJobSpec(job, inputs, logs);
  for (const rule of REFUSALS) rule(spec, options, target, ground.host);

  const growth = options.create_on_open ? source.growth.map((one) => ({ ...one, to: one.from })) : source.growth;
  if (!ioengineTraits(options).needs) for (const one of growth) ground.expect(one.name, sizeAfter(options, one));
  const saves = options.verify !== 'none' && options.verify_state_save && directions.write && !options.verify_only;
  return { spec, amount, growth, logs, target, statePath: saves ? statePath(setting) : null };
}

async function planCrew(job: FioJob, firstIndex: number, flags: FioFlags, ground: Ground): Promise<Crew> {
  const { options } = job;
  try {
    const replays = (options.read_iolog ?? []).map((path) => prepareReplay(path, options, flags.readonly));
    const clones: Awaited<ReturnType<typeof planClone>>[] = [];
    for (let clone = 0; clone < options.numjobs; clone++) {
      const index = firstIndex + clone;
      const setting = { job, clone, index, seed: seedOf(options, index), flags, ground };
      clones.push(await planClone(setting, replays[clone % replays.length]));
    }
    return { job, firstIndex, clones, target: clones[0]!.target, refusal: null };
  } catch (error) {
    if (!(error instanceof IodynoError)) throw error;
    return { job, firstIndex, clones: [], target: NO_TARGET, refusal: error };
  }
}

/** As in fio, a job that cannot run leaves the others be. */
export async function planCrews(jobs: readonly FioJob[], flags: FioFlags, ground: Ground): Promise<Crew[]> {
  const crews: Crew[] = [];
  let index = 0;
  for (const job of jobs) {
    crews.push(await planCrew(job, index, flags, ground));
    index += job.options.numjobs;
  }
  return crews;
}
