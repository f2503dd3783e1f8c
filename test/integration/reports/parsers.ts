// Independent parsers, to check what the output formats contain.
import { spawnSync } from 'node:child_process';
import { expect } from 'vitest';
import { program } from '../../support/needs.ts';

export const PYTHON = program('python3');
export const PROMTOOL = program('promtool', 'prometheus');
export const XMLLINT = program('xmllint', 'libxml2-utils');
export const CMARK = program('cmark-gfm');

/** What a program prints for this input. The test fails if it complains. */
function through([name, ...args], input) {
  const { status, stdout, stderr } = spawnSync(name, args, { input, encoding: 'utf8', maxBuffer: 2 ** 26 });
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  return stdout;
}

const READ_CSV = `import csv, io, json, sys
text = io.StringIO(sys.stdin.buffer.read().decode(), newline='')
print(json.dumps(list(csv.reader(text, delimiter=sys.argv[1]))))`;

export const csvCells = (text, delimiter = ',') => JSON.parse(through(['python3', '-c', READ_CSV, delimiter], text));

export function csvRows(text) {
  const [head, ...rows] = csvCells(text);
  expect(rows.filter((row) => row.length !== head.length)).toEqual([]);
  return rows.map((row) => Object.fromEntries(row.map((cell, i) => [head[i], cell])));
}

/** Each value by its series, once promtool has passed the text. */
export function promSeries(text) {
  through(['promtool', 'check', 'metrics'], text);
  const lines = text.split('\n').filter((line) => /^[^#]/.test(line));
  const series = new Map(lines.map((line) => [line.replace(/ \S+$/, ''), Number(line.split(' ').at(-1))]));
  expect(series.size).toBe(lines.length);
  return series;
}

export const xpath = (xml, path) => through(['xmllint', '--nonet', '--xpath', path, '-'], xml).replace(/\n$/, '');

/** With raw HTML let through, as many sites do. */
export const markdownAsHtml = (text) =>
  through(['cmark-gfm', '--unsafe', '-e', 'table', '-e', 'strikethrough', '-e', 'autolink'], text);
