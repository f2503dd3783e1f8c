// The Phoronix Test Suite's text charts.
import type { Scorecard } from '../../model/scorecard.js';
import { showValue } from '../../input/readers.js';
import {
  type ReportOrigin,
  parseUnambiguousDecimal,
  refuse,
  requireDecodedLine,
  requireWithinLimit,
} from './imported.js';
import { PTS, type PtsResult, ptsScorecards, type PtsSystem, parseSystemRows } from './pts-results.js';
import { KNOWN_TITLES, mapResult } from './pts-tests.js';

const MAX_LINE_LENGTH = 500;
/** Pasting may collapse the spaces that pad a figure. */
const WIDTH_SLACK = 8;
const UNIT_LINE = /^(?:(.*\S) +)?[<>] +(Higher|More|Lower|Fewer|Less) Is Better$/i;
const ROW = /^(.*?\S) \.+ +([^\s|]+) *\|(=*)/;
/** A row that is truncated before its bar. */
const ROW_START = / \.+( +[\d.,]*)?$/;
/** Text that appears only in iodyno's charts, which imitate the suite's. */
const IODYNO_CHART = /\|=* +(SE \+\/- .*, |best of )?N = \d+(,|$)|^\(each: |^\*? ?Measured by\b/;
const HARDWARE = /^Processor: /;

interface Row {
  system: string;
  value: number;
  bar: number;
  width: number;
}

const matchLine = (pattern: RegExp, line: string = ''): RegExpExecArray | null =>
  line.length > MAX_LINE_LENGTH ? null : pattern.exec(line);

function parseRows(lines: readonly string[], first: number, origin: ReportOrigin): Row[] {
  const rows: Row[] = [];
  for (let i = first, row; (row = matchLine(ROW, lines[i])); i++) {
    const [line, system = '', printed = '', bar = ''] = row;
    const value = parseUnambiguousDecimal(printed);
    if (Number.isNaN(value))
      refuse(
        origin,
        `has ${showValue(printed)} at line ${i + 1}, which is ambiguous or not a number`,
        'Write it with a decimal point and no other mark',
      );
    rows.push({ system, value, bar: bar.length, width: line.length });
  }
  return rows;
}

const longestBar = (rows: readonly Row[]): Row => rows.reduce((a, b) => (b.bar > a.bar ? b : a));

/** Detects a truncated last bar: bars are proportional, and the longest of each chart reaches the margin. */
function isLastBarCut(rows: readonly Row[], margin: number): boolean {
  const [last, longest] = [rows.at(-1)!, longestBar(rows)];
  return last.bar < (longest.bar * last.value) / longest.value - 2 || longest.width < margin - WIDTH_SLACK;
}

/** A system is a line with its name and a colon, then a hardware line and a software line. */
function parseSystems(lines: readonly string[]): Map<string, PtsSystem> {
  const filled = lines.filter(Boolean);
  const systems = new Map<string, PtsSystem>();
  for (const [i, line] of filled.entries()) {
    const name = filled[i - 1];
    if (!HARDWARE.test(line) || !name?.endsWith(':')) continue;
    const software = filled[i + 1]?.startsWith('OS: ') ? parseSystemRows(filled[i + 1]!) : [];
    systems.set(name.slice(0, -1), {
      startedAt: '',
      systemTable: Object.fromEntries([...parseSystemRows(line), ...software]),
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

export function readPtsText(lines: readonly string[], origin: ReportOrigin): Scorecard[] {
  if (lines.some((line) => matchLine(IODYNO_CHART, line)))
    refuse(origin, "is iodyno's text report, whose figures are rounded", 'Give the JSON that it was made from');
  const results: PtsResult[] = [];
  const titles = new Set(KNOWN_TITLES);
  const cutShort = (line: number): never => refuse(origin, `is cut short: the chart at line ${line} does not end`);
  let [end, margin, rowCount] = [0, 0, 0];
  for (let i = 0; i < lines.length; i++) {
    const [, unit = '', direction] = (/Is Better$/i.test(lines[i]!) && matchLine(UNIT_LINE, lines[i])) || [];
    // Only a system's name, in a row that can be read, may have an undecoded byte.
    if (/\|(=|$)|Is.Better/i.test(lines[i]!) && !matchLine(ROW, lines[i])) requireDecodedLine(lines[i]!, i + 1, origin);
    if (i >= end && lines[i]!.includes('|=') && matchLine(ROW, lines[i]))
      refuse(origin, `is cut short or damaged: the bar at line ${i + 1} belongs to no chart`);
    if (!direction) continue;
    const above = lines.slice(Math.max(end, i - 2), i);
    const [named = '', description = ''] = above.at(-1) ? above.filter(Boolean) : [];
    if (!named) refuse(origin, `has a chart with no title at line ${i + 1}`);
    for (const [n, line] of above.entries()) requireDecodedLine(line, i - above.length + n + 1, origin);
    const rows = parseRows(lines, i + 1, origin);
    requireWithinLimit('rows', (rowCount += rows.length), origin);
    end = i + 1 + rows.length;
    const next = lines[end];
    const isRowBegun =
      next &&
      end === lines.length - 1 &&
      results.some(({ entries }) => entries.some(({ system }) => system.startsWith(next)));
    const isCut = rows.length === 0 ? end + 1 >= lines.length : next === undefined && isLastBarCut(rows, margin);
    if (isCut || isRowBegun || matchLine(ROW_START, next)) cutShort(i + 1);
    // A test that failed everywhere has no rows, and a sensor's readings have no bars.
    if (rows.length === 0) continue;
    margin = longestBar(rows).width;
    const version = /(?<= )v?\d\S*$/.exec(named.slice(-80))?.[0] ?? '';
    const title = named.slice(0, named.length - version.length).trim();
    titles.add(title.toLowerCase());
    const higherIsBetter = /^(higher|more)$/i.test(direction);
    const mapping = mapResult({ title, version, profile: '', description, unit, higherIsBetter });
    results.push({ mapping, version, entries: rows });
  }
  const systems = parseSystems(lines);
  if (results.length === 0)
    return systems.size === 0 ? [] : refuse(origin, `is cut short: it has a ${PTS} system table, and no chart`);
  if (isChartBegun(lines.slice(end), [...titles])) cutShort(lines.findLastIndex(Boolean) + 1);
  const title = systems.size > 0 ? lines.find(Boolean)! : ':';
  return ptsScorecards(results, systems, { tool: PTS, ...(title.endsWith(':') ? {} : { title }) }, '');
}
