// Refusals that every face makes.
import { createError, type IodynoError } from '../model/errors.js';
import { action, anyOf, option } from '../model/remedy.js';
import { count } from '../util/format.js';

export function noDirectIo(path: string, filesystem: string | undefined): IodynoError {
  return createError(
    'DIRECT_IO_UNSUPPORTED',
    `${path} is on a filesystem${filesystem ? ` (${filesystem})` : ''} that does not support O_DIRECT`,
    anyOf('choose a target on a disk', action`set ${option('direct', false)} to measure through the page cache`),
  );
}

/** `subject` starts the message. `key` is the workload option that sets `value`, if there is one. */
export function misaligned(
  subject: string,
  value: number,
  step: number,
  requiredBy: string,
  key?: string,
): IodynoError {
  const problem = `${subject} is ${count(value)} bytes, and ${requiredBy} needs a multiple of ${count(step)}`;
  const aligned = Math.ceil(value / step) * step;
  return createError('MISALIGNED', problem, anyOf(action`use ${key ? option(key, aligned) : aligned}`));
}
