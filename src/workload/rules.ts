// Rules that span several keys, or a key and the target: one function per rule.
import { createError } from '../model/errors.js';
import { type Action, action, anyOf, asGiven, byFace, option, optionName } from '../model/remedy.js';
import type { Settings } from '../model/result.js';
import { exactSize, plural } from '../util/format.js';
import { invalid } from '../input/readers.js';
import { directionShares } from './workload.js';
import { blockBounds, listBlockSizes, splitRegion } from '../plan/region.js';
import { misaligned, noDirectIo } from '../plan/rules.js';
import { requiredAlignment } from '../plan/direct-io.js';
import { doesIo } from '../plan/engines.js';
import type { Machine, TargetFacts } from '../plan/facts.js';

type Rule = (settings: Settings, target: TargetFacts | null, machine: Machine) => void;

function requireMultiples(settings: Settings, step: number, requiredBy: string): void {
  const sizes = listBlockSizes(settings);
  const key = sizes.length === 1 ? 'blockSize' : undefined;
  for (const { size } of sizes) if (size % step !== 0) throw misaligned('The block size', size, step, requiredBy, key);
  if (settings.offset % step !== 0) throw misaligned('The offset', settings.offset, step, requiredBy, 'offset');
}

const alignment: Rule = (settings, target) => {
  const trimsDevice = target?.role === 'device' && directionShares(settings).trim > 0;
  if (!target || !(settings.direct || trimsDevice)) return;
  const step = requiredAlignment(target.info, directionShares(settings).read === 1);
  if (step === null) throw noDirectIo(target.path, target.info.filesystem?.type);
  requireMultiples(settings, step, `${settings.direct ? 'O_DIRECT' : 'a trim'} on ${target.path}`);
};

const roomForEachJob: Rule = (settings) => {
  const { smallest, largest } = blockBounds(settings);
  const parts = settings.sharing === 'split' ? settings.jobs : 1;
  if (splitRegion(settings, smallest, parts, parts - 1).size >= largest) return;
  throw createError(
    'TARGET_TOO_SMALL',
    `The region of ${exactSize(settings.size)} has no room for a block of ${exactSize(largest)}${parts > 1 ? ` for each of ${plural(parts, 'job')}` : ''}`,
    anyOf(
      action`give at least ${option('size', Math.ceil(largest / smallest) * smallest * parts)}`,
      action`lower ${option('blockSize')}`,
    ),
  );
};

const trimSupport: Rule = (settings, target) => {
  if (directionShares(settings).trim === 0 || target?.role !== 'device' || target.info.device?.supportsTrim !== false)
    return;
  throw createError(
    'TARGET_UNSUPPORTED',
    `${target.path} does not support trim`,
    anyOf('choose another device', action`change ${option('pattern')}`),
  );
};

const pollingIsDirect: Rule = ({ tuning, direct }) => {
  if (tuning.ioPoll && !direct)
    throw invalid(
      'tuning.ioPoll',
      true,
      anyOf(action`it polls the device, so set ${option('direct', true)}`, 'drop it'),
    );
};

const cpusExist: Rule = ({ cpus }, _target, { allowedCpus }) => {
  const absent = allowedCpus ? cpus?.find((cpu) => !allowedCpus.includes(cpu)) : undefined;
  if (absent === undefined) return;
  const remedy = anyOf(action`give ${option('cpus')} from ${allowedCpus!.join(', ')}`);
  throw createError('INVALID_OPTION', `This process may not run on CPU ${absent}`, remedy);
};

const verifiable: Rule = (settings) => {
  if (!settings.verify) return;
  const refuse = (what: string, change: Action): never => {
    const remedy = anyOf(change, action`drop ${asGiven('verify')}`);
    throw createError('INVALID_OPTION', `${optionName('verify')} does not work with ${what}`, remedy);
  };
  if (!doesIo(settings.engine)) refuse(`the ${settings.engine} engine, which stores nothing`, 'choose another engine');
  if (directionShares(settings).write === 0) {
    refuse(
      'a workload that writes nothing',
      `check what an earlier run wrote with ${byFace('verify()', '`iodyno verify`')}`,
    );
  }
  if (typeof settings.blockSize !== 'number') refuse('a mix of block sizes', action`give one ${option('blockSize')}`);
  if (settings.sharing === 'overlap' && settings.jobs > 1)
    refuse('jobs that overlap', action`use ${option('sharing', 'split')}`);
  if (settings.distribution !== null && settings.distribution !== 'permutation') {
    refuse('a distribution that repeats blocks', action`use ${option('distribution', 'permutation')}`);
  }
  if (typeof settings.data === 'object' && settings.data?.dedupePercent) {
    refuse('duplicate blocks, since each block holds its own offset', action`drop ${asGiven('data.dedupePercent')}`);
  }
  requireMultiples(settings, 512, 'verify');
};

export const RULES: readonly Rule[] = [alignment, roomForEachJob, trimSupport, pollingIsDirect, cpusExist, verifiable];
