/** Users' text stays text: a name or a path cannot move the cursor or start a line. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu,
    (character) => `\\u{${character.codePointAt(0)!.toString(16)}}`,
  );
}

/** The same, for formats that have their own way to hold a line break. UTF-8 has no way to write half a character. */
export const printableLines = (text: string): string =>
  text
    .replace(/\p{Cs}/gu, '\ufffd')
    .split('\n')
    .map(printable)
    .join('\n');

const WIDE =
  /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe4f\uff00-\uff60\u{1f300}-\u{1faff}\u{20000}-\u{3fffd}]/u;

/** The columns that a terminal gives it: two for a Chinese character, none for an accent. */
export function widthOf(text: string): number {
  if (!/[^ -\u02ff]/.test(text)) return text.length;
  let width = 0;
  for (const character of text) width += /[\p{Mn}\p{Cf}]/u.test(character) ? 0 : WIDE.test(character) ? 2 : 1;
  return width;
}

export const widest = (texts: readonly string[]): number =>
  texts.reduce((most, one) => Math.max(most, widthOf(one)), 0);

/** Breaks between words where it can. Lines after the first start with `indent`. */
export function wrapped(text: string, width: number, indent: string = ''): string[] {
  const plain = printable(text);
  if (widthOf(plain) <= width) return [plain];
  const lines: string[] = [];
  let [line, used] = ['', 0];
  const startLine = (): void => {
    lines.push(line.trimEnd());
    [line, used] = [indent, indent.length];
  };
  for (const word of plain.split(/(?<= )(?! )/)) {
    const needed = widthOf(word.trimEnd());
    if (used + needed > width && needed + indent.length <= width) startLine();
    for (const piece of used + needed > width ? word : [word]) {
      if (piece !== ' ' && used + widthOf(piece.trimEnd()) > width) startLine();
      line += piece;
      used += widthOf(piece);
    }
  }
  return [...lines, line.trimEnd()];
}

type Rows = readonly (readonly string[])[];

function widthsOf(rows: Rows): number[] {
  const widths: number[] = [];
  for (const row of rows) row.forEach((cell, i) => (widths[i] = Math.max(widths[i] ?? 0, widthOf(cell))));
  return widths;
}

/** The first `labels` columns are set left, and the figures after them right. */
export function table(rows: Rows, labels: number = 1): string[] {
  const cells = rows.map((row) => row.map(printable));
  const widths = widthsOf(cells);
  return cells.map((row) =>
    row
      .map((cell, i) => {
        const padding = ' '.repeat(widths[i]! - widthOf(cell));
        return i < labels ? cell + padding : padding + cell;
      })
      .join('  ')
      .trimEnd(),
  );
}

/** A table with one column of labels, within `width`: long cells take several lines, and columns go on underneath. */
export function fittedTable(rows: Rows, width: number): string[] {
  const [first = 0, ...others] = widthsOf(rows.map((row) => row.map(printable)));
  const spare = others.reduce((left, one) => left - one - 2, width);
  if (first <= spare) return table(rows);
  const labelWidth = Math.min(first, Math.max(spare, Math.floor(width * (first <= width * 0.6 ? 0.6 : 0.45))));
  const cellWidth = Math.min(16, width - labelWidth - 2);
  const parts: number[][] = [];
  let left = -1;
  for (const [i, own] of others.entries()) {
    const needed = Math.min(own, cellWidth) + 2;
    if (needed > left) [parts[parts.length], left] = [[], width - labelWidth];
    parts.at(-1)!.push(i + 1);
    left -= needed;
  }
  return (parts.length > 0 ? parts : [[]]).flatMap((columns, n) => {
    const lines = rows.flatMap((row) => {
      const cells = [wrapped(row[0]!, labelWidth, '  '), ...columns.map((i) => wrapped(row[i] ?? '', cellWidth))];
      const height = Math.max(...cells.map(({ length }) => length));
      return Array.from({ length: height }, (_, line) => cells.map((cell) => cell[line] ?? ''));
    });
    return [...(n > 0 ? [''] : []), ...table(lines)];
  });
}

/** Blocks of lines, with a blank line between them. Empty ones are left out. */
export function paragraphs(...blocks: readonly (readonly string[])[]): string {
  return `${blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.map(printable).join('\n'))
    .join('\n\n')}\n`;
}
