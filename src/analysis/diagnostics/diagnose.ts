import { mapYielding } from '../../util/event-loop.js';
import type { Diagnostic } from '../../model/result.js';
import type { Measurement } from '../measurement.js';
import type { Check, Evidence } from './evidence.js';
import { tooFewSamples, unstable } from './figures.js';
import { diagnosePlan } from './planned.js';
import { cpuBound, depthNotReached, rateNotReached } from './load.js';
import {
  firstWriteAllocation,
  neverSynced,
  otherIo,
  readsFromCache,
  stuckIo,
  unwrittenBlocks,
  overlayOnMemory,
  trimsOfNothing,
} from './storage.js';

const CHECKS: readonly Check[] = [
  stuckIo,
  readsFromCache,
  unwrittenBlocks,
  trimsOfNothing,
  firstWriteAllocation,
  neverSynced,
  overlayOnMemory,
  depthNotReached,
  cpuBound,
  rateNotReached,
  otherIo,
  unstable,
  tooFewSamples,
];

/** At most one of each code for a workload, warnings first. */
export async function diagnose(run: Measurement, all: readonly Evidence[]): Promise<Diagnostic[]> {
  const byWorkload = await mapYielding(all, (evidence) =>
    [...diagnosePlan(evidence.planned, evidence.target), ...CHECKS.flatMap((check) => check(evidence, run, all) ?? [])]
      .filter((finding, i, found) => found.findIndex(({ code }) => code === finding.code) === i)
      .map((finding) => ({ ...finding, workload: evidence.planned.name })),
  );
  return byWorkload.flat().toSorted((a, b) => Number(a.severity === 'info') - Number(b.severity === 'info'));
}
