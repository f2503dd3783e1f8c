// The --eta line: `Jobs: 2 (f=2): [r(2)][40.0%][r=800KiB/s][r=200 IOPS][eta 00m:03s]`.
import { sumBy } from '../../util/lists.js';
import { type Direction, DIRECTIONS } from '../../model/result.js';
import { modeDirections } from '../parse/modes.js';
import type { FioJob } from '../parse/types.js';
import { type NumberStyle, formatRate, formatScaled, numberStyle, twoDigits } from './numbers.js';

const STATE_LETTERS = { waiting: 'P', preparing: 'I', ramping: '/', verifying: 'V', done: '_', failed: 'X' } as const;

export type CloneState = keyof typeof STATE_LETTERS | 'running';

export interface RunStatus {
  elapsedNs: number;
  /** Null while it is unknown. */
  remainingNs: number | null;
  clones: readonly { job: FioJob; state: CloneState; openFiles: number }[];
  /** Totals over all clones since the start. */
  transferred: Record<Direction, { bytes: number; ios: number }>;
}

type Clones = RunStatus['clones'];

function statusLetter({ job, state }: Clones[number]): string {
  if (state !== 'running') return STATE_LETTERS[state];
  const pattern = job.options.rw.mode;
  const letter = pattern.endsWith('rw') ? 'M' : pattern.includes('write') ? 'W' : pattern.includes('trim') ? 'D' : 'R';
  return pattern.startsWith('rand') ? letter.toLowerCase() : letter;
}

function formatLetters(clones: Clones): string {
  const letters = clones.map(statusLetter).join('');
  return (letters.match(/(.)\1*/g) ?? []).map((run) => `${run[0]}(${run.length})`).join(',');
}

/** The sums of the jobs' minimum and maximum rates. */
function formatRateLimits(clones: Clones, style: NumberStyle): string {
  const measuring = clones.filter(({ state }) => state !== 'ramping').map(({ job }) => job.options);
  const total = (key: 'rate_min' | 'rate' | 'rate_iops_min' | 'rate_iops'): number =>
    sumBy(measuring, (options) => sumBy(modeDirections(options), (op) => options[key][DIRECTIONS.indexOf(op)]!));
  const bandwidth = [total('rate_min'), total('rate')];
  const iops = [total('rate_iops_min'), total('rate_iops')];
  if (bandwidth.some(Boolean)) return `, ${bandwidth.map((rate) => formatRate(rate, style)).join('-')}`;
  return iops.some(Boolean) ? `, ${iops.join('-')} IOPS` : '';
}

function formatTimeLeft(ns: number): string {
  const seconds = Math.round(ns / 1e9);
  const parts = [seconds / 86_400, (seconds / 3600) % 24, (seconds / 60) % 60, seconds % 60].map(
    (part, i) => twoDigits(Math.floor(part)) + 'dhms'[i],
  );
  return parts.slice(seconds >= 86_400 ? 0 : seconds >= 3600 ? 1 : 2).join(':');
}

export class StatusLine {
  readonly #newlineEveryNs: number;
  #last: Pick<RunStatus, 'elapsedNs' | 'transferred'> | null = null;
  #lastNewlineNs = 0;
  #width = 0;

  /** With --eta-newline, a line is kept that often; the others are overwritten. */
  constructor(newlineEveryNs: number | null) {
    this.#newlineEveryNs = newlineEveryNs || Infinity;
  }

  /** What to write to stdout now. The rates are those since the last call. */
  next(status: RunStatus): string {
    const { elapsedNs, remainingNs, clones } = status;
    const busy = clones.filter(({ state }) => ['ramping', 'running', 'verifying'].includes(state));
    const style = numberStyle((busy[0] ?? clones[0]!).job.options);
    const openFiles = sumBy(busy, (clone) => clone.openFiles);
    const percent = remainingNs === null ? '-.-' : ((elapsedNs * 100) / (elapsedNs + remainingNs || 1)).toFixed(1);
    const line = [
      `Jobs: ${busy.length} (f=${openFiles})${formatRateLimits(busy, style)}: `,
      `[${formatLetters(clones)}][${percent}%]${this.#formatRates(status, style)}`,
      `[eta ${remainingNs === null ? '--' : formatTimeLeft(remainingNs)}]`,
    ].join('');
    const text = `${line.padEnd(this.#width)}\r`;
    this.#width = line.length;
    if (elapsedNs - this.#lastNewlineNs < this.#newlineEveryNs) return text;
    [this.#lastNewlineNs, this.#width] = [elapsedNs, 0];
    return `${text}\n`;
  }

  #formatRates({ elapsedNs, transferred }: RunStatus, style: NumberStyle): string {
    const last = this.#last;
    this.#last = { elapsedNs, transferred: structuredClone(transferred) };
    const seconds = (elapsedNs - (last?.elapsedNs ?? 0)) / 1e9;
    const rate = (direction: Direction, key: 'bytes' | 'ios'): number =>
      (transferred[direction][key] - (last?.transferred[direction][key] ?? 0)) / seconds;
    const active = seconds > 0 ? DIRECTIONS.filter((direction) => rate(direction, 'ios') > 0) : [];
    if (active.length === 0) return '';
    const each = (write: (direction: Direction) => string): string =>
      active.map((direction) => `${direction[0]}=${write(direction)}`).join(',');
    const bandwidth = each((direction) => formatRate(rate(direction, 'bytes'), style));
    return `[${bandwidth}][${each((direction) => formatScaled(rate(direction, 'ios'), style.digits))} IOPS]`;
  }
}
