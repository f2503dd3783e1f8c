// Rules that span several keys, or a key and the target: one function a rule.
import { createError, IodynoError } from '../model/errors.js';
import { action, anyOf, option } from '../model/remedy.js';
import type { Settings } from '../model/result.js';
import { count, exactSize, plural, size as sizeInWords } from '../util/format.js';
import { invalid } from '../input/readers.js';
import { directionShares } from './workload.js';
import { blockBounds, listBlockSizes, splitRegion } from '../plan/region.js';
import { doesIo } from '../plan/engines.js';
import type { Machine, TargetFacts } from '../plan/facts.js';

type Rule = (settings: Settings, site: TargetFacts | null, machine: Machine) => void;

export function noDirectIo(path: string, filesystem: string | undefined): IodynoError {
  return createError(
    'DIRECT_IO_UNSUPPORTED',
    `${path} is on a filesystem${filesystem ? ` (${filesystem})` : ''} that does not do O_DIRECT`,
    anyOf('choose a target on a disk', action`set ${option('direct', false)} to measure through the page cache`),
  );
}

/** `subject` starts the message. `key` is the workload option that sets `value`, if there is one. */
export function misaligned(subject: string, value: number, step: number, who: string, key?: string): IodynoError {
  const problem = `${subject} is ${count(value)} bytes, and ${who} needs a multiple of ${count(step)}`;
  const aligned = Math.ceil(value / step) * step;
  return createError('MISALIGNED', problem, anyOf(action`use ${key ? option(key, aligned) : aligned}`));
}

function requireMultiples(settings: Settings, step: number, who: string): void {
  const sizes = listBlockSizes(settings);
  const key = sizes.length === 1 ? 'blockSize' : undefined;
  for (const { size } of sizes) if (size % step !== 0) throw misaligned('The block size', size, step, who, key);
  if (settings.offset % step !== 0) throw misaligned('The offset', settings.offset, step, who, 'offset');
}

const alignment: Rule = (settings, site) => {
  const trimsDevice = site?.role === 'device' && directionShares(settings).trim > 0;
  if (!site || !(settings.direct || trimsDevice)) return;
  const { directAlignment, filesystem } = site.info;
  if (directAlignment === null) throw noDirectIo(site.path, filesystem?.type);
  requireMultiples(settings, directAlignment, `${settings.direct ? 'O_DIRECT' : 'a trim'} on ${site.path}`);
};

const roomForEachJob: Rule = (settings) => {
  const { smallest, largest } = blockBounds(settings);
  const parts = settings.sharing === 'split' ? settings.jobs : 1;
  if (splitRegion(settings, smallest, parts, parts - 1).size >= largest) return;
  throw new IodynoError(
    'TARGET_TOO_SMALL',
    `The region of ${exactSize(settings.size)} has no room for a block of ${exactSize(largest)}${parts > 1 ? ` for each of ${plural(parts, 'job')}` : ''}`,
    `Give a size of at least ${sizeInWords(Math.ceil(largest / smallest) * smallest * parts)}, or a smaller blockSize`,
  );
};

const trimSupport: Rule = (settings, site) => {
  if (directionShares(settings).trim === 0 || site?.role !== 'device' || site.info.device?.supportsTrim !== false)
    return;
  throw new IodynoError('TARGET_UNSUPPORTED', `${site.path} does not support trim`, 'Choose another pattern or device');
};

const polling: Rule = ({ tuning, direct }) => {
  if (tuning.ioPoll && !direct) throw invalid('tuning.ioPoll', true, 'It polls the device, so it needs direct: true');
};

const cpusExist: Rule = ({ cpus }, _site, { allowedCpus }) => {
  const absent = allowedCpus ? cpus?.find((cpu) => !allowedCpus.includes(cpu)) : undefined;
  if (absent === undefined) return;
  throw new IodynoError(
    'INVALID_OPTION',
    `This process may not run on CPU ${absent}`,
    `Give cpus from ${allowedCpus?.join(', ')}`,
  );
};

const verifiable: Rule = (settings) => {
  if (!settings.verify) return;
  const refuse = (what: string, remedy: string): never => {
    throw new IodynoError('INVALID_OPTION', `verify does not work with ${what}`, remedy);
  };
  if (!doesIo(settings.engine)) refuse(`the ${settings.engine} engine, which stores nothing`, 'Choose another engine');
  if (directionShares(settings).write === 0) {
    refuse('a workload that writes nothing', 'To check what an earlier run wrote, use verify() or `iodyno verify`');
  }
  if (typeof settings.blockSize !== 'number') refuse('a mix of block sizes', 'Give one blockSize');
  if (settings.sharing === 'overlap' && settings.jobs > 1) refuse('jobs that overlap', "Use sharing: 'split'");
  if (settings.distribution !== null && settings.distribution !== 'permutation') {
    refuse('a distribution that repeats blocks', "Use distribution: 'permutation'");
  }
  if (typeof settings.data === 'object' && settings.data?.dedupePercent) {
    refuse('duplicate blocks, since each says where it belongs', 'Drop dedupePercent');
  }
  requireMultiples(settings, 512, 'verify');
};

export const RULES: readonly Rule[] = [alignment, roomForEachJob, trimSupport, polling, cpusExist, verifiable];
