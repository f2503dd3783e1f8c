import { type ErrorCode, IodynoError, REFUSAL_CODES } from '../model/errors.js';
import type { HostFailure } from '../model/result.js';
import { count, list, plural } from '../util/format.js';

const MOST_NAMED = 8;
const MOST_CAUSES = 5;

export function someOf(names: readonly string[]): string {
  const others = names.length - MOST_NAMED;
  return list(others > 0 ? [...names.slice(0, MOST_NAMED), `${count(others)} more`] : names);
}

/** Hosts that failed in the same words are named together. */
function errorOf(code: ErrorCode, problem: string, failures: readonly HostFailure[]): IodynoError {
  const hostsOf = new Map<string, string[]>();
  for (const { host, message } of failures) hostsOf.set(message, [...(hostsOf.get(message) ?? []), host]);
  const causes = [...hostsOf].slice(0, MOST_CAUSES).map(([message, hosts]) => `On ${someOf(hosts)}: ${message}`);
  const others = [...hostsOf.values()].slice(MOST_CAUSES).flat();
  if (others.length > 0) causes.push(`See also ${someOf(others)}.`);
  return new IodynoError(code, problem, causes.join(' ').replace(/\.$/, ''));
}

/** It is HOST_FAILED, unless every host had the same trouble: then it is what a run on one of them would give. */
export function hostsFailed(failures: readonly HostFailure[], hosts: number): IodynoError {
  const { code } = failures[0]!;
  const isGeneral = failures.length === hosts && failures.every((failure) => failure.code === code);
  const verb = isGeneral && (REFUSAL_CODES as readonly string[]).includes(code) ? 'refused' : 'failed';
  return errorOf(
    isGeneral ? code : 'HOST_FAILED',
    `${count(failures.length)} of ${plural(hosts, 'host')} ${verb}`,
    failures,
  );
}

/** For refusals that hold for the whole run, whichever hosts made them. */
export function requireNone(refusals: readonly HostFailure[]): void {
  if (refusals.length > 0) throw errorOf(refusals[0]!.code, 'Nothing was written on any host', refusals);
}
