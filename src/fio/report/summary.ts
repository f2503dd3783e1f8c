// The arithmetic that all formats share: clones become the entries and the groups of a report.
import { groupBy, sumBy } from '../../util/lists.js';
import { type Direction, DIRECTIONS } from '../../model/result.js';
import type { LatencySummary } from '../../backend/operations.js';
import { addSummaries } from '../../analysis/histogram.js';
import { buildDiskCounters, type DiskCounters } from '../../os/linux/disk-stat.js';
import type { FioJob, FioOptions } from '../parse/types.js';
import {
  addSampleStats,
  latencyBands,
  NO_SAMPLES,
  type Percentages,
  toPercentages,
  type SampleStats,
  summarizeSamples,
} from './distribution.js';
import type { CloneFigures, DirectionFigures, DiskFigures, FioFailure } from './figures.js';

/** A direction, or all of them together (unified_rw_reporting). */
export type ReportDirection = Direction | 'mixed';

export interface DirectionSummary {
  name: ReportDirection;
  bytes: number;
  ios: number;
  shortIos: number;
  runtimeMs: number;
  bytesPerSecond: number;
  iops: number;
  slat: LatencySummary | null;
  clat: LatencySummary | null;
  lat: LatencySummary | null;
  bandwidthSamples: SampleStats;
  iopsSamples: SampleStats;
  groupBytesPerSecond: number;
}

/** One block of normal output, one of JSON's jobs, one terse line. */
export interface Entry {
  clones: CloneFigures[];
  /** It speaks for the others wherever a setting or a figure does not add up. */
  first: CloneFigures;
  options: FioOptions;
  /** False after create_only, and while the job waits its turn. */
  hasRun: boolean;
  failure: FioFailure | null;
  /** Null unless the job may go on after errors. */
  ignoredErrors: number | null;
  /** Those that unified_rw_reporting asks for, idle ones too. */
  directions: DirectionSummary[];
  sync: LatencySummary | null;
  fsyncs: number;
  runtimeMs: number;
  userPercent: number;
  systemPercent: number;
  contextSwitches: number;
  majorFaults: number;
  minorFaults: number;
  depths: Percentages;
  submits: Percentages;
  completions: Percentages;
  bands: ReturnType<typeof latencyBands>;
}

export interface GroupDirectionSummary {
  name: ReportDirection;
  bytes: number;
  bytesPerSecond: number;
  /** The least and the greatest among its entries. */
  rates: [number, number];
  runtimesMs: [number, number];
}

export interface Group {
  id: number;
  options: FioOptions;
  entries: Entry[];
  /** Only those that ran. */
  directions: GroupDirectionSummary[];
}

const DEPTH_LABELS = ['1', '2', '4', '8', '16', '32', '>=64'];
const BATCH_LABELS = ['0', '4', '8', '16', '32', '64', '>=64'];

const range = (values: readonly number[]): [number, number] => [Math.min(...values), Math.max(...values)];
const perSecond = (amount: number, ms: number): number => (ms > 0 ? (amount * 1000) / ms : 0);
const mergeLatencies = (tallies: readonly (LatencySummary | null)[]): LatencySummary | null =>
  tallies.filter((tally) => tally?.count).reduce(addSummaries, null);

function summarizeDirection(name: ReportDirection, clones: readonly CloneFigures[]): DirectionSummary {
  const directions = name === 'mixed' ? DIRECTIONS : [name];
  const parts = clones.flatMap((clone) => directions.flatMap((direction) => clone[direction] ?? []));
  const spread = (of: (part: DirectionFigures) => DirectionFigures['iops']): SampleStats =>
    parts.map((part) => summarizeSamples(of(part))).reduce(addSampleStats, NO_SAMPLES);
  const bytes = sumBy(parts, (part) => part.bytes);
  const ios = sumBy(parts, (part) => part.ios);
  const runtimeMs = parts.reduce((most, part) => Math.max(most, Math.ceil(part.runtimeNs / 1e6), 1), 0);
  return {
    name,
    bytes,
    ios,
    shortIos: sumBy(parts, (part) => part.shortIos),
    runtimeMs,
    bytesPerSecond: Math.floor(perSecond(bytes, runtimeMs)),
    iops: perSecond(ios, runtimeMs),
    slat: mergeLatencies(parts.map((part) => part.slat)),
    clat: mergeLatencies(parts.map((part) => part.clat)),
    lat: mergeLatencies(parts.map((part) => part.lat)),
    bandwidthSamples: spread((part) => part.bandwidth),
    iopsSamples: spread((part) => part.iops),
    groupBytesPerSecond: 0,
  };
}

/** Its sampled bandwidth, in percent of its group's. fio rounds the one down to whole KiB/s or, in terse, the other. */
export function percentOfGroup(
  { bandwidthSamples: { mean }, groupBytesPerSecond }: DirectionSummary,
  isTerse = false,
): number {
  const total = groupBytesPerSecond / 1024;
  const [own, all] = isTerse ? [mean, Math.floor(total)] : [Math.floor(mean), total];
  return all > 0 ? Math.min((own * 100) / all, 100) : 0;
}

function reportedDirections({ unified_rw_reporting: unified }: FioOptions): ReportDirection[] {
  return [...(unified === 'mixed' ? [] : DIRECTIONS), ...(unified === 'none' ? [] : (['mixed'] as const))];
}

function summarizeEntry(clones: CloneFigures[]): Entry {
  const first = clones[0]!;
  const { options } = first.job;
  const total = (of: (clone: CloneFigures) => number): number => sumBy(clones, of);
  const runtimeNs = total((clone) => clone.runtimeNs);
  const ofRuntime = (ns: number): number => (runtimeNs > 0 ? (ns / runtimeNs) * 100 : 0);
  const bins = (labels: string[], key: 'depths' | 'submits' | 'completions'): Percentages =>
    toPercentages(
      labels,
      labels.map((_, i) => total((clone) => clone[key][i] ?? 0)),
      0.1,
    );
  const flows = reportedDirections(options).map((name) => summarizeDirection(name, clones));
  const forgives = options.continue_on_error !== 'none' || options.ignore_error !== null;
  const mixed = flows.find((flow) => flow.name === 'mixed');
  return {
    clones,
    first,
    options,
    hasRun: flows.some((flow) => flow.runtimeMs > 0),
    failure: clones.find((clone) => clone.failure)?.failure ?? null,
    ignoredErrors: forgives ? total((clone) => clone.ignoredErrors) : null,
    directions: flows,
    sync: mergeLatencies(clones.map((clone) => clone.sync)),
    fsyncs: total((clone) => clone.fsyncs),
    runtimeMs: total((clone) => Math.floor(clone.runtimeNs / 1e6)),
    userPercent: ofRuntime(total((clone) => clone.userNs)),
    systemPercent: ofRuntime(total((clone) => clone.systemNs)),
    contextSwitches: total((clone) => clone.contextSwitches),
    majorFaults: total((clone) => clone.majorFaults),
    minorFaults: total((clone) => clone.minorFaults),
    depths: bins(DEPTH_LABELS, 'depths'),
    submits: bins(BATCH_LABELS, 'submits'),
    completions: bins(BATCH_LABELS, 'completions'),
    bands: latencyBands(mixed ? mixed.clat : mergeLatencies(flows.map((flow) => flow.clat))),
  };
}

function summarizeGroupDirection(name: ReportDirection, entries: readonly Entry[]): GroupDirectionSummary[] {
  const named = (entry: Entry): DirectionSummary[] =>
    entry.directions.filter((flow) => flow.name === name && flow.runtimeMs > 0);
  const flows = entries.flatMap(named);
  if (flows.length === 0) return [];
  const bytes = sumBy(flows, (flow) => flow.bytes);
  const bytesPerSecond = Math.floor(perSecond(bytes, range(flows.map((flow) => flow.runtimeMs))[1]));
  for (const flow of flows) flow.groupBytesPerSecond = bytesPerSecond;
  // Beside its directions, the extremes of a mixed flow are theirs.
  const ranged = entries.flatMap((entry) =>
    name === 'mixed' && entry.options.unified_rw_reporting === 'both'
      ? entry.directions.filter((flow) => flow.name !== name && flow.runtimeMs > 0)
      : named(entry),
  );
  const rates = range(ranged.map((flow) => flow.bytesPerSecond));
  return [{ name, bytes, bytesPerSecond, rates, runtimesMs: range(ranged.map((flow) => flow.runtimeMs)) }];
}

/**
 * The clones of each entry of fio's report, in the report's order. `clones` has one item for each clone, in job order.
 * A clone with group_reporting joins the previous entry of its reporting group. A clone with stats=0 is in no entry.
 */
export function splitIntoEntries<Clone extends { job: FioJob }>(clones: readonly Clone[]): Clone[][] {
  const entries: Clone[][] = [];
  for (const clone of clones) {
    const { options, group } = clone.job;
    if (!options.stats) continue;
    const previous = entries.at(-1);
    if (options.group_reporting && previous?.[0]!.job.group === group) previous.push(clone);
    else entries.push([clone]);
  }
  return entries;
}

export function summarizeGroups(clones: readonly CloneFigures[]): Group[] {
  return groupBy(clones, ({ job }) => job.group).map((members) => {
    // The group's line takes its units from the last job.
    const { group: id, options } = members.at(-1)!.job;
    const entries = splitIntoEntries(members).map(summarizeEntry);
    const directions = [...DIRECTIONS, 'mixed' as const].flatMap((name) => summarizeGroupDirection(name, entries));
    return { id, options, entries, directions };
  });
}

export interface DiskStats extends DiskCounters {
  utilization: number;
}

export interface Disk extends DiskStats {
  name: string;
  /** Over the disks that it is built on: the mean of each counter, and the greatest utilization. */
  members: DiskStats | null;
}

export function summarizeDisks(disks: readonly DiskFigures[]): Disk[] {
  const utilization = ({ busyTicks, elapsedMs }: DiskFigures): number =>
    elapsedMs > 0 ? Math.min((busyTicks * 100) / elapsedMs, 100) : 0;
  return disks.map((disk) => {
    const below = disks.filter((other) => disk.members.includes(other.name));
    const mean = (key: keyof DiskCounters): number => Math.floor(sumBy(below, (other) => other[key]) / below.length);
    const members =
      below.length > 0 ? { ...buildDiskCounters(mean), utilization: Math.max(...below.map(utilization)) } : null;
    return { ...disk, utilization: utilization(disk), members };
  });
}
