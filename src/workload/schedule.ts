// Which workload runs on which file, and what each file needs first. Pure: the targets' facts are passed in.
import { invalid } from '../input/readers.js';
import { IodynoError } from '../model/errors.js';
import type { Layout } from '../model/options.js';
import { requireBudget, requireSpace } from '../plan/capacity.js';
import { doesIo } from '../plan/engines.js';
import type { Machine, TargetFacts } from '../plan/facts.js';
import type { PlannedFile } from '../plan/run-plan.js';
import { createCounter, sumBy } from '../util/lists.js';
import { compileData } from './compile-jobs.js';
import { estimateBytesWritten, estimateMemory } from './cost.js';
import { requireOneKindOfThread } from './node-fs-limits.js';
import { type Resolved, resolveSettings } from './settings.js';
import { type TargetRequest, writePolicy } from './target.js';
import { changesData, isRandom, type WorkloadRequest } from './workload.js';

export interface ResolvedWorkload extends Resolved {
  name: string;
  request: WorkloadRequest;
  /** An index into the schedule's files. Null for an engine that does no I/O. */
  file: number | null;
}

/** The most thorough first. */
const LAYOUTS: readonly Layout[] = ['written', 'allocated', 'none'];

function chooseAction(
  { role, existing }: TargetFacts,
  size: number,
  layout: Layout,
  isShaped: boolean,
): PlannedFile['action'] {
  if (!existing) return 'create';
  if (role !== 'kept') return size > existing.size ? 'extend' : 'use';
  const isLaidOut = layout === 'none' || existing.holes + (layout === 'written' ? existing.unwritten : 0) === 0;
  // Zeros left by an earlier run would make storage that compresses look faster.
  return existing.size >= size && isLaidOut && (isShaped || !existing.isShaped) ? 'use' : 'replace';
}

function planFile(target: TargetFacts, workloads: readonly ResolvedWorkload[]): PlannedFile {
  const users = workloads.map(({ settings }) => settings);
  const needed = Math.max(...users.map(({ offset, size }) => offset + size));
  const contents = LAYOUTS.find((one) => users.some((user) => user.layout === one)) ?? 'written';
  const isShaped = users.some(({ data }) => data !== null && data !== 'random');
  const action = chooseAction(target, needed, contents, isShaped);
  const before = action === 'create' || action === 'replace' ? null : target.existing;
  const layoutFrom = before?.size ?? 0;
  const size = Math.max(needed, layoutFrom);
  const reserved = contents === 'none' ? 0 : size - layoutFrom;
  const holes = (before ? before.holes + before.shared : 0) + (size - layoutFrom - reserved);
  const filled = sumBy(users, (user) => Math.min(user.size, estimateBytesWritten(user)));
  const freed = action === 'replace' && target.existing ? target.existing.size - target.existing.holes : 0;
  // Each workload that writes has already passed the guard with its own target's destroyData.
  const destroyData = workloads.some(({ request }) => request.target?.destroyData);
  return {
    target,
    group: null,
    action,
    size,
    writable: action !== 'use' || users.some(changesData),
    policy: writePolicy(destroyData, target.role),
    direct: users.some(({ direct }) => direct),
    isSynced: users.some(({ sync }) => sync !== null),
    layout: { contents, data: compileData(users[0]?.data ?? 'random'), syncs: true },
    layoutFrom,
    isShaped,
    newBytes: reserved + Math.min(holes, filled) - freed,
  };
}

/** A sequential pass with no block size of its own gets the largest that divides the region. */
function coverRegion(request: WorkloadRequest, offset: number, size: number): WorkloadRequest {
  const fitting = [20, 19, 18, 17, 16, 15, 14, 13, 12].map((power) => 2 ** power).find((block) => size % block === 0);
  const blockSize = request.blockSize ?? (isRandom(request.pattern) ? null : (fitting ?? 4096));
  return { ...request, offset, size, blockSize };
}

const sumBuffers = (workloads: readonly ResolvedWorkload[], { pageBytes }: Machine): number =>
  sumBy(workloads, ({ settings }) => estimateMemory(settings, pageBytes));

function requireBuffers(workloads: readonly ResolvedWorkload[], machine: Machine): void {
  requireBudget({ buffers: sumBuffers(workloads, machine) }, machine);
}

function requireSoleWriter(workloads: readonly ResolvedWorkload[]): void {
  for (const one of workloads.filter(({ settings }) => settings.verify)) {
    const { offset, size } = one.settings;
    const writer = workloads.find(
      (other) =>
        other !== one &&
        other.file === one.file &&
        changesData(other.settings) &&
        other.settings.offset < offset + size &&
        offset < other.settings.offset + other.settings.size,
    );
    if (!writer) continue;
    const problem = `'${writer.name}' would write over blocks that '${one.name}' verifies`;
    throw new IodynoError('INVALID_OPTION', problem, 'Give each its own offset and size');
  }
}

export class Schedule {
  readonly files: PlannedFile[];
  readonly prepare: ResolvedWorkload[];
  readonly rounds: ResolvedWorkload[][];
  readonly #lookUp: (request: TargetRequest) => TargetFacts;
  readonly #files = new Map<string, { index: number; target: TargetFacts }>();

  /** Each of `rounds` is a set of workloads that run together. Rounds share files, so a sweep lays out once. */
  constructor(
    rounds: readonly WorkloadRequest[][],
    prepare: readonly WorkloadRequest[],
    lookUp: (request: TargetRequest) => TargetFacts,
    machine: Machine,
  ) {
    this.#lookUp = lookUp;
    this.rounds = rounds.map((round) => this.round(round, machine));
    this.prepare = prepare.flatMap((request, i) => this.#preparation(request, i, machine));
    const all = [...this.prepare, ...this.rounds.flat()];
    this.files = [...this.#files.values()].map(({ index, target }) =>
      planFile(
        target,
        all.filter(({ file }) => file === index),
      ),
    );
    const steps = [...this.rounds, ...this.prepare.map((step) => [step])];
    requireSpace(this.files, machine, Math.max(0, ...steps.map((step) => sumBuffers(step, machine))));
  }

  /** Resolves workloads that run together. It may be called again later, for new seeds or other settings. */
  round(requests: readonly WorkloadRequest[], machine: Machine): ResolvedWorkload[] {
    const countScratchUser = createCounter();
    const countName = createCounter();
    const workloads = requests.map((request) => {
      const target = this.#findTarget(request);
      // Each workload of a round gets its own scratch file.
      const file = target && this.#fileIndex(target, target.role === 'scratch' ? countScratchUser(target.key) : 1);
      const name = request.name ?? request.pattern;
      const nth = countName(name);
      return { name: nth > 1 ? `${name} ${nth}` : name, request, file, ...resolveSettings(request, target, machine) };
    });
    requireBuffers(workloads, machine);
    requireSoleWriter(workloads);
    requireOneKindOfThread(workloads.map(({ settings }) => settings));
    return workloads;
  }

  #findTarget({ target, engine }: WorkloadRequest): TargetFacts | null {
    return target && doesIo(engine) ? this.#lookUp(target) : null;
  }

  #fileIndex(target: TargetFacts, nth: number): number {
    const key = `${target.key}#${nth}`;
    if (!this.#files.has(key)) this.#files.set(key, { index: this.#files.size, target });
    return this.#files.get(key)!.index;
  }

  /** One run for each file that it prepares: the files of its own target, or else all that are measured. */
  #preparation(request: WorkloadRequest, position: number, machine: Machine): ResolvedWorkload[] {
    if (request.background)
      throw invalid(`prepare[${position}].background`, true, 'Preparations run one by one: drop it');
    const name = request.name ?? `prepare ${position + 1}`;
    const own = this.#findTarget(request);
    if (own) this.#fileIndex(own, 1);
    const files = [...this.#files.values()].filter(({ index, target }) =>
      own ? target.key === own.key : this.rounds.some((round) => round.some(({ file }) => file === index)),
    );
    return (doesIo(request.engine) ? files : [null]).map((file) => {
      const measured = this.rounds.flat().filter((workload) => workload.file === file?.index);
      // With no region of its own, it covers what will be measured.
      const end = Math.max(...measured.map(({ settings }) => settings.offset + settings.size));
      const start = Math.min(...measured.map(({ settings }) => settings.offset));
      const inherits = request.size === null && request.offset === 0 && measured.length > 0;
      const placed = inherits ? coverRegion(request, start, end - start) : request;
      const resolved = resolveSettings(placed, file?.target ?? null, machine);
      // The measured workload decides how scratch is laid out.
      resolved.settings.layout = measured[0]?.settings.layout ?? resolved.settings.layout;
      const workload = { name, request: placed, file: file?.index ?? null, ...resolved };
      requireBuffers([workload], machine);
      return workload;
    });
  }
}
