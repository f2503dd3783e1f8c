import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { PROJECT } from './files.ts';

/** Compares with the value that a release gave. When this fails, fix the code and not the fixture. */
export function expectAsReleased(fixture, key, value) {
  const path = join(PROJECT, 'test/fixtures/released', `${fixture}.json`);
  expect(value).toEqual(JSON.parse(readFileSync(path, 'utf8'))[key]);
}
