// Normal output's report: the jobs' blocks, then the groups, the disks, idleness and our diagnostics.
import { printable } from '../../util/printable.js';
import type { Diagnostic } from '../../model/result.js';
import type { IdlenessFigures, RunFigures } from './figures.js';
import { entryLines } from './normal-entry.js';
import { inBothBases, fixed, type NumberStyle, formatRate, formatSize, numberStyle } from './numbers.js';
import {
  type Disk,
  type DiskStats,
  summarizeDisks,
  type ReportingGroup,
  type GroupDirectionSummary,
} from './summary.js';

function groupDirectionLine(
  { name, bytes, bytesPerSecond, rates, runtimesMs }: GroupDirectionSummary,
  style: NumberStyle,
): string {
  const rate = inBothBases(style, (either) => formatRate(bytesPerSecond, either));
  const extremes = inBothBases(style, (either) => rates.map((each) => formatRate(each, either)).join('-'));
  const amount = inBothBases(style, (either) => formatSize(bytes, either));
  return `${name.toUpperCase().padStart(7)}: bw=${rate}, ${extremes}, io=${amount}, run=${runtimesMs.join('-')}msec`;
}

function groupLines({ id, directions, options }: ReportingGroup): string[] {
  const moved = directions.filter((direction) => direction.bytes > 0);
  return [
    '',
    `Run status group ${id} (all jobs):`,
    ...moved.map((direction) => groupDirectionLine(direction, numberStyle(options))),
  ];
}

function formatDiskStats(load: DiskStats, prefix: string): string {
  return [
    `${prefix}ios=${load.readIos}/${load.writeIos}`,
    // fio drops a letter here.
    `${prefix.slice(0, -1)}sectors=${load.readSectors}/${load.writeSectors}`,
    `${prefix}merge=${load.readMerges}/${load.writeMerges}`,
    `${prefix}ticks=${load.readTicks}/${load.writeTicks}`,
    `${prefix}in_queue=${load.queueTicks}`,
    `${prefix}util=${fixed(load.utilization, 2)}%`,
  ].join(', ');
}

function diskLine(disk: Disk): string {
  const own = `  ${disk.name}: ${formatDiskStats(disk, '')}`;
  return disk.members ? `  ${own}, ${formatDiskStats(disk.members, 'aggr')}` : own;
}

function idlenessLines({ system, cpus }: IdlenessFigures): string[] {
  const each = cpus ? [`  percpu: ${cpus.map(({ idle }) => `${fixed(idle, 2)}%`).join(', ')}`] : [];
  return ['', 'CPU idleness:', `  system: ${fixed(system, 2)}%`, ...each];
}

/** Scripts search the whole output for such things as `read:`, `IOPS=`, `bw=` and ` lat.*avg`; a note must not match. */
function diagnosticLine({ code, severity, message, workload }: Diagnostic): string {
  const text = printable(`${workload && `[${workload}] `}${message}`)
    .replace(/\b(read|write|trim|mixed|error) ?:/gi, '$1 -')
    .replace(/\b(iops|bw|avg|err)=/gi, '$1 ');
  return `  ${code} (${severity}) ${text}`;
}

export function formatNormalReport(run: RunFigures, groups: readonly ReportingGroup[]): string {
  const lines = [
    '',
    ...groups.flatMap((group) => group.entries.flatMap((entry) => entryLines(entry, run.nowMs))),
    ...groups.flatMap(groupLines),
    ...(run.disks.length > 0 ? ['', 'Disk stats (read/write):', ...summarizeDisks(run.disks).map(diskLine)] : []),
    ...(run.idleness ? idlenessLines(run.idleness) : []),
    ...(run.diagnostics.length > 0 ? ['', 'Notes from iodyno:', ...run.diagnostics.map(diagnosticLine)] : []),
  ];
  return `${lines.join('\n')}\n`;
}
