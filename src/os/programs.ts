// Finds executables, as a shell does.
import { access, constants, stat } from 'node:fs/promises';
import { delimiter, join } from 'node:path';

export const pathDirectories = (): string[] => (process.env.PATH ?? '').split(delimiter);

export async function isProgram(path: string): Promise<boolean> {
  try {
    await access(path, constants.X_OK);
    return (await stat(path)).isFile();
  } catch {
    return false;
  }
}

/** The path of `name` in the first directory that has it. */
export async function findProgram(
  name: string,
  directories: readonly string[] = pathDirectories(),
): Promise<string | null> {
  for (const directory of directories) if (await isProgram(join(directory, name))) return join(directory, name);
  return null;
}
