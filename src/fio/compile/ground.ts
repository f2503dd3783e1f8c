// What the jobs' names stand for. Looking changes nothing.
import { existsSync, type Stats, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { IodynoError } from '../../model/errors.js';
import type { TargetInfo } from '../../model/system.js';
import type { FileFacts, Handle } from '../../backend/operations.js';
import { describeTarget } from '../../target/describe.js';
import { guardSharedDevice } from '../../target/guards.js';
import type { Handles } from '../../target/handles.js';
import type { Host } from '../../target/machine.js';
import { onPath } from './file-calls.js';

export interface Found {
  /** A `stream` is a character device, such as /dev/zero. */
  kind: 'missing' | 'file' | 'folder' | 'device' | 'stream';
  size: number;
  /** Of a device: its place among the ground's handles. It is used through that, and never by its name. */
  file: number | null;
}

export const NOT_THERE: Found = { kind: 'missing', size: 0, file: null };

/** null, zero, full, random and urandom: the character devices that hold nothing. */
const HARMLESS_STREAMS = new Set([0x103, 0x105, 0x107, 0x108, 0x109]);

const INSIST = 'To write to it all the same, pass --allow_mounted_write=1 or set IODYNO_DESTROY_DATA=1';

export class Ground {
  readonly host: Host;
  readonly handles: Handles;
  readonly devices: Handle[] = [];
  /** Of every filesystem and device that a job uses. */
  readonly facts: FileFacts[] = [];
  readonly #plannedSizes = new Map<string, number>();
  readonly #devicesByNumber = new Map<number, Found>();
  readonly #guarded = new Set<number>();
  readonly #targets = new Map<string, TargetInfo>();

  constructor(host: Host, handles: Handles) {
    this.host = host;
    this.handles = handles;
  }

  /** As it will be once the earlier jobs' files are laid out. */
  async look(name: string): Promise<Found> {
    const planned = this.#plannedSizes.get(resolve(name));
    if (planned !== undefined) return { kind: 'file', size: planned, file: null };
    const status = onPath('open', name, () => statSync(name, { throwIfNoEntry: false }));
    if (!status) return NOT_THERE;
    if (status.isBlockDevice()) return this.#device(name, status);
    if (status.isFile()) return { kind: 'file', size: status.size, file: null };
    if (status.isDirectory()) return { ...NOT_THERE, kind: 'folder' };
    if (status.isCharacterDevice()) return { ...NOT_THERE, kind: 'stream' };
    throw new IodynoError('TARGET_UNSUPPORTED', `${name} is a pipe or a socket`, 'Give a file or a device');
  }

  expect(name: string, size: number): void {
    this.#plannedSizes.set(resolve(name), size);
  }

  /** Regular files are written as fio writes them. A device has to be blank and unused. */
  async guardWriting(name: string, { kind, file }: Found): Promise<void> {
    if (kind === 'stream' && !HARMLESS_STREAMS.has(statSync(name).rdev)) {
      throw new IodynoError('WOULD_DESTROY_DATA', `${name} is a character device, which may hold data`, INSIST);
    }
    if (file === null || this.#guarded.has(file)) return;
    await guardSharedDevice(this.handles, this.devices[file]!, name, this.host.mounts, INSIST);
    this.#guarded.add(file);
  }

  /** Where a name is, or will be. */
  async targetOf(name: string, { kind, file }: Found): Promise<TargetInfo> {
    let path = file === null ? resolve(name) : name;
    while (!existsSync(path)) path = dirname(path);
    const key = file === null ? `${statSync(path).dev} ${kind}` : `device ${file}`;
    if (!this.#targets.has(key)) {
      const { facts } = this.devices[file ?? -1] ?? (await this.handles.open('locate', { path }, path));
      this.facts.push(facts);
      this.#targets.set(key, describeTarget(file === null ? 'file' : 'device', name, facts, this.host.mounts));
    }
    return { ...this.#targets.get(key)!, path: name };
  }

  async #device(name: string, { rdev }: Stats): Promise<Found> {
    if (!this.#devicesByNumber.has(rdev)) {
      const { file } = await this.handles.open('locate', { path: name }, name);
      const handle = await this.handles.open('reopen', { file, writable: false, exclusive: false }, name);
      this.#devicesByNumber.set(rdev, { kind: 'device', size: handle.facts.size, file: this.devices.push(handle) - 1 });
    }
    return this.#devicesByNumber.get(rdev)!;
  }
}
