/** Splits text that arrives in chunks into lines. */
export class LineSplitter {
  /** LF, CRLF or CR. A CR at the end of a chunk waits for the next, which may begin with LF. */
  static readonly ANY_LINE_END: RegExp = /\r\n|\n|\r(?!$)/;
  /** The start of a line whose end has not arrived. The caller decides what to do if it grows too long. */
  partial = '';
  readonly #separator: string | RegExp;

  constructor(separator: string | RegExp = '\n') {
    this.#separator = separator;
  }

  /** Returns the lines that `chunk` completes. */
  push(chunk: string): string[] {
    const lines = (this.partial + chunk).split(this.#separator);
    this.partial = lines.pop()!;
    return lines;
  }
}
