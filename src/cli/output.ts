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
import { IodynoError } from '../contract/errors.js';
import { oneOf } from '../workload/readers.js';

export interface OutputFlags {
  json?: boolean;
  format?: string;
  output?: string;
}

/** Indented, but with each list of numbers on one line: a histogram would otherwise take thousands. */
function toJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2).replace(/\[\n[-+\d.e,\s]+]/g, (numbers) => numbers.replace(/\s/g, ''))}\n`;
}

let hasPrinted = false;

/** So that a reader of `--json` always gets one document. */
export function printJsonError({ code, message }: IodynoError): void {
  if (!hasPrinted) process.stdout.write(toJson({ kind: 'error', code, message }));
}

function cannotSave(path: string, why: string): IodynoError {
  return new IodynoError(
    'INVALID_OPTION',
    `The report cannot be saved as ${path}: ${why}`,
    'Give --output a file in a folder that you may write',
  );
}

function isOpenAs(fd: number, path: string): boolean {
  const [named, open] = [statSync(path, { throwIfNoEntry: false }), fstatSync(fd)];
  return named?.ino === open.ino && named.dev === open.dev;
}

// These are appended to: renaming over a pipe, /dev/null or a log that the shell has open would replace it.
function isStream(path: string): boolean {
  const status = statSync(path, { throwIfNoEntry: false });
  const isDescriptor = /^\/(dev|proc\/self)\/fd\//.test(path) || isOpenAs(1, path) || isOpenAs(2, path);
  return Boolean(status && (isDescriptor || status.isFIFO() || status.isCharacterDevice()));
}

const resolved = (path: string): string =>
  existsSync(path) ? realpathSync(path) : join(realpathSync(dirname(path)), basename(path));

export function requireSavable(path: string, inputs: readonly string[]): void {
  try {
    if (path === '' || path.endsWith('/')) throw cannotSave(`'${path}'`, 'that is not the name of a file');
    if (isStream(path)) return;
    const real = resolved(path);
    if (existsSync(real) && !statSync(real).isFile()) throw cannotSave(path, 'it is not a regular file');
    if (inputs.some((input) => existsSync(dirname(input)) && resolved(input) === real))
      throw cannotSave(path, 'the run itself uses that file');
    accessSync(dirname(real), constants.W_OK);
    if (existsSync(real)) accessSync(real, constants.W_OK);
  } catch (error) {
    throw error instanceof IodynoError ? error : cannotSave(path, String((error as NodeJS.ErrnoException).code));
  }
}

export function saveAtomically(path: string, text: string): void {
  let draft: string | undefined;
  try {
    if (isStream(path)) return writeFileSync(path, text, { flag: 'a' });
    const real = resolved(path);
    draft = join(dirname(real), `.iodyno-${process.pid}.draft`);
    writeFileSync(draft, text, {
      flag: 'wx',
      flush: true,
      mode: statSync(real, { throwIfNoEntry: false })?.mode ?? 0o666,
    });
    renameSync(draft, real);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (draft && code !== 'EEXIST') rmSync(draft, { force: true });
    throw new IodynoError(
      'IO_ERROR',
      `The report could not be saved as ${path} (${code})`,
      'Keep the one printed above',
    );
  }
}

/** Where a report goes, and in which form. It is made before the run, so that a bad flag does not cost a measurement. */
export class Output {
  readonly #path: string | undefined;
  readonly #saved: string;
  readonly #printed: string;

  /** `inputs` are files that the report must not replace. `others` are further formats, each with its file ending. */
  constructor(
    { json = false, format, output }: OutputFlags,
    inputs: readonly string[] = [],
    others: Readonly<Record<string, string>> = {},
  ) {
    const endings = { json: '.json', ...others };
    const chosen = format === undefined ? undefined : oneOf(['text', ...Object.keys(endings)])(format, '--format');
    const byEnding = Object.entries(endings).find(([, ending]) => output?.toLowerCase().endsWith(ending))?.[0];
    if (output !== undefined) requireSavable(output, inputs);
    this.#path = output === undefined || isOpenAs(1, output) ? undefined : output;
    this.#saved = chosen ?? byEnding ?? (json ? 'json' : 'text');
    this.#printed = json ? 'json' : this.#path === undefined ? this.#saved : 'text';
  }

  /** `toText` writes every format but JSON. */
  emit<T>(report: T, toText: (report: T, format: string) => string): void {
    const write = (format: string): string => (format === 'json' ? toJson(report) : toText(report, format));
    process.stdout.write(write(this.#printed));
    hasPrinted = true;
    if (this.#path !== undefined) saveAtomically(this.#path, write(this.#saved));
  }
}
