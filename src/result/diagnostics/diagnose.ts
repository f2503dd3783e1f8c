import type { Diagnostic } from '../../contract/result.js';
import type { Measurement } from '../measurement.js';
import type { Check, Evidence } from './evidence.js';
import { tooFewSamples, unstable } from './figures.js';
import { foresee } from './foreseen.js';
import { cpuBound, depthNotReached, rateNotReached } from './load.js';
import { firstWriteAllocation, neverSynced, otherIo, readsFromCache, stuckIo, unwrittenBlocks } from './storage.js';

const CHECKS: readonly Check[] = [
  stuckIo,
  readsFromCache,
  unwrittenBlocks,
  firstWriteAllocation,
  neverSynced,
  depthNotReached,
  cpuBound,
  rateNotReached,
  otherIo,
  unstable,
  tooFewSamples,
];

/** At most one of each code for a workload, warnings first. */
export function diagnose(run: Measurement, all: readonly Evidence[]): Diagnostic[] {
  return all
    .flatMap((evidence) =>
      [...foresee(evidence.planned, evidence.target), ...CHECKS.flatMap((check) => check(evidence, run, all) ?? [])]
        .filter((finding, i, found) => found.findIndex(({ code }) => code === finding.code) === i)
        .map((finding) => ({ ...finding, workload: evidence.planned.name })),
    )
    .toSorted((a, b) => Number(a.severity === 'info') - Number(b.severity === 'info'));
}
