/** Splits text that arrives in chunks into lines. */
export class LineSplitter {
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
