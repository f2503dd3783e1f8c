import { describe, expect, it } from 'vitest';
import {
  decodeText,
  linesOfUserFile,
  readUserFile,
  readUserFileAsync,
  requireDecoded,
} from '../../../src/input/user-file.ts';
import { scratchDir, scratchFile } from '../../support/files.ts';

const TEXT = '[a]\r\nsize=1m\rdirectory=/mnt/größe\n';
const utf16 = (text) => Buffer.from(text, 'utf16le');

const requireDecodedLines = (text) =>
  text.split(/\r\n?|\n/).forEach((line, i) => requireDecoded(line, 'The file', i + 1));

async function readLines(path, what, maxBytes) {
  const lines = [];
  for await (const some of linesOfUserFile(path, what, maxBytes)) lines.push(...some);
  return lines;
}

describe.for([
  ['readUserFile', async (path, what, maxBytes) => readUserFile(path, what, maxBytes)],
  ['readUserFileAsync', readUserFileAsync],
])('%s', ([, read]) => {
  it.for([
    ['UTF-8', Buffer.from(TEXT)],
    ['UTF-8 with a byte order mark', Buffer.from(`\ufeff${TEXT}`)],
    ['UTF-16LE with a byte order mark', utf16(`\ufeff${TEXT}`)],
    ['UTF-16BE with a byte order mark', utf16(`\ufeff${TEXT}`).swap16()],
  ])('decodes %s', async ([, bytes]) => {
    const path = scratchFile(bytes);
    expect(await read(path, 'job file', 1000)).toBe(TEXT);
    expect(await readLines(path, 'job file', 1000)).toEqual(['[a]', 'size=1m', 'directory=/mnt/größe', '']);
  });

  it.for([
    ['Windows-1252', Buffer.from(TEXT, 'latin1'), /byte on line 3 that is not UTF-8/],
    ['UTF-16LE with no byte order mark', utf16(TEXT), /NUL on line 1/],
    ['UTF-16BE with no byte order mark', utf16(TEXT).swap16(), /NUL on line 1/],
    ['UTF-16 that is cut short', utf16(`\ufeff${TEXT}`).subarray(0, -1), /line 3/],
  ])('refuses %s, and names the line', async ([, bytes, message]) => {
    await expect(read(scratchFile(bytes), 'job file', 1000).then(requireDecodedLines)).rejects.toMatchObject({
      code: 'INVALID_OPTION',
      message: expect.stringMatching(message),
    });
  });

  it('reads up to the limit and no further', async () => {
    expect(await read(scratchFile('1234'), 'job file', 4)).toBe('1234');
    await expect(read(scratchFile('12345'), 'job file', 4)).rejects.toThrow(/larger than 4 B/);
  });

  it('names the error of a file that cannot be read', async () => {
    await expect(read(scratchDir(), 'job file', 1e6)).rejects.toThrow(/cannot be read \(EISDIR\)/);
  });
});

it.for(['', 'é', '测试', 'a\ufffdb'])('the UTF-8 text %j is decoded as it is', (text) => {
  expect(decodeText(Buffer.from(text), 'The file')).toBe(text);
  requireDecodedLines(text);
});

it('a long file in UTF-16 with no byte order mark is refused', async () => {
  await expect(readLines(scratchFile(utf16(TEXT)), 'load file', 1000)).rejects.toThrow(/NUL on line 1/);
});
