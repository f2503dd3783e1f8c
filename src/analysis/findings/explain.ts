import type { Finding, Scorecard } from '../../model/scorecard.js';
import { isInMemory, NO_TARGET } from '../../plan/facts.js';
import { cpuBound, isCpuBound } from './cpu-bound.js';
import { flatCap } from './flat-cap.js';
import { latencyBound } from './latency-bound.js';
import { linkCeiling } from './link-ceiling.js';
import { type Load, loadsOf, numberOf } from './test-summary.js';

/** The page cache takes buffered I/O that is never synced, and its speed says nothing about a disk. */
function mayReachDisk({ test: { parameters } }: Load): boolean {
  const syncs = 'sync' in parameters || ('sync.call' in parameters && parameters['sync.every'] !== 'end');
  return parameters.engine !== 'null' && (parameters.direct !== false || syncs);
}

/** What sets the pace of these tests, worked out from their parameters and metrics. */
export function computeFindings({ system, tests }: Pick<Scorecard, 'system' | 'tests'>): Finding[] {
  // The reasoning is about one machine's queue, CPUs and link, so it does not hold for a total over hosts.
  const loads = loadsOf(tests).filter(({ isPaced, test }) => !isPaced && (numberOf(test, 'hosts') ?? 1) === 1);
  const isMemory = system && isInMemory({ ...NO_TARGET, filesystem: system.filesystem, device: system.device });
  const ofDisk = isMemory ? [] : loads.filter(mayReachDisk);
  const waiting = ofDisk.filter((load) => load.depth !== 1 || !isCpuBound(load, system));
  const link = linkCeiling(ofDisk, system);
  return [
    ...latencyBound(waiting, system),
    ...(link.length > 0 ? link : flatCap(ofDisk, system)),
    ...cpuBound(loads, system),
  ];
}
