import { expect, it } from 'vitest';
import { readJsonFile } from '../../../src/cli/json-file.ts';
import { scratchFile } from '../../support/files.ts';

const read = (text) =>
  readJsonFile(scratchFile(Buffer.from(text, 'latin1')), { what: 'suite file', example: '{}', keys: [] });

it('a title and comments may be in Windows-1252', () => {
  expect(read('Größe\n// é\n{ /* é */ "name": "a" } // é')).toEqual({ name: 'a' });
});

it.for(['"summary": "été"', '"notes": ["é"]', '"tests": [{ "title": "é" }]', '"größe": 1', '\u00a0"a": 1'])(
  'Windows-1252 in %s is refused, with its line',
  (member) => expect(() => read(`// é\n{\n${member} }`)).toThrow(/suite file .* byte on line 3 that is not UTF-8/),
);
