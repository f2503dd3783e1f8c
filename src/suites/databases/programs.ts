// Finds the database programs.
import { readdir, realpath } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { createError, type IodynoError } from '../../model/errors.js';
import { action, anyOf, type OptionRef } from '../../model/remedy.js';
import { findProgram, isProgram, pathDirectories } from '../../os/programs.js';

export interface Product<Name extends string> {
  title: string;
  /** The others must be from the same installation as the first. */
  programs: readonly [Name, ...Name[]];
  /** Where distributions put them, besides PATH. A `*` stands for a version, and the newest comes first. */
  directories: readonly string[];
  packages: string;
  directoryOption: OptionRef;
}

export type Programs<Name extends string> = Record<Name, string>;

const COMMON_DIRECTORIES = ['/usr/local/bin', '/usr/local/sbin', '/usr/bin', '/usr/sbin', '/opt/homebrew/bin'];

async function expandVersions(pattern: string): Promise<string[]> {
  const [before = '', after] = pattern.split('*');
  if (after === undefined) return [pattern];
  const parent = dirname(`${before}x`);
  const versions = (await readdir(parent).catch(() => []))
    .map((name) => join(parent, name))
    .flatMap((path) => (path.startsWith(before) ? [path.slice(before.length)] : []))
    .filter((version) => /^[\d.]+$/.test(version));
  return versions.toSorted((a, b) => parseFloat(b) - parseFloat(a)).map((version) => before + version + after);
}

/** Where to search, given a directory of programs or the root of an installation. */
const relatedDirectories = (directory: string): string[] => [
  directory,
  ...['bin', 'sbin', 'libexec'].flatMap((name) => [
    join(directory, name),
    ...(/^(s?bin|libexec)$/.test(basename(directory)) ? [join(directory, '..', name)] : []),
  ]),
];

async function defaultDirectories(patterns: readonly string[]): Promise<string[]> {
  const onPath = pathDirectories().filter((directory) => isAbsolute(directory));
  return [...onPath, ...(await Promise.all(patterns.map(expandVersions))).flat(), ...COMMON_DIRECTORIES];
}

/** `given` is the user's directory, or one of the programs in it. Nothing outside that installation is then used. */
export async function findPrograms<Name extends string>(
  product: Product<Name>,
  given: string | null,
): Promise<Programs<Name>> {
  const { title, programs, packages, directoryOption } = product;
  const isFile = given !== null && (await isProgram(given));
  const directories =
    given === null
      ? await defaultDirectories(product.directories)
      : relatedDirectories(isFile ? dirname(given) : given);
  const missing = (name: string): IodynoError =>
    createError(
      'PROGRAM_MISSING',
      given === null ? `${name} is not on PATH or in the usual directories` : `${name} is not in ${given}`,
      anyOf(`install ${title} (${packages})`, action`give its directory with ${directoryOption}`),
    );
  const [first, ...others] = programs;
  // A program that the user names may have any name, such as sqlite3-3.45.
  const isNamed = isFile && !(others as string[]).includes(basename(given));
  const main = isNamed ? given : await findProgram(first, directories);
  if (main === null) throw missing(first);
  // Programs beside the server come first, since those on PATH may be wrappers, or of another version.
  const near = [
    ...relatedDirectories(dirname(main)),
    ...relatedDirectories(dirname(await realpath(main))),
    ...directories,
  ];
  const found: Record<string, string> = { [first]: main };
  for (const name of others) {
    const path = await findProgram(name, near);
    if (path === null) throw missing(name);
    found[name] = path;
  }
  return found as Programs<Name>;
}
