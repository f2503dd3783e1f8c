// A workload that runs forever is for a run that its caller stops. Where something has to follow it, it is refused.
import { IodynoError } from '../model/errors.js';
import { optionName } from '../model/remedy.js';
import type { WorkloadRequest } from './workload.js';

const isEndless = ({ duration, bytes, ios, trace, background }: WorkloadRequest): boolean =>
  duration === 'forever' && bytes === null && ios === null && trace === null && !background;

/** `key` is the path of the workload or of the list. `what` is what would never end. */
export function requireEnd(requests: readonly WorkloadRequest[], key: string, what: string): void {
  const index = requests.findIndex(isEndless);
  if (index < 0) return;
  const path = `${key}${requests.length > 1 ? `[${index}]` : ''}.duration`;
  const problem = `${optionName(path)} is 'forever', so ${what} would never end`;
  throw new IodynoError('INVALID_OPTION', problem, 'Give a time instead, such as 10s');
}
