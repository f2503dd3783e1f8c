// What several text reports say in the same words.
import type { Diagnostic, ReadBack, Settings } from '../../model/result.js';
import type { Finding } from '../../model/scorecard.js';
import type { TargetInfo } from '../../model/system.js';
import { count, formatNumber, plural, size, time } from '../../util/format.js';
import { listBlockSizes } from '../../plan/region.js';

export const joinPhrases = (...parts: readonly (string | null | false)[]): string => parts.filter(Boolean).join(', ');

function rateOf({ rate }: Settings): string | null {
  const caps = [
    rate?.iops && `${formatNumber(rate.iops)} IOPS`,
    rate?.bandwidth && `${formatNumber(rate.bandwidth / 1e6)} MB/s`,
  ].filter(Boolean);
  return rate && `at most ${caps.join(' and ')}${rate.arrival === 'poisson' ? ' (Poisson)' : ''}`;
}

function syncOf({ sync }: Settings): string | null {
  if (sync === null || typeof sync === 'string') return sync;
  return sync.every === 'end' ? `${sync.call} at the end` : `${sync.call} every ${plural(sync.every, 'write')}`;
}

function distributionOf({ distribution }: Settings): string | null {
  if (distribution === null || distribution === 'permutation') return null;
  return typeof distribution === 'string' ? distribution : Object.entries(distribution).flat().join(' ');
}

function dataOf({ data }: Settings): string | null {
  if (data === null || data === 'random') return null;
  return data === 'zeros' ? data : `${data.compressPercent}% compressible, ${data.dedupePercent}% duplicate`;
}

const accessOf = ({ engine, direct }: Settings): string =>
  engine === 'null' ? 'null engine' : `${engine}, ${direct ? 'O_DIRECT' : 'buffered'}`;

export function describeSettings(name: string, settings: Settings): string {
  const { pattern, readPercent, queueDepth, jobs } = settings;
  const parts = [
    readPercent === null ? pattern : `${pattern} (${readPercent}% reads)`,
    `${listBlockSizes(settings)
      .map((block) => size(block.size))
      .join(' / ')} blocks`,
    `depth ${count(queueDepth)}`,
    plural(jobs, 'job'),
    accessOf(settings),
    distributionOf(settings),
    dataOf(settings),
    rateOf(settings),
    settings.thinkTime &&
      `a pause of ${time(settings.thinkTime.durationNs)} every ${plural(settings.thinkTime.every, 'I/O')}`,
    syncOf(settings),
    settings.background && 'in the background',
  ];
  return `${name === pattern ? '' : `${name}: `}${parts.filter(Boolean).join(', ')}`;
}

export function describeRegion(
  { kind, path, filesystem, device }: TargetInfo,
  { size: bytes, offset }: Settings,
): string {
  if (kind === 'none') return 'no target';
  const disk = device && (device.model ? `${device.name}, ${device.model}` : device.name);
  const storage = [filesystem?.type, disk].filter(Boolean).join(' on ');
  const from = offset > 0 ? ` from ${size(offset)}` : '';
  return `${size(bytes)}${from} of ${kind === 'dir' ? 'scratch in ' : ''}${path}${storage && ` (${storage})`}`;
}

/** The same message about several workloads is printed once. */
export function diagnosticLines(diagnostics: readonly Diagnostic[], workloads: number): string[] {
  const about = new Map<string, string[]>();
  for (const { severity, code, message, workload } of diagnostics) {
    const line = `${severity === 'warning' ? 'warning' : 'note'} ${code}\0: ${message}`;
    about.set(line, [...new Set([...(about.get(line) ?? []), workload])]);
  }
  return [...about].map(([line, names]) =>
    line.replace('\0', () => (names.length < workloads ? ` (${names.join('; ')})` : '')),
  );
}

export const findingLines = (findings: readonly Finding[]): string[] => findings.map(({ message }) => `- ${message}`);

export function readBackLines(readBack: ReadBack, mostNamed: number): string[] {
  const { blocks, blockSize, badBlockCount, badBlocks, durationNs } = readBack;
  const inRegion = readBack.size / blockSize;
  const checked =
    blocks < inRegion ? `${count(blocks)} of the region's ${plural(inRegion, 'block')}` : plural(blocks, 'block');
  const named = badBlocks.slice(0, mostNamed);
  return [
    `verify: ${checked} of ${size(blockSize)} read back in ${time(durationNs)}, ${badBlockCount === 0 ? 'all sound' : `${count(badBlockCount)} bad`}${readBack.complete ? '' : ', before the reading was cut short'}`,
    ...named.map(
      ({ kind, offset, meantFor }) =>
        `  offset ${offset}: ${kind}${meantFor === null ? '' : `, meant for offset ${meantFor}`}`,
    ),
    ...(badBlockCount > named.length ? [`  and ${count(badBlockCount - named.length)} more`] : []),
  ];
}
