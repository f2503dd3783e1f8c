// Code that is specific to an operating system belongs under src/os/.
import { readdirSync, readFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { expect, it } from 'vitest';
import { PROJECT } from '../../support/files.ts';

const SOURCE = join(PROJECT, 'src');
const COMMENT = /^\s*(\/\/|\/?\*)/;
/** A string that starts with /proc or /sys, or a use of the platform's name. */
const OS_SPECIFIC = /['"`]\/(proc|sys)['"`/]|process\.platform|\bplatform\b.* from 'node:(os|process)'/;

it('only src/os reads /proc, /sys or process.platform', () => {
  const paths = readdirSync(SOURCE, { recursive: true, encoding: 'utf8' });
  const files = paths.filter((path) => path.endsWith('.ts') && !path.startsWith(`os${sep}`));
  const offenders = files.flatMap((path) =>
    readFileSync(join(SOURCE, path), 'utf8')
      .split('\n')
      .flatMap((line, i) => (OS_SPECIFIC.test(line) && !COMMENT.test(line) ? `src/${path}:${i + 1}` : [])),
  );
  expect(files).not.toEqual([]);
  expect(offenders).toEqual([]);
});
