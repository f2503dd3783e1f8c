// Decides whether something that exists may be written. Each face gives its policy.
import { setTimeout } from 'node:timers/promises';
import type { Handle } from '../backend/operations.js';
import { createError, IodynoError } from '../model/errors.js';
import type { Remedy } from '../model/remedy.js';
import { attachedLoops, findDeviceUsers, overlappingDevices } from '../os/linux/device-users.js';
import { findDevice } from '../os/linux/device.js';
import type { Mount } from '../os/linux/mounts.js';
import type { WritePolicy } from '../plan/run-plan.js';
import { exactSize, list } from '../util/format.js';
import { failedWith, type Handles } from './handles.js';
import type { ResolvedTarget } from './locate.js';
import { findSignature, identifyContents, SIGNATURE_BYTES } from './signatures.js';

const CLAIMED = 'it or a partition is mounted in another namespace, or held by the kernel or another program';
const RELEASE_IT =
  'Even destroyData does not allow that. Release it first, or test a directory on its filesystem instead';

/** null, zero, full, random and urandom: the character devices that hold nothing. */
const EMPTY_CHARACTER_DEVICES = new Set(['1:3', '1:5', '1:7', '1:8', '1:9']);

function inUse(path: string, how: string, remedy: Remedy = RELEASE_IT): IodynoError {
  return createError('DEVICE_IN_USE', `${path} is in use, and will not be written: ${how}`, remedy);
}

/** The kernel refuses a device that anything has claimed, and refuses other claims while we hold it. */
export async function openExclusive(
  handles: Handles,
  { found, path }: ResolvedTarget,
  writable: boolean,
): Promise<Handle> {
  try {
    return await handles.open('reopen', { file: found!.file, writable, exclusive: true }, path);
  } catch (error) {
    throw failedWith(error, 'EBUSY') ? inUse(path, CLAIMED) : error;
  }
}

/** Once layout has made the missing directories, such a path could name a file that exists. */
function requireCertainPath({ path, uncertainty }: ResolvedTarget, { allows, remedy }: WritePolicy): void {
  if (uncertainty === 'parent')
    throw new IodynoError(
      'TARGET_NOT_FOUND',
      `${path} has '..' after a directory that does not exist`,
      "Give the path without '..'",
    );
  if (uncertainty === 'link' && allows === 'nothing')
    throw createError(
      'WOULD_DESTROY_DATA',
      `${path} goes through a dangling link, and this run would write through it`,
      remedy,
    );
}

export class WriteGuard {
  readonly #handles: Handles;
  readonly #mounts: readonly Mount[];
  readonly #passed = new Set<string>();
  #loops: Promise<{ name: string; identity: string }[]> | undefined;

  constructor(handles: Handles, mounts: readonly Mount[]) {
    this.#handles = handles;
    this.#mounts = mounts;
  }

  /** Throws unless the policy lets the run change or delete the target. */
  async check(target: ResolvedTarget, policy: WritePolicy): Promise<void> {
    const { existing, role, key } = target;
    const { allows } = policy;
    requireCertainPath(target, policy);
    const isUnguarded = allows === 'anything' || (allows === 'blank' && role !== 'device' && role !== 'character');
    if (!existing || isUnguarded || this.#passed.has(`${allows} ${key}`)) return;
    await this.#check(target, policy);
    this.#passed.add(`${allows} ${key}`);
  }

  async #check(target: ResolvedTarget, { allows, remedy }: WritePolicy): Promise<void> {
    const { role, path, existing, deviceNumber } = target;
    const wouldOverwrite = (contents: string): IodynoError =>
      createError(
        'WOULD_DESTROY_DATA',
        `${path} ${contents}, and this run would ${target.opensByPath ? 'change or delete' : 'write over'} it`,
        remedy,
      );
    if (role === 'character') {
      if (allows === 'unused' || EMPTY_CHARACTER_DEVICES.has(deviceNumber)) return;
      throw wouldOverwrite('is a character device, which may hold data');
    }

    const users = await this.#findUsers(target);
    if (users.length > 0) throw inUse(path, list(users), allows === 'blank' ? remedy : undefined);
    if (allows === 'unused' || role === 'kept') return;
    if (role !== 'device')
      throw wouldOverwrite(role === 'file' ? `exists, with ${exactSize(existing!.size)} in it` : 'exists');

    const start = await this.#readStart(target);
    if (allows === 'nothing' || findSignature(start)) throw wouldOverwrite(`holds ${identifyContents(start)}`);
    if (await this.#isClaimed(target)) throw inUse(path, CLAIMED, remedy);
  }

  async #findUsers({ role, identity, deviceNumber }: ResolvedTarget): Promise<string[]> {
    const device = role === 'device' ? findDevice(deviceNumber) : null;
    const identities = device ? overlappingDevices(device) : [identity];
    const loops = (await (this.#loops ??= this.#listLoops())).filter((loop) => identities.includes(loop.identity));
    return [
      ...(device ? findDeviceUsers(device.own, this.#mounts) : []),
      ...loops.map(({ name }) => `the loop device ${name} is attached to it`),
    ];
  }

  // A loop device does not claim its backing file or device, so the kernel would let that be written under its users.
  async #listLoops(): Promise<{ name: string; identity: string }[]> {
    const loops = attachedLoops();
    const paths = loops.map(({ backingPath }) => backingPath);
    // A path in another namespace, or one that we may not see, has no identity.
    const statuses = paths.length > 0 ? await this.#handles.act('statPaths', { paths }, paths[0]!) : [];
    return loops.flatMap(({ name }, i) => (statuses[i]!.identity ? { name, identity: statuses[i]!.identity } : []));
  }

  async #readStart({ found, path }: ResolvedTarget): Promise<Uint8Array> {
    const { file } = await this.#handles.openForReading(found!.file, path);
    return this.#handles.act('read', { file, offset: 0, size: SIGNATURE_BYTES }, path);
  }

  // The claim is released at once. Another run that makes the same test also holds it for a moment, so we retry.
  async #isClaimed(target: ResolvedTarget): Promise<boolean> {
    for (const waitMs of [0, 10, 30, 100]) {
      if (waitMs > 0) await setTimeout(waitMs * (1 + Math.random()));
      try {
        await this.#handles.close([(await openExclusive(this.#handles, target, false)).file]);
        return false;
      } catch (error) {
        if (!(error instanceof IodynoError && error.code === 'DEVICE_IN_USE')) throw error;
      }
    }
    return true;
  }
}
