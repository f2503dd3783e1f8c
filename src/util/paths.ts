import { isAbsolute, sep } from 'node:path';

/** `path` as seen from `directory`. Unlike `resolve`, this keeps `link/..`, which only the kernel can resolve. */
export function pathFrom(directory: string, path: string): string {
  if (directory === '.' || path === '' || isAbsolute(path)) return path;
  return directory.endsWith(sep) ? directory + path : directory + sep + path;
}
