/** Escapes control characters, so that a name or a path cannot move the cursor or start a line. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu,
    (character) => `\\u{${character.codePointAt(0)!.toString(16)}}`,
  );
}

/** Like `printable`, but keeps line breaks. Replaces lone surrogates, which UTF-8 cannot encode. */
export const printableLines = (text: string): string =>
  /^[ -~]*$/.test(text)
    ? text
    : text
        .replace(/\p{Cs}/gu, '\ufffd')
        .split('\n')
        .map(printable)
        .join('\n');
