// Builds the test case of some block workloads.
import { resolveWorkloads } from '../workload/run-options.js';
import { resolveBlockSize } from '../workload/settings.js';
import type { TargetRequest } from '../workload/target.js';
import type { WorkloadRequest } from '../workload/workload.js';
import { formatTestId, type Shape, formatTestTitle } from '../analysis/scorecard/parameters.js';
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

/** The default id is the first workload's shape, followed by `parameters`. */
export function buildBlockTest(options: BlockTestOptions, target: TargetRequest | null): BlockTestCase {
  const { repeat, parameters = {}, wholePasses = false, tracked = false } = options;
  const resolved = resolveWorkloads(options.requests, target);
  const shapes = resolved.map(requestShape);
  const id = options.id ?? formatTestId(shapes[0]!, parameters);
  const title = options.title ?? shapes.map(formatTestTitle).join(' with ');
  const requests = resolved.map((request) => ({ ...request, name: (resolved.length > 1 && request.name) || title }));
  return { id, title, parameters, repeat, requests, wholePasses, tracked };
}

/** The length of one run, before defaults are applied. Infinite if a foreground workload has no duration. */
export function requestedRunNs({ requests }: BlockTestCase): number {
  const foreground = requests.filter(({ background }) => !background);
  return Math.max(
    ...foreground.map(({ warmup, duration }) => warmup + (typeof duration === 'number' ? duration : Infinity)),
  );
}
