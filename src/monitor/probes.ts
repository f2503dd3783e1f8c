// A monitor's workloads: endless, and light unless they say otherwise.
import type { Inspection } from '../exec/executor.js';
import { needsDefaultSize } from '../exec/fit-size.js';
import { isRecord, type Reader } from '../input/readers.js';
import { createError, type IodynoError } from '../model/errors.js';
import { action, anyOf, asGiven, option, optionName } from '../model/remedy.js';
import { firstAutoEngine } from '../plan/engines.js';
import { isUserData } from '../plan/facts.js';
import { WORKLOAD_OPTIONS } from '../workload/options.js';
import { readWorkloads, resolveWorkloads } from '../workload/run-options.js';
import type { TargetRequest } from '../workload/target.js';
import { createNamer, listOptionsInUse, readWorkload, type WorkloadRequest } from '../workload/workload.js';

const MIB = 2 ** 20;
const SCRATCH_MIB = 16;
const BLOCK_BYTES = 4096;
const ONE_A_SECOND = WORKLOAD_OPTIONS.rate.read({ iops: 1 }, 'rate');
/** These end a workload, or need it to end. */
export const FINITE_KEYS = ['duration', 'bytes', 'ios', 'background', 'verify', 'trace', 'speed'] as const;

export interface ProbeRequest extends WorkloadRequest {
  name: string;
  /** The default write, which is left out where it would take destroyData. */
  isOptional?: boolean;
}

function endless(key: string): IodynoError {
  const problem = `A monitor runs until it is stopped, so it cannot take ${optionName(key)}`;
  return createError('INVALID_OPTION', problem, anyOf(action`drop ${asGiven(key)}`));
}

function toProbe(request: WorkloadRequest, name: string): ProbeRequest {
  const finite = FINITE_KEYS.find((key) => request[key] && request[key] !== 'forever');
  if (finite) throw endless(finite);
  const isPaced = request.thinkTime ?? (request.reads?.rate && request.writes?.rate);
  return {
    ...request,
    name,
    duration: 'forever',
    blockSize: request.blockSize ?? BLOCK_BYTES,
    rate: request.rate ?? (isPaced ? null : ONE_A_SECOND),
    isProbe: true,
  };
}

/** The default read and write, each with the given settings. */
function readDefaultProbes(settings: Record<string, unknown>, key: string): ProbeRequest[] {
  const given = readWorkload({ ...settings, pattern: 'randwrite' }, key);
  const prefix = given.name === null ? '' : `${given.name} `;
  const sync = given.sync ?? { call: 'fdatasync', every: 1 };
  return [
    toProbe({ ...given, pattern: 'randread', sync: null, data: null }, `${prefix}read`),
    { ...toProbe({ ...given, sync }, `${prefix}write`), isOptional: given.sync === null && given.data === null },
  ];
}

/** Each gets a name of its own, since that is what tells their metrics apart. */
export const readProbes: Reader<ProbeRequest[]> = (value = {}, key) => {
  // Before the workloads are read, which would ask for a trace.
  if ([value].flat().some((one) => isRecord(one) && one.pattern === 'replay' && !one.trace)) {
    const remedy = anyOf(action`set ${option('pattern', 'randread')}`);
    throw createError('INVALID_OPTION', 'A monitor runs until it is stopped, so it cannot replay a trace', remedy);
  }
  if (isRecord(value) && value.pattern === undefined) return readDefaultProbes(value, key);
  const nameUniquely = createNamer();
  return readWorkloads(value, key).map((request) => toProbe(request, nameUniquely(request)));
};

export const withTarget = (probes: readonly ProbeRequest[], target: TargetRequest | null): ProbeRequest[] =>
  resolveWorkloads(probes, target) as ProbeRequest[];

/** The probes as far as they can be looked up without a write being refused. */
export const asInspected = (probes: readonly ProbeRequest[]): WorkloadRequest[] =>
  probes.map((probe) => (probe.isOptional ? { ...probe, pattern: 'randread' } : probe));

/** At depth 1 a blocking call is the lightest, and containers that forbid io_uring then give no warning. */
function chooseProbeEngine(probe: ProbeRequest, { missingAddon }: Inspection): ProbeRequest['engine'] {
  const needsQueue = probe.queueDepth > 1 || listOptionsInUse(probe, 'needsRing').length > 0;
  return probe.engine !== 'auto' || needsQueue || missingAddon ? probe.engine : firstAutoEngine('trims');
}

/** Fills in the defaults that depend on the targets and the machine. `inspection` is that of `asInspected(probes)`. */
export function fitProbes(probes: readonly ProbeRequest[], inspection: Inspection): ProbeRequest[] {
  const allowed = probes
    .map((probe, i) => ({ probe, facts: inspection.targets[i] }))
    .filter(({ probe, facts }) => !(probe.isOptional && isUserData(facts) && !probe.target?.destroyData));
  const unsized = allowed.filter(({ probe, facts }) => probe.size === null && facts && needsDefaultSize(probe, facts));
  const size = Math.max(1, Math.floor(SCRATCH_MIB / unsized.length)) * MIB;
  return allowed.map((one) => ({
    ...one.probe,
    engine: chooseProbeEngine(one.probe, inspection),
    size: unsized.includes(one) ? size : one.probe.size,
  }));
}
