// Nothing that exists is written without destroyData, and nothing that is in use is written at all. The fio face has
// a policy of its own, for devices.
import { setTimeout } from 'node:timers/promises';
import { IodynoError } from '../model/errors.js';
import { exactSize, list } from '../util/format.js';
import type { Handle } from '../backend/operations.js';
import { attachedLoops, overlappingDevices, findDeviceUsers } from '../os/linux/device-users.js';
import { findDevice } from '../os/linux/device.js';
import { explainFailure } from './failures.js';
import { failedWith, type Handles } from './handles.js';
import type { ResolvedTarget } from './locate.js';
import type { Mount } from '../os/linux/mounts.js';
import { identifyContents, SIGNATURE_BYTES, findSignature } from './signatures.js';

const CLAIMED = 'it or a partition is mounted in another namespace, or held by the kernel or another program';
const RELEASE_IT = 'Even destroyData does not allow that. Release it first, or test a folder on its filesystem instead';

function inUse(path: string, how: string, remedy: string = RELEASE_IT): IodynoError {
  return new IodynoError('DEVICE_IN_USE', `${path} is in use, and will not be written: ${how}`, remedy);
}

// A loop device makes no claim on what is behind it, so the kernel would let that be written from under its users.
async function loopsOver(handles: Handles, identities: readonly string[]): Promise<string[]> {
  const users: string[] = [];
  for (const { name, backingPath } of attachedLoops()) {
    const backing = await handles.open('locate', { path: backingPath }, backingPath).catch((error: unknown) => {
      // It may be in another namespace, or not ours to see.
      if (error instanceof IodynoError) return null;
      throw error;
    });
    if (backing) await handles.close([backing.file]);
    if (backing && identities.includes(backing.facts.identity)) users.push(`the loop device ${name} is attached to it`);
  }
  return users;
}

async function usersOf(handles: Handles, { facts }: Handle, mounts: readonly Mount[]): Promise<string[]> {
  const folders = facts.kind === 'device' ? findDevice(facts.device) : null;
  if (!folders) return loopsOver(handles, [facts.identity]);
  return [...findDeviceUsers(folders.own, mounts), ...(await loopsOver(handles, overlappingDevices(folders)))];
}

async function describeContents(handles: Handles, { file, facts }: Handle, path: string): Promise<string> {
  if (facts.kind === 'file') return `exists, with ${exactSize(facts.size)} in it`;
  const readable = await handles.open('reopen', { file, writable: false, exclusive: false }, path);
  return `holds ${identifyContents(await handles.act('read', { file: readable.file, offset: 0, size: SIGNATURE_BYTES }, path))}`;
}

/** For a place that a workload would change. */
export async function guardWriting(
  handles: Handles,
  place: ResolvedTarget,
  destroyData: boolean,
  mounts: readonly Mount[],
): Promise<void> {
  const { found, path, role } = place;
  if (!found) return;
  const users = await usersOf(handles, found, mounts);
  if (users.length > 0) throw inUse(path, list(users));
  if (destroyData || role === 'kept') return;
  throw new IodynoError(
    'WOULD_DESTROY_DATA',
    `${path} ${await describeContents(handles, found, path)}, and this workload would write over it`,
    `To allow that, pass --destroy-data, or the target { ${role}, destroyData: true }. A folder as the target harms nothing`,
  );
}

// The claim is let go at once. Another run that is making the same test holds it for a moment too.
async function isClaimed(handles: Handles, { file }: Handle, path: string): Promise<boolean> {
  for (const waitMs of [0, 10, 30, 100]) {
    if (waitMs > 0) await setTimeout(waitMs * (1 + Math.random()));
    try {
      await handles.close([(await handles.open('reopen', { file, writable: false, exclusive: true }, path)).file]);
      return false;
    } catch (error) {
      if (!failedWith(error, 'EBUSY')) throw error;
    }
  }
  return true;
}

/** For a device that is written unasked and shared with others: it has to be unused, and hold nothing known. */
export async function guardSharedDevice(
  handles: Handles,
  readable: Handle,
  path: string,
  mounts: readonly Mount[],
  remedy: string,
): Promise<void> {
  const users = await usersOf(handles, readable, mounts);
  if (users.length > 0) throw inUse(path, list(users), remedy);
  const start = await handles.act('read', { file: readable.file, offset: 0, size: SIGNATURE_BYTES }, path);
  const contents = findSignature(start);
  if (contents) {
    throw new IodynoError('WOULD_DESTROY_DATA', `${path} holds ${contents}, and this job would write over it`, remedy);
  }
  if (await isClaimed(handles, readable, path)) throw inUse(path, CLAIMED, remedy);
}

/** Fails as opening would, so that a plan foresees it. */
export function requireAccess({ found, folder, path }: ResolvedTarget, makes: boolean, writes: boolean): void {
  const errno =
    (makes && folder?.facts.writeErrno) || found?.facts.readErrno || (writes && !makes && found?.facts.writeErrno);
  if (errno) throw explainFailure({ call: 'access', errno, offset: null }, path);
}

/** With `exclusive`, the kernel refuses a device that anything has claimed, and keeps others off while we hold it. */
export async function openExisting(
  handles: Handles,
  place: ResolvedTarget,
  writable: boolean,
  exclusive: boolean,
): Promise<Handle> {
  try {
    return await handles.open('reopen', { file: place.found!.file, writable, exclusive }, place.path);
  } catch (error) {
    if (!failedWith(error, 'EBUSY')) throw error;
    throw inUse(place.path, CLAIMED);
  }
}
