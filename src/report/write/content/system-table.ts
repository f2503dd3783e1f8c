import type { Scorecard } from '../../../model/scorecard.js';
import type { SystemInfo } from '../../../model/system.js';
import { formatNumber, plural, size } from '../../../util/format.js';
import { joinPhrases } from '../phrases.js';
import { hostsOf } from './hosts.js';

type Traits = Record<string, string | null | undefined>;

/** These say when and how it was measured. They differ as a matter of course, so a difference is not marked. */
const CIRCUMSTANCES = ['Target', 'Suite', 'Measured by', 'Source', 'Date'];

/** Published results list these, which have no bearing on a disk. They are shown only where they differ. */
const BYSTANDERS =
  /^(Graphics|Audio|Monitor|Desktop|Display Server|Display Driver|OpenGL|OpenCL|Vulkan|Screen Resolution)$/;

/** Under the Phoronix Test Suite's names where it has one, so that they share rows with a published result's. */
function machineTraits({ cpu, memory, device, filesystem, kernel, arch, hostname, container }: SystemInfo): Traits {
  const link = device?.link;
  return {
    Disk: device && joinPhrases(device.model ?? device.disk, device.sizeBytes ? size(device.sizeBytes) : null),
    'Disk Link': link && joinPhrases(`${link.kind} ${link.speed}`, link.lanes !== null && plural(link.lanes, 'lane')),
    'Disk Scheduler': device?.scheduler,
    'Write Cache': device?.writeCache,
    'File-System': filesystem?.type,
    'Mount Options': filesystem?.options.join(','),
    Processor: `${cpu.model ?? 'unknown'} (${plural(cpu.count, 'core')})`,
    Governor: cpu.governor,
    // The kernel keeps a little more or less for itself from one boot to the next.
    Memory: `${Number((memory.totalBytes / 2 ** 30).toPrecision(2))} GiB`,
    'Container Limits': joinPhrases(
      Boolean(container.memoryBytes) && `${size(container.memoryBytes!)} of memory`,
      Boolean(container.cpus) && `${formatNumber(container.cpus!)} CPUs`,
      ...container.io,
    ),
    Kernel: arch ? `${kernel} (${arch})` : kernel,
    Host: hostname,
  };
}

/** In UTC if the source gave a zone, and else as it stands. Undefined if it gave no date. */
export function dateOf({ startedAt }: Scorecard): string | undefined {
  const ms = Date.parse(/T[\d:.]+$/.test(startedAt) ? `${startedAt}Z` : startedAt);
  return ms > 0 ? new Date(ms).toISOString().slice(0, 19).replace('T', ' ') : undefined;
}

export const toolOf = ({ source, system }: Scorecard): string =>
  [source?.tool ?? 'iodyno', source ? source.version : system?.iodyno].filter(Boolean).join(' ');

export function traitsOf(scorecard: Scorecard): Map<string, string> {
  const { system, systemTable, suite, source, tests } = scorecard;
  const run = tests.find(({ results }) => results[0]?.hosts)?.results[0];
  const hosts = run ? hostsOf(run) : [];
  const traits: Traits = {
    ...(system && machineTraits(system)),
    ...(system &&
      hosts.length > 1 && { Host: `${plural(hosts.length, 'host')}; the other rows are of ${system.hostname}` }),
    ...systemTable,
    Target: suite?.target ?? tests[0]?.results[0]?.target?.path ?? systemTable?.Target,
    Suite:
      suite && joinPhrases(suite.name, `version ${suite.version}`, suite.scale !== 1 && `scaled by ${suite.scale}`),
    'Measured by': toolOf(scorecard),
    Source: joinPhrases(source?.title ?? null, source?.author ?? null, source?.url ?? null),
    Date: dateOf(scorecard)?.slice(0, 16),
  };
  return new Map(Object.entries(traits).flatMap(([name, value]) => (value ? [[name, value] as const] : [])));
}

export interface SystemRow {
  name: string;
  /** One for each system; empty where it does not say. */
  values: string[];
  differs: boolean;
}

export function systemRows(systems: readonly Scorecard[]): SystemRow[] {
  const all = systems.map(traitsOf);
  const names = new Set(all.flatMap((traits) => [...traits.keys()]));
  const traitsFirst = [...[...names].filter((name) => !CIRCUMSTANCES.includes(name)), ...CIRCUMSTANCES];
  return traitsFirst
    .filter((name) => names.has(name))
    .map((name) => {
      const values = all.map((traits) => traits.get(name) ?? '');
      return { name, values, differs: !CIRCUMSTANCES.includes(name) && new Set(values.filter(Boolean)).size > 1 };
    })
    .filter(({ name, differs }) => differs || !BYSTANDERS.test(name));
}
