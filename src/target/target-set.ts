// The one place where a run's targets are looked up and opened. Looking up changes nothing.
import { readdir } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { callAsync } from '../backend/client.js';
import type { Handle, PathStatus } from '../backend/operations.js';
import type { TargetInfo } from '../model/system.js';
import { doesIo } from '../plan/engines.js';
import { NO_TARGET } from '../plan/facts.js';
import type { WritePolicy } from '../plan/run-plan.js';
import { mapYielding } from '../util/event-loop.js';
import { type TargetRequest, writePolicy } from '../workload/target.js';
import { changesData, type WorkloadRequest } from '../workload/workload.js';
import { describeTarget } from './describe.js';
import { explainFailure } from './failures.js';
import { openExclusive, WriteGuard } from './guards.js';
import type { Handles } from './handles.js';
import { locate, type ResolvedTarget } from './locate.js';
import type { Host } from './machine.js';

const ROLES = { missing: 'file', file: 'file', dir: 'directory', character: 'character', other: 'other' } as const;

export class TargetSet {
  readonly handles: Handles;
  readonly host: Host;
  readonly guard: WriteGuard;
  readonly #byRequest = new Map<string, ResolvedTarget>();
  readonly #devices = new Map<string, ResolvedTarget>();
  readonly #openDevices = new Map<string, Handle>();
  readonly #filesystems = new Map<string, TargetInfo>();

  constructor(handles: Handles, host: Host) {
    this.handles = handles;
    this.host = host;
    this.guard = new WriteGuard(handles, host.mounts);
  }

  /** Pins the workloads' targets by descriptor. Those to be written are guarded at once, so that this refusal comes first. */
  async resolveWorkloads(workloads: readonly WorkloadRequest[], prepare: readonly WorkloadRequest[]): Promise<void> {
    // A preparation with no target of its own runs on every file that is measured.
    const measured = workloads.filter(({ engine }) => doesIo(engine));
    const preparations = prepare.flatMap((one) =>
      one.target ? [one] : measured.map(({ target }) => ({ ...one, target })),
    );
    for (const request of [...workloads, ...preparations]) {
      const { target } = request;
      if (!target) continue;
      const key = JSON.stringify(target);
      if (!this.#byRequest.has(key)) this.#byRequest.set(key, await locate(this.handles, target, this.host.mounts));
      const resolved = this.get(target);
      // Kept scratch may be replaced even for a read.
      if (changesData(request) || target.keep !== null)
        await this.guard.check(resolved, writePolicy(target.destroyData, resolved.role));
    }
  }

  get(request: TargetRequest): ResolvedTarget {
    const target = this.#byRequest.get(JSON.stringify(request));
    if (!target) throw new Error(`iodyno has a bug: ${request.path} was never resolved`);
    return target;
  }

  /**
   * For files that jobs open by path, which may be more than a process can hold open. A block device is still pinned by
   * descriptor, so that a changed link cannot redirect writes to it.
   */
  async resolvePaths(paths: string[]): Promise<ResolvedTarget[]> {
    const statuses = await this.#stat(paths);
    const failed = statuses.findIndex(({ errno }) => errno);
    if (failed >= 0)
      throw explainFailure({ call: 'open', errno: statuses[failed]!.errno, offset: null }, paths[failed]!);
    for (const [i, { kind, device }] of statuses.entries()) {
      if (kind !== 'device' || this.#devices.has(device)) continue;
      const request = { path: paths[i]!, expects: 'device', keep: null, destroyData: false } as const;
      this.#devices.set(device, await locate(this.handles, request, this.host.mounts));
    }
    const infos = await this.#describeFilesystems(paths, statuses);
    return mapYielding(paths, (path, i) => {
      const status = statuses[i]!;
      return status.kind === 'device'
        ? { ...this.#devices.get(status.device)!, path }
        : byPath(path, status, infos[i]!);
    });
  }

  /** Only tells what each path is. Whoever opens one reports what is wrong with it. */
  async identifyPaths(paths: string[]): Promise<ResolvedTarget[]> {
    const statuses = await this.#stat(paths);
    return mapYielding(paths, (path, i) => byPath(path, statuses[i]!, NO_TARGET));
  }

  /** The regular files in a directory and, with `recursive`, in those below it. The names are relative to it. */
  async listFiles(directory: string, recursive: boolean): Promise<string[]> {
    const entries = await this.handles.callFs('open', directory, () => readdir(directory, { withFileTypes: true }));
    const lists: string[][] = [];
    for (const entry of entries) {
      if (entry.isFile()) lists.push([entry.name]);
      if (!recursive || !entry.isDirectory()) continue;
      const below = await this.listFiles(`${directory}/${entry.name}`, true);
      lists.push(below.map((name) => `${entry.name}/${name}`));
    }
    return lists.flat();
  }

  /** Under the policy `unused`, a device that is written is held exclusively. Its jobs all share one handle. */
  async openExisting(target: ResolvedTarget, writable: boolean, policy?: WritePolicy): Promise<Handle> {
    const reopen = (forWriting: boolean): Promise<Handle> =>
      this.handles.open('reopen', { file: target.found!.file, writable: forWriting, exclusive: false }, target.path);
    if (target.role !== 'device') return reopen(writable);
    const exclusive = writable && policy?.allows === 'unused';
    const key = `${target.key} ${exclusive}`;
    if (!this.#openDevices.has(key))
      this.#openDevices.set(key, await (exclusive ? openExclusive(this.handles, target, true) : reopen(false)));
    return this.#openDevices.get(key)!;
  }

  /** Throws if anything holds the device. */
  async probeExclusive(target: ResolvedTarget): Promise<void> {
    await openExclusive(this.handles, target, false);
  }

  /** Deletes regular files and, with `directories`, empty directories. It is clean-up, so a stop does not cancel it. */
  remove(paths: string[], directories: boolean = false): Promise<{ index: number; errno: number } | null> {
    return callAsync('removePaths', { paths, directories });
  }

  async #stat(paths: string[]): Promise<PathStatus[]> {
    return paths.length > 0 ? this.handles.act('statPaths', { paths }, paths[0]!) : [];
  }

  /** A missing path is on the filesystem of its nearest existing ancestor. Paths on one filesystem share one description. */
  async #describeFilesystems(paths: readonly string[], statuses: readonly PathStatus[]): Promise<TargetInfo[]> {
    const parents = [
      ...new Set(paths.filter((_, i) => statuses[i]!.kind === 'missing').map((path) => dirname(resolve(path)))),
    ];
    const ofParents = parents.length > 0 ? await this.#describeFilesystems(parents, await this.#stat(parents)) : [];
    const byParent = new Map(parents.map((parent, i) => [parent, ofParents[i]!]));
    const infos: TargetInfo[] = [];
    for (const [i, path] of paths.entries()) {
      const { kind, device } = statuses[i]!;
      const key = `${kind} ${device}`;
      if (kind !== 'missing' && kind !== 'device' && !this.#filesystems.has(key)) {
        const { facts } = await this.handles.open('locate', { path }, path);
        this.#filesystems.set(key, describeTarget('file', path, facts, this.host.mounts));
      }
      infos.push(this.#filesystems.get(key) ?? byParent.get(dirname(resolve(path))) ?? NO_TARGET);
    }
    return infos;
  }
}

function byPath(path: string, { kind, size, identity, device }: PathStatus, info: TargetInfo): ResolvedTarget {
  const isMissing = kind === 'missing';
  return {
    key: isMissing ? resolve(path) : identity,
    role: kind === 'device' ? 'device' : ROLES[kind],
    opensByPath: true,
    path,
    info,
    existing: isMissing ? null : { size: kind === 'file' ? size : 0, holes: 0, unwritten: 0, shared: 0 },
    space: null,
    identity,
    deviceNumber: device,
    found: null,
    directory: null,
  };
}
