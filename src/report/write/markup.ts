// Escaping and templates for XML and HTML.
import { printableLines } from '../../util/printable.js';

/** XML has no way to write most control characters, a lone surrogate or U+FFFF. */
export const escapeXml = (text: string): string =>
  /^[\w ,.:/%()+µ±-]*$/.test(text)
    ? text
    : printableLines(text)
        .replace(/[\ufffe\uffff]/g, '\ufffd')
        .replace(/[&<>"'\n]/g, (character) => `&#${character.charCodeAt(0)};`);

/** Markup that is already escaped. */
export class Markup {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

export type Content = Markup | string | number | false | null | undefined | readonly Content[];

function render(content: Content): string {
  if (content instanceof Markup) return content.text;
  if (typeof content === 'string' || typeof content === 'number') return escapeXml(String(content));
  return Array.isArray(content) ? content.map(render).join('') : '';
}

/** A template tag that escapes every interpolated value. */
export function markup(parts: TemplateStringsArray, ...contents: readonly Content[]): Markup {
  return new Markup(contents.reduce<string>((text, content, i) => text + render(content) + parts[i + 1]!, parts[0]!));
}
