import { join } from 'node:path';
import { expect, test } from 'vitest';
import { attempt } from '../integration/install/support.ts';
import { PROJECT } from '../support/files.ts';
import { need } from '../support/needs.ts';
import { CONDA, fromConda } from './conda.ts';

test('the GitHub workflow passes actionlint', (context) => {
  need(context, CONDA);
  const actionlint = join(fromConda('actionlint', 'actionlint'), 'bin/actionlint');
  expect(attempt([actionlint, '.github/workflows/ci.yml'], PROJECT)).toMatchObject({ status: 0, output: '' });
});
