// Normal output's report: the jobs' blocks, then the groups, the disks, idleness and our diagnostics.
import { printable } from '../../report/write/printable.js';
import type { FioDiagnostic, IdlenessFigures, RunFigures } from './figures.js';
import { entryLines } from './normal-entry.js';
import { bothWays, fixed, type NumberStyle, rateText, sizeText, styleOf } from './numbers.js';
import { type Disk, type DiskLoad, disksOf, type Group, type GroupFlow } from './summary.js';

function groupFlowLine({ name, bytes, bytesPerSecond, rates, runtimesMs }: GroupFlow, style: NumberStyle): string {
  const rate = bothWays(style, (either) => rateText(bytesPerSecond, either));
  const extremes = bothWays(style, (either) => rates.map((each) => rateText(each, either)).join('-'));
  const amount = bothWays(style, (either) => sizeText(bytes, either));
  return `${name.toUpperCase().padStart(7)}: bw=${rate}, ${extremes}, io=${amount}, run=${runtimesMs.join('-')}msec`;
}

function groupLines({ id, flows, options }: Group): string[] {
  const moved = flows.filter((flow) => flow.bytes > 0);
  return ['', `Run status group ${id} (all jobs):`, ...moved.map((flow) => groupFlowLine(flow, styleOf(options)))];
}

function loadText(load: DiskLoad, prefix: string): string {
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
  const own = `  ${disk.name}: ${loadText(disk, '')}`;
  return disk.members ? `  ${own}, ${loadText(disk.members, 'aggr')}` : own;
}

function idlenessLines({ system, cpus }: IdlenessFigures): string[] {
  const each = cpus ? [`  percpu: ${cpus.map(({ idle }) => `${fixed(idle, 2)}%`).join(', ')}`] : [];
  return ['', 'CPU idleness:', `  system: ${fixed(system, 2)}%`, ...each];
}

/** Scripts search the whole output for such things as `read:`, `IOPS=`, `bw=` and ` lat.*avg`; a note has none of them. */
function diagnosticLine({ code, severity, message, workload }: FioDiagnostic): string {
  const text = printable(`${workload && `[${workload}] `}${message}`)
    .replace(/\b(read|write|trim|mixed|error) ?:/gi, '$1 -')
    .replace(/\b(iops|bw|avg|err)=/gi, '$1 ');
  return `  ${code} (${severity}) ${text}`;
}

export function normalReport(run: RunFigures, groups: readonly Group[]): string {
  const lines = [
    '',
    ...groups.flatMap((group) => group.entries.flatMap((entry) => entryLines(entry, run.nowMs))),
    ...groups.flatMap(groupLines),
    ...(run.disks.length > 0 ? ['', 'Disk stats (read/write):', ...disksOf(run.disks).map(diskLine)] : []),
    ...(run.idleness ? idlenessLines(run.idleness) : []),
    ...(run.diagnostics.length > 0 ? ['', 'Notes from iodyno:', ...run.diagnostics.map(diagnosticLine)] : []),
  ];
  return `${lines.join('\n')}\n`;
}
