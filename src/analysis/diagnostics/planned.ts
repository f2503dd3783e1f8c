// What the settings and the target alone give away, so that a plan can say it too.
import type { Settings } from '../../model/result.js';
import type { TargetInfo } from '../../model/system.js';
import { list, plural } from '../../util/format.js';
import { isInMemory } from '../../plan/facts.js';
import { isSynchronous } from '../../workload/compile-jobs.js';
import { directionShares } from '../../workload/workload.js';
import type { NamedSettings } from '../measurement.js';
import { type Finding, note, warning } from './evidence.js';

type Foresight = (planned: NamedSettings, target: TargetInfo) => Finding | null;

const memoryName = ({ filesystem, device }: TargetInfo): string => device?.disk ?? filesystem?.type ?? '';

const readsFromNoDevice: Foresight = ({ settings }, target) => {
  if (directionShares(settings).read === 0) return null;
  if (settings.engine === 'null') {
    return warning(
      'READS_NOT_FROM_DEVICE',
      'The null engine reads nothing, so this is the speed of iodyno itself. Choose another engine to measure a disk.',
    );
  }
  if (!isInMemory(target)) return null;
  return warning(
    'READS_NOT_FROM_DEVICE',
    `The target is memory (${memoryName(target)}), so no disk was read. Choose a target on a disk.`,
  );
};

const writesNotDurable: Foresight = ({ settings }, target) => {
  const code = 'WRITES_NOT_DURABLE';
  if (directionShares(settings).write === 0) return null;
  if (settings.engine === 'null') {
    return warning(
      code,
      'The null engine writes nothing, so this is the speed of iodyno itself. Choose another engine to measure a disk.',
    );
  }
  if (isInMemory(target)) {
    return warning(
      code,
      `The target is memory (${memoryName(target)}), so neither writes nor syncs reach a disk. Choose a target on a disk.`,
    );
  }
  if (settings.sync !== null) return null;
  if (!settings.direct) {
    return warning(
      code,
      "Buffered writes are never flushed, so this is the speed of the page cache. Use direct I/O, or sync: { call: 'fsync', every: 'end' } (--fsync end).",
    );
  }
  if (target.device?.writeCache !== 'write back') return null;
  return note(
    code,
    `${target.device.disk} has a volatile write cache, so these writes could be lost with the power. To measure durable writes, set sync (--fdatasync 1).`,
  );
};

function whyShallow(settings: Settings): string | null {
  const { engine, direct, sync, queueDepth, thinkTime } = settings;
  if (directionShares(settings).trim > 0) return 'A trim blocks, so each job has one in flight. Use more jobs.';
  if (engine === 'node-fs') return 'The node-fs engine has one I/O in flight for each job. Use more jobs.';
  if (isSynchronous(settings))
    return `The ${engine} engine has one I/O in flight for each job. Use engine io_uring or libaio, or more jobs.`;
  if (engine === 'posixaio') {
    return "The C library serves each job's file with one thread, so the device sees one I/O at a time. Use engine io_uring or libaio, or more jobs.";
  }
  if (engine === 'libaio' && !direct) {
    return 'Without O_DIRECT, libaio finishes each I/O inside the call that submits it, so the device sees one at a time. Use direct I/O, or engine io_uring.';
  }
  if (thinkTime && thinkTime.every < queueDepth) {
    return `The queue drains for a pause after every ${plural(thinkTime.every, 'I/O')}. Pause less often, or use more jobs.`;
  }
  const every = sync !== null && typeof sync === 'object' && sync.every !== 'end' ? sync.every : Infinity;
  return every < queueDepth * directionShares(settings).write
    ? `The queue drains for a sync after every ${every} writes. Sync less often, or use more jobs.`
    : null;
}

const depthOutOfReach: Foresight = ({ settings }) => {
  const why = settings.queueDepth > 1 && settings.engine !== 'null' ? whyShallow(settings) : null;
  return why === null ? null : warning('DEPTH_NOT_REACHED', `A depth of ${settings.queueDepth} was asked for. ${why}`);
};

const layered: Foresight = (_, { layers }) =>
  layers.length === 0
    ? null
    : note(
        'LAYERED_STORAGE',
        `Between iodyno and the disk lies ${list(layers)}. The figures are for the whole stack; to see the disk alone, test a plain filesystem on it.`,
      );

const engineFallback: Foresight = ({ settings, fellBack }) =>
  fellBack
    ? warning(
        'ENGINE_FALLBACK',
        settings.engine === 'node-fs'
          ? `'auto' chose node-fs, which is slower and has no queue. ${settings.engineReason}.`
          : `${settings.engineReason}, so 'auto' chose ${settings.engine}. Allow io_uring, or name the engine to accept this.`,
      )
    : null;

const unusedOptions: Foresight = ({ settings, unusedKeys }) =>
  unusedKeys.length === 0
    ? null
    : note(
        'OPTION_UNUSED',
        `The ${settings.pattern} pattern makes no use of ${list(unusedKeys, 'or')}. Drop it, or choose another pattern.`,
      );

const FORESIGHTS = [readsFromNoDevice, writesNotDurable, depthOutOfReach, engineFallback, layered, unusedOptions];

export function diagnosePlan(planned: NamedSettings, target: TargetInfo): Finding[] {
  return FORESIGHTS.flatMap((foresight) => foresight(planned, target) ?? []);
}
