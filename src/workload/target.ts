import { isAbsolute, resolve } from 'node:path';
import { IodynoError } from '../model/errors.js';
import { flag, invalid, isRecord, optional, type Reader, record, text } from '../input/readers.js';

export interface TargetRequest {
  /** Absolute, so that a later chdir cannot change the target. */
  path: string;
  /** The kind of target that the user named. */
  expects: 'any' | 'dir' | 'file' | 'device';
  keep: string | null;
  destroyData: boolean;
}

const fileName: Reader<string> = (value, key) => {
  const name = text(value, key);
  if (/[/\\]/.test(name) || name === '.' || name === '..')
    throw invalid(key, value, 'Give a file name, with no directory');
  return name;
};

function currentDirectory(): string {
  try {
    return process.cwd();
  } catch {
    throw new IodynoError('TARGET_NOT_FOUND', 'The current directory no longer exists', 'Give an absolute path');
  }
}

// A path with `..` is not normalised: the kernel resolves `link/..` through the symbolic link.
const path: Reader<string> = (value, key) => {
  const given = text(value, key);
  const absolute = isAbsolute(given) ? given : `${currentDirectory()}/${given}`;
  return given.split('/').includes('..') ? absolute : resolve(absolute);
};

const destroyData = optional(flag, false);
const readDir = record({ dir: path, keep: optional(fileName, null) });
const readFile = record({ file: path, destroyData });
const readDevice = record({ device: path, destroyData });

export const readTarget: Reader<TargetRequest> = (value, key) => {
  if (typeof value === 'string') return { path: path(value, key), expects: 'any', keep: null, destroyData: false };
  if (isRecord(value) && 'dir' in value) {
    const target = readDir(value, key);
    return { path: target.dir, expects: 'dir', keep: target.keep, destroyData: false };
  }
  if (isRecord(value) && 'file' in value) {
    const target = readFile(value, key);
    return { path: target.file, expects: 'file', keep: null, destroyData: target.destroyData };
  }
  if (isRecord(value) && 'device' in value) {
    const target = readDevice(value, key);
    return { path: target.device, expects: 'device', keep: null, destroyData: target.destroyData };
  }
  throw invalid(key, value, 'Give a path, or one of { dir }, { file } and { device }');
};
