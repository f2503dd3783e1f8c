/** Users' text stays text: a name or a path cannot move the cursor or start a line. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu,
    (character) => `\\u{${character.codePointAt(0)!.toString(16)}}`,
  );
}

/** The same, for formats that have their own way to hold a line break. UTF-8 has no way to write half a character. */
export const printableLines = (text: string): string =>
  /^[ -~]*$/.test(text)
    ? text
    : text
        .replace(/\p{Cs}/gu, '\ufffd')
        .split('\n')
        .map(printable)
        .join('\n');
