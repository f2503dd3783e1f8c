import { readlink, realpath } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { pathFrom } from '../util/paths.js';

/** Linux follows no more for one path. */
const MAX_LINKS = 40;

/** `realpath`, as it will answer once the missing directories and files have been made. */
export async function resolveEventually(path: string, links: { left: number } = { left: MAX_LINKS }): Promise<string> {
  const real = await realpath(path).catch(() => null);
  if (real !== null || dirname(path) === path) return real ?? path;
  const directory = await resolveEventually(dirname(path), links);
  const joined = join(directory, basename(path));
  const link = await readlink(joined).catch(() => null);
  return link === null || links.left-- <= 0 ? joined : resolveEventually(pathFrom(directory, link), links);
}
