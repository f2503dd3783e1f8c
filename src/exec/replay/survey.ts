// Reads the traces that are arrays or files in full, before any I/O.
import { waitOrAbandon } from '../../backend/client.js';
import { DIRECTIONS } from '../../model/result.js';
import type { TraceTotals } from '../../model/trace.js';
import type { ResolvedTarget } from '../../target/locate.js';
import { identifySideFiles, requireOwnFiles } from '../../target/own-files.js';
import { MAX_BLOCKING_MS, yieldToEventLoop } from '../../util/event-loop.js';
import type { Schedule } from '../../workload/schedule.js';
import { requireRepeatable, type TraceExtent, type TraceRequest, traceSource } from '../../workload/trace.js';
import type { WorkloadRequest } from '../../workload/workload.js';
import type { RunContext } from '../context.js';
import { TraceBounds } from './trace-bounds.js';
import { type Entry, isSync, TraceReader, TRIM, UNTIMED, WRITE } from './trace-reader.js';

const COUNTS = ['reads', 'writes', 'trims', 'syncs', 'syncs'] as const;

async function readAll(reader: TraceReader, visit: (entry: Entry) => void, { controller }: RunContext): Promise<void> {
  const visitAll = (entry: Entry): boolean => {
    visit(entry);
    return true;
  };
  try {
    while (await waitOrAbandon(reader.readFor(MAX_BLOCKING_MS, visitAll), controller.stopSignal)) {
      await yieldToEventLoop();
      controller.throwIfStopped();
    }
  } finally {
    await waitOrAbandon(reader.close(), controller.stopSignal);
  }
}

async function survey(trace: TraceRequest, context: RunContext): Promise<Pick<TraceRequest, 'totals' | 'extent'>> {
  const totals: TraceTotals = { reads: 0, writes: 0, trims: 0, syncs: 0, bytesWritten: 0, lastAtNs: null };
  const alignment = { read: 2 ** 20, write: 2 ** 20, trim: 2 ** 20 };
  const extent: TraceExtent = { files: 1, end: 0, longest: 0, alignment };
  const add = (entry: Entry): void => {
    const { action, file, offset, length, atNs } = entry;
    totals[COUNTS[action]!]++;
    if (atNs !== UNTIMED) totals.lastAtNs = atNs;
    extent.files = Math.max(extent.files, file + 1);
    if (isSync(entry)) return;
    if (action === WRITE) totals.bytesWritten += length;
    if (action !== TRIM) extent.longest = Math.max(extent.longest, length);
    extent.end = Math.max(extent.end, offset + length);
    const direction = DIRECTIONS[action]!;
    while (offset % alignment[direction] !== 0 || length % alignment[direction] !== 0) alignment[direction] /= 2;
  };
  await readAll(new TraceReader(trace), add, context);
  return { totals, extent };
}

/** Fills in the totals and extent of each array and file. `requests` are all that will run. */
export async function surveyTraces(requests: readonly WorkloadRequest[], context: RunContext): Promise<void> {
  const firstUses = new Map<unknown, TraceRequest>();
  for (const request of requests) {
    const { trace } = request;
    if (!trace) continue;
    const first = firstUses.get(traceSource(trace));
    if (first) {
      requireRepeatable(request);
      Object.assign(trace, { totals: first.totals, extent: first.extent });
      continue;
    }
    firstUses.set(traceSource(trace), trace);
    const isStored = trace.file !== null || Array.isArray(trace.entries);
    if (isStored && !trace.totals) Object.assign(trace, await survey(trace, context));
  }
}

/** Refuses the first entry of an array or a file that does not fit its workload, and a run that would overwrite a trace. */
export async function checkTraces({ files, prepare, rounds }: Schedule, context: RunContext): Promise<void> {
  const paths = new Set<string>();
  for (const workload of [...prepare, ...rounds.flat()]) {
    const { trace } = workload.request;
    if (!trace) continue;
    if (trace.file !== null) paths.add(trace.file);
    // A preparation runs once for each set of files.
    if (prepare.some((other) => other !== workload && other.request.trace === trace))
      requireRepeatable(workload.request);
    const bounds = new TraceBounds(workload, files[workload.files[0] ?? -1]?.target ?? null);
    if (!trace.extent || bounds.holds(trace.extent)) continue;
    const reader = new TraceReader(trace);
    await readAll(reader, (entry) => bounds.check(entry, reader), context);
  }
  const inputs = [...paths].map((path) => ({ path, use: 'input', what: 'the trace' }) as const);
  // A side file's key is its identity, and a pinned target's has more in it.
  const written = files.map((file) => ({
    ...file,
    target: { ...file.target, key: (file.target as ResolvedTarget).identity },
  }));
  const sideFiles = await identifySideFiles(inputs, context.targets);
  await requireOwnFiles({ files: written, sideFiles }, context.targets);
}
