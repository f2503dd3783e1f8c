// Saves a report atomically, and never over one of the run's inputs.
import {
  accessSync,
  constants,
  existsSync,
  fstatSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { IodynoError } from '../model/errors.js';

function cannotSave(
  path: string,
  reason: string,
  remedy: string = 'Give --output a file in a writable directory',
): IodynoError {
  return new IodynoError('INVALID_OPTION', `The report cannot be saved as ${path}: ${reason}`, remedy);
}

/** True if `path` is the file that this process has open as `fd`. */
export function isOpenAs(fd: number, path: string): boolean {
  const [named, open] = [statSync(path, { throwIfNoEntry: false }), fstatSync(fd)];
  return named?.ino === open.ino && named.dev === open.dev;
}

/** True for a pipe, a character device or an open descriptor, which can be appended to but not replaced. */
export function isStream(path: string): boolean {
  const status = statSync(path, { throwIfNoEntry: false });
  const isDescriptor = /^\/(dev|proc\/self)\/fd\//.test(path) || isOpenAs(1, path) || isOpenAs(2, path);
  return Boolean(status && (isDescriptor || status.isFIFO() || status.isCharacterDevice()));
}

const resolveRealPath = (path: string): string =>
  existsSync(path) ? realpathSync(path) : join(realpathSync(dirname(path)), basename(path));

export function requireSavable(path: string, inputs: readonly string[]): void {
  try {
    if (path === '' || path.endsWith('/')) throw cannotSave(`'${path}'`, 'that is not the name of a file');
    if (isStream(path)) return;
    const real = resolveRealPath(path);
    if (existsSync(real) && !statSync(real).isFile()) throw cannotSave(path, 'it is not a regular file');
    if (inputs.some((input) => existsSync(dirname(input)) && resolveRealPath(input) === real))
      throw cannotSave(path, 'the run itself uses that file', 'Give --output another name');
    accessSync(dirname(real), constants.W_OK);
    if (existsSync(real)) accessSync(real, constants.W_OK);
  } catch (error) {
    throw error instanceof IodynoError ? error : cannotSave(path, String((error as NodeJS.ErrnoException).code));
  }
}

export function saveAtomically(path: string, text: string): void {
  let temporary: string | undefined;
  try {
    if (isStream(path)) return writeFileSync(path, text, { flag: 'a' });
    const real = resolveRealPath(path);
    temporary = join(dirname(real), `.iodyno-${process.pid}.draft`);
    writeFileSync(temporary, text, {
      flag: 'wx',
      flush: true,
      mode: statSync(real, { throwIfNoEntry: false })?.mode ?? 0o666,
    });
    renameSync(temporary, real);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (temporary && code !== 'EEXIST') rmSync(temporary, { force: true });
    throw new IodynoError(
      'IO_ERROR',
      `The report could not be saved as ${path} (${code})`,
      'Make room for it or give another path; the file that was there is unchanged',
    );
  }
}
