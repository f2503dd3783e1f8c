// Compiles test/types and the manual's examples against the built declarations, in one run of tsc.
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { METRICS } from '../../../src/analysis/scorecard/metrics.ts';
import { APPS, collectAppOptions, SUITES } from '../../../src/suites/catalogue.ts';
import { PROJECT, scratchDir } from '../../support/files.ts';
import { attempt, linkedApp } from './support.ts';

const read = (path) => readFileSync(join(PROJECT, path), 'utf8');

/** The two annotations that the manual asks for. Without them, a pattern or an op is any string. */
const annotate = (code) =>
  code
    .replaceAll(/^ *const \w+ = \{[^;]*\bpattern:[^;]*\}(?=;)/gm, '$& as const')
    .replaceAll(/^function\* \w+\(\)/gm, "$&: Generator<import('iodyno').TraceIo>");

/** Each JavaScript example, with its text on the same lines as in its page. */
function listManualExamples() {
  const pages = readdirSync(join(PROJECT, 'docs')).filter((name) => name.endsWith('.md'));
  return ['README.md', ...pages.map((name) => `docs/${name}`)].flatMap((page) =>
    [...read(page).matchAll(/^```[jt]s(\n.*?)^```/gms)].map(({ 1: code, index, input }) => [
      `${page.replace('/', '-')}-${index}.ts`,
      input.slice(0, index).replaceAll(/.+/g, '') + annotate(code),
    ]),
  );
}

/** Compiles only if a type lists exactly these names. */
const sameNames = (type, names) =>
  `({ ${names.map((name) => `'${name}': 1`).join(', ')} }) satisfies Record<${type}, 1>;`;

const NAME_LISTS = [
  "import type { AppName, MetricName, SuiteName } from 'iodyno';",
  "import { suite } from 'iodyno';",
  sameNames(
    'MetricName',
    METRICS.map(({ name }) => name),
  ),
  sameNames(
    'SuiteName',
    SUITES.map(({ name }) => name),
  ),
  sameNames(
    'AppName',
    APPS.map(({ name }) => name),
  ),
  ...collectAppOptions(APPS).map(
    ({ key, kind }) => `suite('', { target: '', ${key}: ${kind === 'number' ? 1 : "''"} });`,
  ),
].join('\n');

test('correct programs compile, and mistakes do not', () => {
  const app = linkedApp(scratchDir());
  const examples = listManualExamples();
  expect(examples.length).toBeGreaterThan(10);
  cpSync(join(PROJECT, 'test/types'), app, { recursive: true });
  symlinkSync(join(PROJECT, 'node_modules/@types'), join(app, 'node_modules/@types'));
  mkdirSync(join(app, 'node_modules/iodyno-released'));
  const files = [
    ...examples,
    ['package.json', '{ "type": "module" }'],
    ['tsconfig.json', JSON.stringify({ extends: join(PROJECT, 'test/types/tsconfig.json'), include: ['*.ts'] })],
    ['node_modules/iodyno-released/index.d.ts', read('test/fixtures/released/api.snap')],
    ['node_modules/iodyno-released/package.json', '{ "types": "index.d.ts" }'],
    ['released-then.ts', read('test/types/released.ts').replace("from 'iodyno'", "from 'iodyno-released'")],
    ['names.ts', NAME_LISTS],
  ];
  for (const [name, text] of files) writeFileSync(join(app, name), text);
  const { status, output } = attempt([join(PROJECT, 'node_modules/.bin/tsc')], app);
  expect(output).toBe('');
  expect(status).toBe(0);
});
