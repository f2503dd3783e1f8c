// The Phoronix Test Suite's text charts.
import type { Scorecard } from '../../contract/scorecard.js';
import { shown } from '../../workload/readers.js';
import { decimal, type Origin, refuse } from './imported.js';
import { PTS, type PtsResult, ptsScorecards, type PtsSystem, systemRows } from './pts-results.js';
import { KNOWN_TITLES, meaningOf } from './pts-tests.js';

const LONGEST_LINE = 500;
const UNIT_LINE = /^(?:(.*\S) +)?[<>] +(Higher|More|Lower|Fewer|Less) Is Better$/i;
const ROW = /^(.*?\S) \.+ +(\S+) *\|(=*)/;
/** The start of a row, which a cut leaves without its bar. */
const ROW_START = / \.+( +[\d.,]*)?$/;
const HARDWARE = /^Processor: /;

interface Row {
  system: string;
  value: number;
  bar: number;
}

const matched = (pattern: RegExp, line: string = ''): RegExpExecArray | null =>
  line.length > LONGEST_LINE ? null : pattern.exec(line);

function rowsFrom(lines: readonly string[], first: number, origin: Origin): Row[] {
  const rows: Row[] = [];
  for (let i = first, row; (row = matched(ROW, lines[i])); i++) {
    const [, system = '', printed = '', bar = ''] = row;
    if (/^[1-9]\d{0,2},\d{3}$/.test(printed) || Number.isNaN(decimal(printed)))
      refuse(
        origin,
        `has ${shown(printed)} at line ${i + 1}, which is not plainly one number`,
        'Write it with a decimal point and no other mark',
      );
    rows.push({ system, value: decimal(printed), bar: bar.length });
  }
  return rows;
}

/** Bars are in proportion, which shows where the last one was cut. */
function isLastBarCut(rows: readonly Row[]): boolean {
  const last = rows.at(-1)!;
  const longest = rows.reduce((a, b) => (b.bar > a.bar ? b : a));
  return last.bar < (longest.bar * last.value) / longest.value - 2;
}

/** A system is its name and a colon, then its hardware and its software. */
function systemsIn(lines: readonly string[]): Map<string, PtsSystem> {
  const filled = lines.filter(Boolean);
  const systems = new Map<string, PtsSystem>();
  for (const [i, line] of filled.entries()) {
    const name = filled[i - 1];
    if (!HARDWARE.test(line) || !name?.endsWith(':')) continue;
    const software = filled[i + 1]?.startsWith('OS: ') ? systemRows(filled[i + 1]!) : [];
    systems.set(name.slice(0, -1), {
      startedAt: '',
      systemTable: Object.fromEntries([...systemRows(line), ...software]),
    });
  }
  return systems;
}

/** Whether what follows the last chart is the beginning of another. */
function isChartBegun(rest: readonly string[], titles: readonly string[]): boolean {
  const [first, ...more] = rest.filter(Boolean).map((line) => line.toLowerCase());
  if (first === undefined || more.length > 2) return false;
  return titles.some((title) => title.startsWith(first) || /^ \d/.test(first.replace(title, '')));
}

export function readPtsText(lines: readonly string[], origin: Origin): Scorecard[] {
  const results: PtsResult[] = [];
  const titles = new Set(KNOWN_TITLES);
  const cutShort = (line: number): never => refuse(origin, `is cut short: the chart at line ${line} does not end`);
  let end = 0;
  for (let i = 0; i < lines.length; i++) {
    const [, unit = '', direction] = (/Is Better$/i.test(lines[i]!) && matched(UNIT_LINE, lines[i])) || [];
    if (!direction) continue;
    const above = lines.slice(Math.max(end, i - 2), i);
    const [named = '', description = ''] = above.at(-1) ? above.filter(Boolean) : [];
    if (!named) refuse(origin, `has a chart with no title at line ${i + 1}`);
    const rows = rowsFrom(lines, i + 1, origin);
    end = i + 1 + rows.length;
    const next = lines[end];
    const isRowBegun =
      next &&
      end === lines.length - 1 &&
      results.some(({ entries }) => entries.some(({ system }) => system.startsWith(next)));
    if (rows.length === 0 || matched(ROW_START, next) || isRowBegun || (next === undefined && isLastBarCut(rows)))
      cutShort(i + 1);
    const version = /(?<= )v?\d\S*$/.exec(named.slice(-80))?.[0] ?? '';
    const title = named.slice(0, named.length - version.length).trim();
    titles.add(title.toLowerCase());
    const higherIsBetter = /^(higher|more)$/i.test(direction);
    const meaning = meaningOf({ title, version, profile: '', description, unit, higherIsBetter });
    results.push({ meaning, version, entries: rows });
  }
  const systems = systemsIn(lines);
  if (results.length === 0)
    return systems.size === 0 ? [] : refuse(origin, `is cut short: it has a ${PTS} system table, and no chart`);
  if (isChartBegun(lines.slice(end), [...titles])) cutShort(lines.findLastIndex(Boolean) + 1);
  const title = systems.size > 0 ? lines.find(Boolean)! : ':';
  return ptsScorecards(results, systems, { tool: PTS, ...(title.endsWith(':') ? {} : { title }) }, '');
}
