// Runs the job file parser, and reads the includes that it asks for. As in fio, a relative include is looked for in the
// working directory first, and then beside the file that includes it.
import { existsSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { readUserFile, readUserFileAsync } from '../../input/user-file.js';
import { IodynoError, restateError } from '../../model/errors.js';
import { LIMITS } from '../../model/limits.js';
import { pathFrom } from '../../util/paths.js';
import type { Include, JobFile, JobFileParser } from './job-file.js';
import { originPrefix } from './messages.js';

const besideIncludingFile = ({ path, origin }: Include): string => pathFrom(dirname(origin.file!), path);

const withOrigin = (error: unknown, { origin }: Include): unknown =>
  error instanceof IodynoError ? restateError(error, originPrefix(origin)) : error;

function readIncludeSync(include: Include): JobFile {
  const path = existsSync(include.path) ? include.path : besideIncludingFile(include);
  try {
    return { path, text: readUserFile(path, 'included file', LIMITS.configFileBytes) };
  } catch (error) {
    throw withOrigin(error, include);
  }
}

async function readInclude(include: Include, cwd: string): Promise<JobFile> {
  const isInCwd = await stat(pathFrom(cwd, include.path)).catch(() => null);
  const path = isInCwd ? include.path : besideIncludingFile(include);
  try {
    return { path, text: await readUserFileAsync(path, 'included file', LIMITS.configFileBytes, cwd) };
  } catch (error) {
    throw withOrigin(error, include);
  }
}

/** Returns the paths of the includes. */
export function runParserSync(parser: JobFileParser): string[] {
  const paths: string[] = [];
  for (let step = parser.next(); !step.done;) {
    const file = readIncludeSync(step.value);
    paths.push(file.path);
    step = parser.next(file);
  }
  return paths;
}

/** The same without a blocking call. */
export async function runParser(parser: JobFileParser, cwd: string): Promise<string[]> {
  const paths: string[] = [];
  for (let step = parser.next(); !step.done;) {
    const file = await readInclude(step.value, cwd);
    paths.push(file.path);
    step = parser.next(file);
  }
  return paths;
}
