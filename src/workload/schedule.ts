// Which workload runs on which file, and what each file needs first. Pure: targets come in as sites.
import { sumBy } from '../util/lists.js';
import { IodynoError } from '../model/errors.js';
import type { Layout } from '../model/options.js';
import type { Settings } from '../model/result.js';
import { invalid } from '../input/readers.js';
import type { TargetRequest } from './target.js';
import { changesData, isRandom, type WorkloadRequest } from './workload.js';
import { requireBuffers, requireSpace } from '../plan/capacity.js';
import { estimateBytesWritten } from './cost.js';
import { requireOneKindOfThread } from './node-fs-limits.js';
import { type Resolved, resolveSettings } from './settings.js';
import type { Machine, TargetFacts } from '../plan/facts.js';

export interface PlannedWorkload extends Resolved {
  name: string;
  request: WorkloadRequest;
  /** An index into the schedule's files; null for the null engine. */
  file: number | null;
}

export interface FilePlan {
  target: TargetFacts;
  action: 'create' | 'replace' | 'extend' | 'use';
  size: number;
  writable: boolean;
  layout: Layout;
  data: Settings['data'];
  /** Some workload writes data other than the default, random kind. */
  isShaped: boolean;
  /** Layout goes from here to `size`. */
  layoutFrom: number;
  /** How much of the filesystem's free space it may take. */
  newBytes: number;
}

const THOROUGHNESS: readonly Layout[] = ['written', 'allocated', 'none'];

function actionFor(
  { role, existing }: TargetFacts,
  size: number,
  layout: Layout,
  isShaped: boolean,
): FilePlan['action'] {
  if (!existing) return 'create';
  if (role !== 'kept') return size > existing.size ? 'extend' : 'use';
  const isFit = layout === 'none' || existing.holes + (layout === 'written' ? existing.unwritten : 0) === 0;
  // Zeros that an earlier run left would flatter storage that compresses.
  return existing.size >= size && isFit && (isShaped || !existing.isShaped) ? 'use' : 'replace';
}

function planFile(site: TargetFacts, users: readonly Settings[]): FilePlan {
  const needed = Math.max(...users.map(({ offset, size }) => offset + size));
  const layout = THOROUGHNESS.find((one) => users.some((user) => user.layout === one)) ?? 'written';
  const isShaped = users.some(({ data }) => data !== null && data !== 'random');
  const action = actionFor(site, needed, layout, isShaped);
  const before = action === 'create' || action === 'replace' ? null : site.existing;
  const layoutFrom = before?.size ?? 0;
  const size = Math.max(needed, layoutFrom);
  const reserved = layout === 'none' ? 0 : size - layoutFrom;
  const holes = (before ? before.holes + before.shared : 0) + (size - layoutFrom - reserved);
  const writers = users.filter((user) => estimateBytesWritten(user) > 0);
  const filled = sumBy(writers, (user) => Math.min(user.size, estimateBytesWritten(user)));
  const freed = action === 'replace' && site.existing ? site.existing.size - site.existing.holes : 0;
  return {
    target: site,
    action,
    size,
    writable: action !== 'use' || users.some(changesData),
    layout,
    data: users[0]?.data ?? 'random',
    isShaped,
    layoutFrom,
    newBytes: reserved + Math.min(holes, filled) - freed,
  };
}

/** With no block size of its own, a sequential pass gets the largest that leaves no tail of the region out. */
function covering(request: WorkloadRequest, offset: number, size: number): WorkloadRequest {
  const fitting = [20, 19, 18, 17, 16, 15, 14, 13, 12].map((power) => 2 ** power).find((block) => size % block === 0);
  const blockSize = request.blockSize ?? (isRandom(request.pattern) ? null : (fitting ?? 4096));
  return { ...request, offset, size, blockSize };
}

function requireUndisturbedVerify(workloads: readonly PlannedWorkload[]): void {
  for (const one of workloads.filter(({ settings }) => settings.verify)) {
    const { offset, size } = one.settings;
    const rival = workloads.find(
      (other) =>
        other !== one &&
        other.file === one.file &&
        changesData(other.settings) &&
        other.settings.offset < offset + size &&
        offset < other.settings.offset + other.settings.size,
    );
    if (!rival) continue;
    const problem = `'${rival.name}' would write over blocks that '${one.name}' verifies`;
    throw new IodynoError('INVALID_OPTION', problem, 'Give each its own offset and size');
  }
}

export class Schedule {
  readonly files: FilePlan[];
  readonly prepare: PlannedWorkload[];
  readonly rounds: PlannedWorkload[][];
  readonly #siteOf: (target: TargetRequest) => TargetFacts;
  readonly #slots = new Map<string, { index: number; site: TargetFacts }>();

  /** Each of `rounds` is a set of workloads that run together. Rounds share files, so a sweep lays out once. */
  constructor(
    rounds: readonly WorkloadRequest[][],
    prepare: readonly WorkloadRequest[],
    siteOf: (target: TargetRequest) => TargetFacts,
    machine: Machine,
  ) {
    this.#siteOf = siteOf;
    this.rounds = rounds.map((round) => this.round(round, machine));
    this.prepare = prepare.flatMap((request, i) => this.#preparation(request, i, machine));
    const all = [...this.prepare, ...this.rounds.flat()];
    this.files = [...this.#slots.values()].map(({ index, site }) =>
      planFile(
        site,
        all.filter(({ file }) => file === index).map(({ settings }) => settings),
      ),
    );
    requireSpace(this.files, machine);
  }

  /** Plans workloads that run together. It may be called again later, for fresh seeds or other settings. */
  round(requests: readonly WorkloadRequest[], machine: Machine): PlannedWorkload[] {
    const scratchUsers = new Map<string, number>();
    const names = new Map<string, number>();
    const nextIn = (counts: Map<string, number>, key: string): number =>
      counts.set(key, (counts.get(key) ?? 0) + 1).get(key)!;
    const workloads = requests.map((request) => {
      const site = request.target && request.engine !== 'null' ? this.#siteOf(request.target) : null;
      const file = site && this.#slot(site, site.role === 'scratch' ? nextIn(scratchUsers, site.key) : 1);
      const name = request.name ?? request.pattern;
      const nth = nextIn(names, name);
      return { name: nth > 1 ? `${name} ${nth}` : name, request, file, ...resolveSettings(request, site, machine) };
    });
    requireBuffers(workloads, machine);
    requireUndisturbedVerify(workloads);
    requireOneKindOfThread(workloads.map(({ settings }) => settings));
    return workloads;
  }

  #slot(site: TargetFacts, nth: number): number {
    const key = `${site.key}#${nth}`;
    if (!this.#slots.has(key)) this.#slots.set(key, { index: this.#slots.size, site });
    return this.#slots.get(key)!.index;
  }

  /** One run for each file that it prepares: those of its own target, or else all that are measured. */
  #preparation(request: WorkloadRequest, position: number, machine: Machine): PlannedWorkload[] {
    if (request.background)
      throw invalid(`prepare[${position}].background`, true, 'Preparations run one by one: drop it');
    const name = request.name ?? `prepare ${position + 1}`;
    const own = request.target && request.engine !== 'null' ? this.#siteOf(request.target) : null;
    if (own) this.#slot(own, 1);
    const slots = [...this.#slots.values()].filter(({ index, site }) =>
      own ? site.key === own.key : this.rounds.some((round) => round.some(({ file }) => file === index)),
    );
    return (request.engine === 'null' ? [null] : slots).map((slot) => {
      const measured = this.rounds.flat().filter(({ file }) => file === slot?.index);
      // With no region of its own, it covers what will be measured.
      const end = Math.max(...measured.map(({ settings }) => settings.offset + settings.size));
      const start = Math.min(...measured.map(({ settings }) => settings.offset));
      const inherits = request.size === null && request.offset === 0 && measured.length > 0;
      const placed = inherits ? covering(request, start, end - start) : request;
      const resolved = resolveSettings(placed, slot?.site ?? null, machine);
      // How scratch is made is the measurement's choice.
      resolved.settings.layout = measured[0]?.settings.layout ?? resolved.settings.layout;
      const planned = { name, request: placed, file: slot?.index ?? null, ...resolved };
      requireBuffers([planned], machine);
      return planned;
    });
  }
}
