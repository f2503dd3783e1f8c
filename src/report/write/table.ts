import type * as EastAsianWidth from 'get-east-asian-width';
import { lazyChunk } from '../../util/built-chunk.js';
import { printable } from './printable.js';

const widthTable = lazyChunk<typeof EastAsianWidth>('east-asian-width');

/** Terminal columns: two for a wide character, none for a combining mark or a format character. */
export function displayWidth(text: string): number {
  if (!/[^ -\u02ff]/.test(text)) return text.length;
  let width = 0;
  for (const character of text)
    if (!/[\p{Mn}\p{Cf}]/u.test(character)) width += widthTable().eastAsianWidth(character.codePointAt(0)!);
  return width;
}

export const widest = (texts: readonly string[]): number =>
  texts.reduce((most, one) => Math.max(most, displayWidth(one)), 0);

/** Breaks between words where it can. Lines after the first start with `indent`. */
export function wrapped(text: string, width: number, indent: string = ''): string[] {
  const plain = printable(text);
  if (displayWidth(plain) <= width) return [plain];
  const lines: string[] = [];
  let [line, used] = ['', 0];
  const startLine = (): void => {
    lines.push(line.trimEnd());
    [line, used] = [indent, indent.length];
  };
  for (const word of plain.split(/(?<= )(?! )/)) {
    const needed = displayWidth(word.trimEnd());
    if (used + needed > width && needed + indent.length <= width) startLine();
    for (const piece of used + needed > width ? word : [word]) {
      if (piece !== ' ' && used + displayWidth(piece.trimEnd()) > width) startLine();
      line += piece;
      used += displayWidth(piece);
    }
  }
  return [...lines, line.trimEnd()];
}

/** Breaks the lines that are too long. */
export const fitted = (lines: readonly string[], width: number): string[] =>
  lines.flatMap((line) => wrapped(line, width, '  '));

/** Cells of plain text, for each format to lay out in its own way. */
export interface Table {
  title: string;
  /** The first holds the headings. A row of one cell heads those under it. */
  rows: string[][];
  /** For each row, the column to stress. */
  best?: (number | undefined)[];
  /** For each row, whether it is a cause for concern. */
  marked?: boolean[];
}

type Rows = readonly (readonly string[])[];

function widthsOf(rows: Rows): number[] {
  const widths: number[] = [];
  for (const row of rows) row.forEach((cell, i) => (widths[i] = Math.max(widths[i] ?? 0, displayWidth(cell))));
  return widths;
}

function padded(cell: string = '', width: number = 0, isLeft: boolean = false): string {
  const padding = ' '.repeat(Math.max(width - displayWidth(cell), 0));
  return isLeft ? cell + padding : padding + cell;
}

/** The first `labels` columns are set left, and the figures after them right. */
export function table(rows: Rows, labels: number = 1): string[] {
  const cells = rows.map((row) => row.map(printable));
  const widths = widthsOf(cells);
  return cells.map((row) =>
    row
      .map((cell, i) => padded(cell, widths[i], i < labels))
      .join('  ')
      .trimEnd(),
  );
}

const WIDEST_CELL = 16;
const NARROWEST_HEADING = 9;

/** The room for each column: as they come if they fit, and else with the headings, then the labels, on several lines. */
function roomFor(rows: Rows, width: number): [labels: number, columns: number[]] {
  const cells = rows.map((row) => row.map(printable));
  const [first = 0, ...natural] = widthsOf(cells);
  const [, ...figures] = widthsOf(cells.slice(1));
  const spareBeside = (columns: readonly number[]): number => columns.reduce((left, one) => left - one - 2, width);
  if (first <= spareBeside(natural)) return [first, natural];
  const headedWithin = (most: number): number[] =>
    natural.map((own, i) => Math.min(own, Math.max(figures[i] ?? 0, most), WIDEST_CELL));
  const columns = [WIDEST_CELL, 12, NARROWEST_HEADING].map(headedWithin).find((one) => first <= spareBeside(one));
  if (columns) return [first, columns];
  const narrow = headedWithin(NARROWEST_HEADING);
  if (spareBeside(narrow) >= width * 0.3) return [spareBeside(narrow), narrow];
  const labels = Math.min(
    first,
    Math.max(spareBeside(narrow), Math.floor(width * (first <= width * 0.55 ? 0.55 : 0.45))),
  );
  return [labels, narrow];
}

/**
 * A table with one column of labels, within `width`: long cells take several lines, and columns go on underneath. A row
 * of one cell has the whole width.
 */
export function fittedTable(rows: Rows, width: number): string[] {
  const [labelWidth, widths] = roomFor(
    rows.filter(({ length }) => length > 1),
    width,
  );
  const parts: number[][] = [];
  let left = -1;
  for (const [i, own] of widths.entries()) {
    if (own + 2 > left) [parts[parts.length], left] = [[], width - labelWidth];
    parts.at(-1)!.push(i);
    left -= own + 2;
  }
  return parts.flatMap((columns, n) => {
    // Where the columns go on underneath, a row with nothing in them is left out, and so is a heading over none.
    const filled = rows.filter(
      (row, y) => parts.length === 1 || y === 0 || row.length === 1 || columns.some((i) => row[i + 1]),
    );
    const shown = filled.filter((row, y) => row.length > 1 || (filled[y + 1]?.length ?? 0) > 1);
    const lines = shown.flatMap(([label = '', ...figures]) => {
      if (figures.length === 0) return wrapped(label, width, '  ');
      const names = wrapped(label, labelWidth, label.startsWith(' ') ? '    ' : '  ');
      const cells = columns.map((i) => wrapped(figures[i] ?? '', widths[i]!));
      const height = Math.max(names.length, ...cells.map(({ length }) => length));
      return Array.from({ length: height }, (_, line) =>
        [padded(names[line], labelWidth, true), ...cells.map((cell, i) => padded(cell[line], widths[columns[i]!]))]
          .join('  ')
          .trimEnd(),
      );
    });
    return n > 0 ? ['', ...lines] : lines;
  });
}

export const tableText = ({ title, rows }: Table, width: number): string[] => [
  ...wrapped(title, width),
  ...fittedTable(rows, width),
];

/** Blocks of lines, with a blank line between them. Empty ones are left out. */
export const paragraphs = (...blocks: Rows): string => paragraphsOf(blocks);

/** The same, for more blocks than a call has room for. */
export function paragraphsOf(blocks: Rows): string {
  return `${blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.map(printable).join('\n'))
    .join('\n\n')}\n`;
}
