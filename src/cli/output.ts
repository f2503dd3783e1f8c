import { IodynoError } from '../model/errors.js';
import { list } from '../util/format.js';
import { wrapText, type Format, format, FORMATS, MIN_WIDTH } from '../report/write/format.js';
import type { Report } from '../report/write/content/report-model.js';
import { invalid, isRecord, oneOf } from '../input/readers.js';
import { isOpenAs, isStream, requireSavable, saveAtomically } from './saving.js';

export interface OutputFlags {
  json?: boolean;
  format?: string;
  output?: string;
}

/** Indentation makes the intermediate string five times longer, and a string cannot exceed 512 MiB. */
const MAX_INDENTED_LENGTH = 16 * 2 ** 20;

function plainJson(value: unknown): string {
  try {
    return JSON.stringify(value);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new IodynoError(
      'LIMIT_EXCEEDED',
      "The report's JSON would be over 512 MiB, which is more than Node can write",
      'Use --format csv, a longer --interval, or fewer hosts, tests or runs at a time',
    );
  }
}

/** Indented, but with each list of numbers on one line: a histogram would otherwise take thousands. */
function toJson(value: unknown): string {
  const plain = plainJson(value);
  if (plain.length > MAX_INDENTED_LENGTH) return `${plain}\n`;
  return `${JSON.stringify(value, null, 2).replace(/\[\n[-+\d.e,\s]+]/g, (numbers) => numbers.replace(/\s/g, ''))}\n`;
}

let hasPrinted = false;

/** Prints the error as JSON unless a report was printed, so that `--json` always gives exactly one document. */
export function printJsonError({ code, message }: IodynoError): void {
  if (!hasPrinted) process.stdout.write(toJson({ kind: 'error', code, message }));
}

const EXTENSIONS: Readonly<Record<Format | 'json', RegExp>> = {
  json: /\.json$/i,
  junit: /\.xml$/i,
  'pts-xml': /\.xml$/i,
  cdm: /\.cdm(\.txt)?$/i,
  markdown: /\.(md|markdown)$/i,
  csv: /\.csv$/i,
  html: /\.html?$/i,
  prometheus: /\.prom$/i,
  text: /\.txt$/i,
};

/** Extensions of formats that iodyno cannot write. Text saved under one would not open. */
const UNSUPPORTED_EXTENSION = /\.(pdf|png|jpe?g|svg|xlsx?|ods|docx?|tsv|ya?ml|gz|zip)$/i;

/** Undefined for a pipe or a file, unless COLUMNS is set. */
function terminalWidth(): number | undefined {
  const columns = Math.floor(Number(process.env.COLUMNS)) || process.stdout.columns;
  return columns > 0 ? Math.min(Math.max(columns, MIN_WIDTH), 10_000) : undefined;
}

type ToText<T> = (report: T, width?: number) => string;

/** False for output that `format` does not take, such as a plan. */
const hasFormats = (report: unknown): report is Report | Report[] =>
  [report].flat().every((one) => isRecord(one) && Object.hasOwn(FORMATS, String(one.kind)));

function render<T>(report: T, as: Format | 'json', toText: ToText<T>, width?: number): string {
  if (as === 'json') return toJson(report);
  return as !== 'text' && hasFormats(report) ? format(report, as) : wrapText(toText(report, width), width);
}

/** A report's destination and format. Constructed before the run, so that a bad flag does not waste a measurement. */
export class Output {
  /** Undefined if the report is only printed. */
  readonly path: string | undefined;
  readonly savedAs: Format | 'json';
  readonly #printedAs: Format | 'json';

  /** `inputs` are files that the report must not replace. `formats` are those that the command has besides JSON. */
  constructor(flags: OutputFlags, inputs: readonly string[] = [], formats: readonly Format[] = FORMATS.scorecard) {
    const { json = false, output } = flags;
    const known = [...formats, 'json' as const];
    const chosen = flags.format === undefined ? undefined : oneOf(known)(flags.format, '--format');
    const named = (Object.keys(EXTENSIONS) as typeof known).filter((name) => EXTENSIONS[name].test(output ?? ''));
    const byExtension = named.find((name) => known.includes(name) && !(json && name === 'text'));
    if (output !== undefined) requireSavable(output, inputs);
    const wanted = named.at(-1) ?? UNSUPPORTED_EXTENSION.exec(output ?? '')?.[1];
    if (!chosen && wanted && !named.some((name) => known.includes(name)))
      throw invalid('--output', output, `This command cannot write ${wanted}: use ${list(known, 'or')}`);
    this.path = output === undefined || isOpenAs(1, output) ? undefined : output;
    this.savedAs = chosen ?? byExtension ?? (json ? 'json' : 'text');
    this.#printedAs = json ? 'json' : this.path === undefined ? this.savedAs : 'text';
  }

  /** Prints and saves. `toText` writes the format 'text'. */
  emit<T>(report: T, toText: ToText<T>): void {
    process.stdout.write(render(report, this.#printedAs, toText, terminalWidth()));
    hasPrinted = true;
    this.save(report, toText);
  }

  /** Whether a save replaces the previous one. On a pipe or a log, it would be appended. */
  get isReplaceable(): boolean {
    return this.path !== undefined && !isStream(this.path);
  }

  /** A dry run's plan does not overwrite a report in a format that plans lack, such as HTML. */
  save<T>(report: T, toText: ToText<T>): void {
    const isWritable = this.savedAs === 'json' || this.savedAs === 'text' || hasFormats(report);
    if (this.path !== undefined && isWritable) saveAtomically(this.path, render(report, this.savedAs, toText));
  }
}
