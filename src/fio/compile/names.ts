// The names of a clone's files.
import { readdirSync, statSync } from 'node:fs';
import { IodynoError } from '../../model/errors.js';
import { count } from '../../util/format.js';
import { LIMITS } from '../../model/limits.js';
import type { FioJob } from '../parse/types.js';
import { onPath } from './file-calls.js';

function filesUnder(folder: string): string[] {
  return onPath('open', folder, () => readdirSync(folder, { withFileTypes: true })).flatMap((entry) => {
    const path = `${folder}/${entry.name}`;
    return entry.isDirectory() ? filesUnder(path) : entry.isFile() ? [path] : [];
  });
}

function isDevice(path: string): boolean {
  try {
    const status = statSync(path);
    return status.isBlockDevice() || status.isCharacterDevice();
  } catch {
    return false;
  }
}

function generated({ heading: name, options }: FioJob, clone: number): string[] {
  if (options.nrfiles === 1 && isDevice(name)) return [name];
  const most = Math.floor(LIMITS.filesInJob / options.numjobs);
  if (options.nrfiles > most) {
    const problem = `nrfiles times numjobs is past the limit of ${count(LIMITS.filesInJob)} files for a job`;
    throw new IodynoError('LIMIT_EXCEEDED', problem, `Give nrfiles of at most ${most}`);
  }
  return Array.from({ length: options.nrfiles }, (_, file) => {
    const values: Record<string, string | number> = { jobname: name, jobnum: clone, filenum: file, clientuid: '' };
    return options.filename_format.replaceAll(/\$(jobname|jobnum|filenum|clientuid)/gi, (_all, key: string) =>
      String(values[key.toLowerCase()]),
    );
  });
}

export function namesOf(job: FioJob, clone: number): string[] {
  const { filename, directory, opendir } = job.options;
  if (filename?.includes('-')) {
    const problem = "filename '-' stands for a pipe, and only files and devices are in scope";
    throw new IodynoError('TARGET_UNSUPPORTED', problem, 'Give a file or a device');
  }
  const folder = directory?.[clone % directory.length];
  const named = filename ?? (opendir === null ? generated(job, clone) : []);
  const names = [
    ...named.map((name) => (folder === undefined ? name : `${folder}/${name}`)),
    ...(opendir === null ? [] : filesUnder(opendir)),
  ];
  if (names.length > 0) return names;
  const remedy = 'Give nrfiles of at least 1, or an opendir with files under it';
  throw new IodynoError('TARGET_NOT_FOUND', 'The job has no files', remedy);
}
