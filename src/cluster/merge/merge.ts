// Many hosts' results as one, in time and memory that grow in step with their number.
import { sumBy } from '../../util/lists.js';
import {
  byOp,
  type ByOp,
  type Cpu,
  type Diagnostic,
  DIRECTIONS,
  type HostFailure,
  type HostResult,
  OPS,
  type ReadBack,
  type Result,
  type Settings,
  type Stats,
  type WorkloadResult,
} from '../../model/result.js';
import { someOf } from '../failures.js';
import { hull, lengthOf, mergeStats, overlap, type Span, spanOf } from './stats.js';
import { findStragglers } from './stragglers.js';

const MOST_BAD_BLOCKS = 10_000;

type Figures = ByOp<Stats> & { cpu: Cpu };

/** The durations are of the hosts together, and of their window. */
async function mergeFigures(
  hosts: readonly HostResult[],
  figuresOf: (host: HostResult) => Figures,
): Promise<Figures & { durationNs: number; windowNs: number }> {
  const parts = hosts.map((host) => ({ figures: figuresOf(host), offsetNs: host.startOffsetNs ?? 0 }));
  const ops = byOp<Stats>(() => null);
  for (const op of OPS) {
    const doers = parts.flatMap(({ figures, offsetNs }) => (figures[op] ? { stats: figures[op], offsetNs } : []));
    if (doers.length > 0) ops[op] = await mergeStats(doers);
  }
  const spans = parts.flatMap(({ figures, offsetNs }): Span[] => {
    const own = OPS.flatMap((op) => (figures[op] ? spanOf({ stats: figures[op], offsetNs }) : []));
    return own.length > 0 ? [own.reduce(hull)] : [];
  });
  const lengthBy = (join: (a: Span, b: Span) => Span): number =>
    spans.length > 0 ? Math.round(lengthOf(spans.reduce(join))) : 0;
  const userNs = sumBy(parts, ({ figures }) => figures.cpu.userNs);
  const systemNs = sumBy(parts, ({ figures }) => figures.cpu.systemNs);
  const ios = sumBy(DIRECTIONS, (direction) => ops[direction]?.ios ?? 0);
  const cpu = { userNs, systemNs, nsPerIo: ios > 0 ? (userNs + systemNs) / ios : null };
  return { ...ops, cpu, durationNs: lengthBy(hull), windowNs: lengthBy(overlap) };
}

/** Of the parts of a shared file, the whole. Where each host has its own file, the first one's. */
function regionOf(parts: readonly Pick<Settings, 'offset' | 'size'>[]): Pick<Settings, 'offset' | 'size'> {
  const { offset, size } = parts[0]!;
  if (parts.every((part) => part.offset === offset)) return { offset, size };
  const from = parts.reduce((least, part) => Math.min(least, part.offset), offset);
  return { offset: from, size: parts.reduce((most, part) => Math.max(most, part.offset + part.size), 0) - from };
}

/** The offsets of bad blocks are in each host's own file. */
function mergeReadBacks(workloads: readonly WorkloadResult[]): ReadBack | null {
  const all = workloads.flatMap(({ verify }) => verify ?? []);
  if (all.length === 0) return null;
  return {
    ...all[0]!,
    size: sumBy(all, ({ size }) => size),
    jobs: sumBy(all, ({ jobs }) => jobs),
    sealed: all.every(({ sealed }) => sealed),
    complete: all.length === workloads.length && all.every(({ complete }) => complete),
    blocks: sumBy(all, ({ blocks }) => blocks),
    durationNs: all.reduce((most, { durationNs }) => Math.max(most, durationNs), 0),
    badBlockCount: sumBy(all, ({ badBlockCount }) => badBlockCount),
    badBlocks: all
      .flatMap(({ badBlocks }) => badBlocks)
      .slice(0, MOST_BAD_BLOCKS)
      .toSorted((a, b) => a.offset - b.offset),
  };
}

async function mergeWorkload(hosts: readonly HostResult[], index: number): Promise<WorkloadResult> {
  const all = hosts.map(({ workloads }) => workloads[index]!);
  const { windowNs: _, ...figures } = await mergeFigures(hosts, ({ workloads }) => workloads[index]!);
  const { name, target, settings } = all[0]!;
  return {
    name,
    target,
    settings: { ...settings, ...regionOf(all.map((one) => one.settings)) },
    ...figures,
    meanQueueDepth: sumBy(all, ({ meanQueueDepth }) => meanQueueDepth),
    jobs: all.flatMap(({ jobs }) => jobs),
    verify: mergeReadBacks(all),
  };
}

/** Each kind once, in the words of the first host that had it. */
function mergeDiagnostics(hosts: readonly HostResult[]): Diagnostic[] {
  const kinds = new Map<string, { first: Diagnostic; names: Set<string> }>();
  for (const { name, diagnostics } of hosts) {
    for (const diagnostic of diagnostics) {
      const key = `${diagnostic.code} ${diagnostic.severity} ${diagnostic.workload}`;
      if (!kinds.has(key)) kinds.set(key, { first: diagnostic, names: new Set() });
      kinds.get(key)!.names.add(name);
    }
  }
  return [...kinds.values()].map(({ first, names }) => {
    const [name, ...others] = names;
    const alike = others.length === 0 ? '' : ` (and likewise ${someOf(others)})`;
    return { ...first, message: `On ${name}${alike}: ${first.message}` };
  });
}

/** `hosts` ran the same workloads, and there is at least one. What cannot be added up is the first one's. */
export async function mergeHosts(
  hosts: HostResult[],
  failures: HostFailure[],
  skewErrorNs: number | null,
): Promise<Result> {
  const first = hosts[0]!;
  const statuses = new Set(hosts.map(({ status }) => status));
  const offsets = hosts.flatMap(({ startOffsetNs }) => startOffsetNs ?? []).toSorted((a, b) => a - b);
  const { windowNs, ...figures } = await mergeFigures(hosts, (host) => host);
  const workloads: WorkloadResult[] = [];
  for (const index of first.workloads.keys()) workloads.push(await mergeWorkload(hosts, index));
  return {
    kind: 'result',
    schemaVersion: 1,
    status: failures.length > 0 || statuses.has('failed') ? 'failed' : statuses.has('stopped') ? 'stopped' : 'complete',
    startedAt: first.startedAt,
    system: first.system,
    target: first.target,
    clock: first.clock,
    ...figures,
    workloads,
    diagnostics: mergeDiagnostics(hosts),
    cluster: {
      startSkewNs: offsets.length > 0 ? offsets.at(-1)! - offsets[0]! : null,
      skewErrorNs: offsets.length > 0 ? skewErrorNs : null,
      windowNs,
      stragglers: findStragglers(hosts),
      failures,
    },
    hosts,
  };
}
