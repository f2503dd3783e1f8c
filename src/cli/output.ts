import { IodynoError } from '../model/errors.js';
import { list } from '../util/format.js';
import { fittedText, type Format, format, FORMATS, NARROWEST } from '../report/write/format.js';
import type { Report } from '../report/write/content/report-model.js';
import { invalid, isRecord, oneOf } from '../input/readers.js';
import { isOpenAs, isStream, requireSavable, saveAtomically } from './saving.js';

export interface OutputFlags {
  json?: boolean;
  format?: string;
  output?: string;
}

/** Indenting makes it five times as long on the way, and a string cannot pass 512 MiB. */
const LONGEST_INDENTED = 16 * 2 ** 20;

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
  if (plain.length > LONGEST_INDENTED) return `${plain}\n`;
  return `${JSON.stringify(value, null, 2).replace(/\[\n[-+\d.e,\s]+]/g, (numbers) => numbers.replace(/\s/g, ''))}\n`;
}

let hasPrinted = false;

/** So that a reader of `--json` always gets one document. */
export function printJsonError({ code, message }: IodynoError): void {
  if (!hasPrinted) process.stdout.write(toJson({ kind: 'error', code, message }));
}

// These are appended to: renaming over a pipe, /dev/null or a log that the shell has open would replace it.

const ENDINGS: Readonly<Record<Format | 'json', RegExp>> = {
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

/** Text under such a name would not open. */
const FOREIGN_ENDING = /\.(pdf|png|jpe?g|svg|xlsx?|ods|docx?|tsv|ya?ml|gz|zip)$/i;

/** Undefined for a pipe or a file, unless COLUMNS is set. */
function terminalWidth(): number | undefined {
  const columns = Math.floor(Number(process.env.COLUMNS)) || process.stdout.columns;
  return columns > 0 ? Math.min(Math.max(columns, NARROWEST), 10_000) : undefined;
}

type ToText<T> = (report: T, width?: number) => string;

/** A plan, say, has no figures to chart. */
const hasFormats = (report: unknown): report is Report | Report[] =>
  [report].flat().every((one) => isRecord(one) && Object.hasOwn(FORMATS, String(one.kind)));

function written<T>(report: T, as: Format | 'json', toText: ToText<T>, width?: number): string {
  if (as === 'json') return toJson(report);
  return as !== 'text' && hasFormats(report) ? format(report, as) : fittedText(toText(report, width), width);
}

/** Where a report goes, and in which form. It is made before the run, so that a bad flag does not cost a measurement. */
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
    const named = (Object.keys(ENDINGS) as typeof known).filter((name) => ENDINGS[name].test(output ?? ''));
    const byEnding = named.find((name) => known.includes(name) && !(json && name === 'text'));
    if (output !== undefined) requireSavable(output, inputs);
    const wanted = named.at(-1) ?? FOREIGN_ENDING.exec(output ?? '')?.[1];
    if (!chosen && wanted && !named.some((name) => known.includes(name)))
      throw invalid('--output', output, `This command cannot write ${wanted}: use ${list(known, 'or')}`);
    this.path = output === undefined || isOpenAs(1, output) ? undefined : output;
    this.savedAs = chosen ?? byEnding ?? (json ? 'json' : 'text');
    this.#printedAs = json ? 'json' : this.path === undefined ? this.savedAs : 'text';
  }

  /** Prints and saves. `toText` writes the format 'text'. */
  emit<T>(report: T, toText: ToText<T>): void {
    process.stdout.write(written(report, this.#printedAs, toText, terminalWidth()));
    hasPrinted = true;
    this.save(report, toText);
  }

  /** Whether a save replaces the one before. On a pipe or a log, it would follow it. */
  get isReplaceable(): boolean {
    return this.path !== undefined && !isStream(this.path);
  }

  /** A dry run's plan does not take the place of an HTML report, or the like. */
  save<T>(report: T, toText: ToText<T>): void {
    const isWritable = this.savedAs === 'json' || this.savedAs === 'text' || hasFormats(report);
    if (this.path !== undefined && isWritable) saveAtomically(this.path, written(report, this.savedAs, toText));
  }
}
