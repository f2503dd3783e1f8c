// Finds the database programs.
import { constants } from 'node:fs';
import { access, readdir, realpath, stat } from 'node:fs/promises';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { IodynoError } from '../../model/errors.js';

export interface Product<Name extends string> {
  title: string;
  /** The first is the one that the others have to go with. */
  programs: readonly [Name, ...Name[]];
  /** Where distributions put them, besides PATH. A `*` stands for a version, and the newest comes first. */
  folders: readonly string[];
  packages: string;
  flag: string;
}

export type Programs<Name extends string> = Record<Name, string>;

const COMMON_FOLDERS = ['/usr/local/bin', '/usr/local/sbin', '/usr/bin', '/usr/sbin', '/opt/homebrew/bin'];

async function isProgram(path: string): Promise<boolean> {
  try {
    await access(path, constants.X_OK);
    return (await stat(path)).isFile();
  } catch {
    return false;
  }
}

async function expand(pattern: string): Promise<string[]> {
  const [before = '', after] = pattern.split('*');
  if (after === undefined) return [pattern];
  const parent = dirname(`${before}x`);
  const versions = (await readdir(parent).catch(() => []))
    .map((name) => join(parent, name))
    .flatMap((path) => (path.startsWith(before) ? [path.slice(before.length)] : []))
    .filter((version) => /^[\d.]+$/.test(version));
  return versions.toSorted((a, b) => parseFloat(b) - parseFloat(a)).map((version) => before + version + after);
}

async function firstIn(folders: readonly string[], name: string): Promise<string | null> {
  for (const folder of folders) if (await isProgram(join(folder, name))) return join(folder, name);
  return null;
}

/** A folder of programs, or the root of an installation, with the folders that go with it. */
const around = (folder: string): string[] => [
  folder,
  ...['bin', 'sbin', 'libexec'].flatMap((name) => [
    join(folder, name),
    ...(/^(s?bin|libexec)$/.test(basename(folder)) ? [join(folder, '..', name)] : []),
  ]),
];

async function usualFolders(patterns: readonly string[]): Promise<string[]> {
  const onPath = (process.env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder));
  return [...onPath, ...(await Promise.all(patterns.map(expand))).flat(), ...COMMON_FOLDERS];
}

/** `given` is the user's folder, or one of the programs in it. Nothing outside that installation is then used. */
export async function findPrograms<Name extends string>(
  product: Product<Name>,
  given: string | null,
): Promise<Programs<Name>> {
  const { title, programs, packages, flag } = product;
  const isFile = given !== null && (await isProgram(given));
  const folders = given === null ? await usualFolders(product.folders) : around(isFile ? dirname(given) : given);
  const missing = (name: string): IodynoError =>
    new IodynoError(
      'PROGRAM_MISSING',
      given === null ? `${name} is not on PATH or in the usual folders` : `${name} is not in ${given}`,
      `Install ${title} (${packages}), or give its folder with ${flag}`,
    );
  const [first, ...others] = programs;
  // A program that is named outright may have any name, such as sqlite3-3.45.
  const isNamed = isFile && !(others as string[]).includes(basename(given));
  const main = isNamed ? given : await firstIn(folders, first);
  if (main === null) throw missing(first);
  // Those beside the server come first, since the ones on PATH may be wrappers, or of another version.
  const near = [...around(dirname(main)), ...around(dirname(await realpath(main))), ...folders];
  const found: Record<string, string> = { [first]: main };
  for (const name of others) {
    const path = await firstIn(near, name);
    if (path === null) throw missing(name);
    found[name] = path;
  }
  return found as Programs<Name>;
}
