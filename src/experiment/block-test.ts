// Builds the test case of some block workloads.
import { requireEnd } from '../workload/endless.js';
import { resolveWorkloads } from '../workload/run-options.js';
import { resolveBlockSize } from '../workload/settings.js';
import type { TargetRequest } from '../workload/target.js';
import { requireRepeatable } from '../workload/trace.js';
import { measuredFromNs, requestedDurationNs, type WorkloadRequest } from '../workload/workload.js';
import { formatTestId, type Shape, formatTestTitle, formatVariant } from '../analysis/scorecard/parameters.js';
import type { BlockTestCase } from './experiment.js';

export interface BlockTestOptions extends Partial<Omit<BlockTestCase, 'title'>> {
  /** Null to generate the title from the workloads. */
  title: string | null;
  requests: BlockTestCase['requests'];
  repeat: BlockTestCase['repeat'];
}

export function requestShape(request: WorkloadRequest): Shape {
  const { pattern, queueDepth, jobs } = request;
  return { pattern, blockSize: resolveBlockSize(request), queueDepth, jobs };
}

/** The start of a test's id, such as `write-8192-q1-j1+randread-4096-q8-j1`. */
export const formatShapesId = (requests: readonly WorkloadRequest[]): string =>
  requests.map((request) => formatTestId(requestShape(request))).join('+');

/** The default id is the workloads' shapes, followed by `parameters`. */
export function buildBlockTest(options: BlockTestOptions, target: TargetRequest | null): BlockTestCase {
  const { repeat, parameters = {}, wholePasses = false, tracked = false } = options;
  const resolved = resolveWorkloads(options.requests, target);
  const shapes = resolved.map(requestShape);
  const id = options.id ?? formatShapesId(resolved) + formatVariant(parameters);
  const title = options.title ?? shapes.map(formatTestTitle).join(' with ');
  requireEnd(resolved, 'workload', `the test '${title}'`);
  resolved.forEach(requireRepeatable);
  const requests = resolved.map((request) => ({ ...request, name: (resolved.length > 1 && request.name) || title }));
  return { id, title, parameters, repeat, requests, wholePasses, tracked };
}

/** The length of one run, before defaults are applied. Infinite if a foreground workload has no duration. */
export function requestedRunNs({ requests }: BlockTestCase): number {
  const foreground = requests.filter(({ background }) => !background);
  return Math.max(...foreground.map((request) => measuredFromNs(request) + requestedDurationNs(request)));
}
