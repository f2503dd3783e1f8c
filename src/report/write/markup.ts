// XML and HTML, in which users' text stays text.
import { printableLines } from './printable.js';

/** XML has no way to write most control characters, a lone surrogate or U+FFFF. */
export const escaped = (text: string): string =>
  /^[\w ,.:/%()+µ±-]*$/.test(text)
    ? text
    : printableLines(text)
        .replace(/[\ufffe\uffff]/g, '\ufffd')
        .replace(/[&<>"'\n]/g, (character) => `&#${character.charCodeAt(0)};`);

/** Text that is not to be escaped again. */
export class Markup {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

export type Content = Markup | string | number | false | null | undefined | readonly Content[];

function written(content: Content): string {
  if (content instanceof Markup) return content.text;
  if (typeof content === 'string' || typeof content === 'number') return escaped(String(content));
  return Array.isArray(content) ? content.map(written).join('') : '';
}

/** A template that escapes whatever is put in it. */
export function markup(parts: TemplateStringsArray, ...contents: readonly Content[]): Markup {
  return new Markup(contents.reduce<string>((text, content, i) => text + written(content) + parts[i + 1]!, parts[0]!));
}
