// What the readers of other programs' reports share.
import { stripVTControlCharacters } from 'node:util';
import { groupBy } from '../../util/lists.js';
import { IodynoError } from '../../model/errors.js';
import type { Metric, Scorecard, ScorecardTest } from '../../model/scorecard.js';
import { count } from '../../util/format.js';
import type { MetricName, TestName } from '../../analysis/scorecard/app-tests.js';
import { type Parameters, type Shape, formatTestId, formatVariant } from '../../analysis/scorecard/parameters.js';
import { formatTestTitle } from '../../analysis/scorecard/scorecard.js';

export interface Origin {
  /** Begins each message: a path, or 'The report'. */
  what: string;
  /** For a system that the report does not name. */
  label: string | null;
}

const COPY_AGAIN = 'Save or copy all of it again';
/** Each of these costs memory however short it is, and running out of that would end the process. */
const MOST = {
  lines: 10_000_000,
  'JSON objects and lists': 10_000_000,
  'XML tags': 2_000_000,
  'characters in one XML value': 10_000_000,
  rows: 200_000,
};

export function refuse({ what }: Origin, problem: string, remedy: string = COPY_AGAIN): never {
  throw new IodynoError('UNKNOWN_FORMAT', `${what} ${problem}`, remedy);
}

export const areFew = (parts: keyof typeof MOST, found: number): boolean => found <= MOST[parts];

export function requireFew(parts: keyof typeof MOST, found: number, { what }: Origin): void {
  if (!areFew(parts, found))
    throw new IodynoError('LIMIT_EXCEEDED', `${what} has more than ${count(MOST[parts])} ${parts}`, 'Split it');
}

export function lineAt(text: string, position: number): number {
  let line = 1;
  for (let i = 0; i < position; i++) if (text[i] === '\n') line++;
  return line;
}

/** Without a terminal's colours or the quoting of a mail or a forum, and with every kind of space as a plain one. */
export function linesOf(text: string, origin: Origin): string[] {
  const lines = text.split(/\r\n|[\r\n]/, MOST.lines + 1);
  requireFew('lines', lines.length, origin);
  return lines.map((line) =>
    (line.includes('\x1b') ? stripVTControlCharacters(line) : line)
      .replace(/[^\S ]|\p{Cc}/gu, ' ')
      .replace(/^[> ]+/, '')
      .trimEnd(),
  );
}

/** Of a point and a comma, the last is the decimal mark. NaN for what is no number. */
export function decimal(text: string): number {
  const plain = /,\d*$/.test(text) ? text.replaceAll('.', '').replace(',', '.') : text.replaceAll(',', '');
  return /^-?(\d{1,30}(\.\d*)?|\.\d+)(e[+-]?\d{1,2})?$/i.test(plain) ? Number(plain) : NaN;
}

/** For where the number of decimals is not fixed, so that 1,234 could mean two things: that is NaN too. */
export const plainDecimal = (text: string): number => (/^[1-9]\d{0,2},\d{3}$/.test(text) ? NaN : decimal(text));

export const KIB_OVER_1000 = 1.024;
export const MIB = 1.048576;

/** Tells why a figure is not the one that its source shows. */
export function conversionNotes(factor: number): string[] {
  const printed = { [KIB_OVER_1000]: 'thousands of KiB/s', [MIB]: 'MiB/s' }[factor];
  return printed ? [`What the source calls MB/s is ${printed}, and is converted to 10^6 bytes a second.`] : [];
}

/** Without the last digits that binary fractions add: 38.3 µs is 38,300 ns. */
export const times = (value: number, factor: number): number =>
  factor === 1 ? value : Number((value * factor).toPrecision(15));

/** Reports write KB and MB for sizes that are powers of two. */
export const bytesOf = (amount: string, prefix: string): number =>
  Math.round(decimal(amount) * 1024 ** (prefix ? 'kmgtp'.indexOf(prefix.toLowerCase()) + 1 : 0));

export const slug = (text: string): string => (text.toLowerCase().match(/[\p{L}\p{N}.]+/gu) ?? []).join('-');

/** Such as `read.iops`, `mixed.bandwidth` or `write.p99`. */
export function blockMetric(op: string, statistic: string): MetricName {
  const unit = statistic === 'iops' ? 'IOPS' : statistic === 'bandwidth' ? 'MB/s' : 'ns';
  return { name: `${op}.${statistic}`, unit, higherIsBetter: unit !== 'ns' };
}

export const figureOf = (name: MetricName, value: number, more: Partial<Metric> = {}): Metric => ({
  ...name,
  value,
  aggregate: 'mean',
  samples: [value],
  standardError: null,
  ...more,
});

export function blockTest(shape: Shape, more: Parameters): TestName {
  const { blockSize, ...rest } = shape;
  return {
    id: formatTestId(shape),
    title: formatTestTitle(shape),
    parameters: { ...rest, blockSize: blockSize as number, ...more },
  };
}

export const testOf = (name: TestName, more: Partial<ScorecardTest>): ScorecardTest => ({
  ...name,
  status: 'complete',
  error: null,
  metrics: [],
  results: [],
  ...more,
});

/** Tests that share an id gain the settings that tell them apart, as a sweep's do, or else a number. */
function withUniqueIds(tests: readonly ScorecardTest[]): ScorecardTest[] {
  const variants = new Map<ScorecardTest, string>();
  for (const twins of groupBy(tests, ({ id }) => id)) {
    const keys = [...new Set(twins.flatMap(({ parameters }) => Object.keys(parameters)))];
    const varying = new Set(
      keys.filter((key) => key !== 'bytes' && new Set(twins.map(({ parameters }) => parameters[key])).size > 1),
    );
    for (const test of twins) {
      const variant = Object.entries(test.parameters).filter(([key]) => varying.has(key));
      variants.set(test, formatVariant(Object.fromEntries(variant)));
    }
  }
  const seen = new Map<string, number>();
  return tests.map((test) => {
    const id = test.id + variants.get(test)!;
    const nth = seen.set(id, (seen.get(id) ?? 0) + 1).get(id)!;
    return { ...test, id: nth > 1 ? `${id}-${nth}` : id };
  });
}

export function importedScorecard(
  known: Pick<Scorecard, 'label' | 'startedAt' | 'source' | 'systemTable' | 'tests'> & Partial<Scorecard>,
): Scorecard {
  const { label, startedAt, tests, ...rest } = known;
  return {
    kind: 'scorecard',
    schemaVersion: 1,
    label,
    status: tests.every(({ status }) => status === 'failed') ? 'failed' : 'complete',
    startedAt,
    system: null,
    suite: null,
    findings: [],
    ...rest,
    tests: withUniqueIds(tests),
  };
}

/** `2021/06/23 0:05:51` as ISO 8601, with no zone since none is known. Empty for any other order of the fields. */
export function localTime(text: string): string {
  const fields = /^(\d{4})[/.-](\d\d?)[/.-](\d\d?)[ T]+(\d\d?):(\d\d):(\d\d)/.exec(text.trim());
  if (!fields) return '';
  const [year, month, day, ...clock] = fields.slice(1).map((field) => field.padStart(2, '0'));
  const time = `${year}-${month}-${day}T${clock.join(':')}`;
  return Number.isNaN(Date.parse(time)) ? '' : time;
}
