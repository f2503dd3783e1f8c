// The file that says how many writes a verifying job made, in the layout that fio reads and writes.
import { readFileSync, writeFileSync } from 'node:fs';
import { IodynoError } from '../../model/errors.js';
import { onPath } from './file-calls.js';

const VERSION = 5;
const AT = { size: 0x08, sum: 0x10, depth: 0x18, writes: 0x20, index: 0x28, name: 0x68, inFlight: 0xa8 };

function uninvertedCrc32c(bytes: Uint8Array): number {
  let sum = ~0;
  for (const byte of bytes) {
    sum ^= byte;
    for (let bit = 0; bit < 8; bit++) sum = (sum >>> 1) ^ (sum & 1 ? 0x82f63b78 : 0);
  }
  return sum >>> 0;
}

/** `index` counts all jobs' clones, from 0. */
export const statePathOf = (folder: string, name: string, index: number): string =>
  `${folder}/local-${name.replaceAll('/', '.')}-${index}-verify.state`;

export function saveState(path: string, name: string, index: number, depth: number, writes: number): void {
  // A job drains before it ends, so every place in its queue is marked as empty.
  const state = Buffer.alloc(AT.inFlight + 8 * depth).fill(0xff, AT.inFlight);
  state.writeUint32LE(VERSION);
  state.writeUint32LE(state.length - AT.depth, AT.size);
  state.writeUint32LE(depth, AT.depth);
  state.writeBigUint64LE(BigInt(writes), AT.writes);
  state.writeUint32LE(index, AT.index);
  state.write(name, AT.name, AT.inFlight - AT.name - 1);
  state.writeUint32LE(uninvertedCrc32c(state.subarray(AT.depth)), AT.sum);
  onPath('create', path, () => writeFileSync(path, state));
}

/** How many of the first writes are known to have completed. */
export function loadState(path: string): number {
  const state = onPath('open', path, () => readFileSync(path));
  const isWhole =
    state.length >= AT.inFlight && state.readUint32LE(AT.sum) === uninvertedCrc32c(state.subarray(AT.depth));
  if (!isWhole || state.readUint32LE() !== VERSION) {
    const remedy = 'Drop verify_state_load, or give the file that the writing job saved';
    throw new IodynoError('UNKNOWN_FORMAT', `${path} is damaged, or is no verify state of version ${VERSION}`, remedy);
  }
  let settled = state.readBigUint64LE(AT.writes);
  for (let at = AT.inFlight; at + 8 <= state.length; at += 8) {
    if (state.readBigUint64LE(at) < settled) settled = state.readBigUint64LE(at);
  }
  return Number(settled);
}
