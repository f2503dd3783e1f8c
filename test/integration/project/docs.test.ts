// Every example in the manual and in --help is run, in order, in an empty folder.
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { COMMANDS } from '../../../src/cli/commands.ts';
import { WORKLOAD_FLAGS } from '../../../src/cli/flags.ts';
import { FAILURE_CODES, REFUSAL_CODES } from '../../../src/model/errors.ts';
import { DIAGNOSTIC_CODES } from '../../../src/model/result.ts';
import { WORKLOAD_KEYS } from '../../../src/workload/workload.ts';
import { cli, execute } from '../../support/children.ts';
import { MARIADB, POSTGRES, SQLITE } from '../../support/databases.ts';
import { PROJECT, scratchDir } from '../../support/files.ts';
import { DISK, need, needs, URING } from '../../support/needs.ts';

const PAGES = ['README.md', ...readdirSync(join(PROJECT, 'docs')).map((name) => `docs/${name}`)].filter((name) =>
  name.endsWith('.md'),
);
const read = (page) => readFileSync(join(PROJECT, page), 'utf8');
const PROGRAMS: Record<string, string> = JSON.parse(read('package.json')).bin;

/** A `json NAME` block is saved under that name, for the commands after it. */
function examplesIn(text) {
  return [...text.matchAll(/^```(js|sh|json (\S+))\n(.*?)^```/gms)].flatMap(([, language, file, code]) => {
    if (language !== 'sh') return { file, code, isModule: language === 'js' };
    return code
      .replaceAll('\\\n', '')
      .split('\n')
      .filter((line) => line.startsWith('iodyno'))
      .map((line) => ({ code: line }));
  });
}

async function runAll(examples, context) {
  const cwd = scratchDir(context);
  mkdirSync(join(cwd, 'node_modules/.bin'), { recursive: true });
  symlinkSync(PROJECT, join(cwd, 'node_modules/iodyno'));
  const bin = join(cwd, 'node_modules/.bin');
  for (const [name, path] of Object.entries(PROGRAMS)) symlinkSync(join(PROJECT, path), join(bin, name));
  const options = { cwd, context, env: { PATH: `${bin}:${dirname(process.execPath)}:${process.env.PATH}` } };
  for (const { file, code, isModule } of examples) {
    if (file || isModule) writeFileSync(join(cwd, file ?? 'example.mjs'), code);
    if (file) continue;
    const { code: exitCode, stderr } = await execute(
      isModule ? [process.execPath, 'example.mjs'] : ['sh', '-c', code],
      options,
    );
    // A gate's verdict depends on the disk.
    expect([0, 20, 21], `${code}\n${stderr}`).toContain(exitCode);
  }
}

describe.concurrent('the examples run', { timeout: 300_000 }, () => {
  needs(DISK, URING);

  it.for(PAGES.filter((page) => examplesIn(read(page)).length > 0))('in %s', (page, context) => {
    if (page === 'docs/databases.md') need(context, SQLITE, POSTGRES, MARIADB);
    return runAll(examplesIn(read(page)), context);
  });

  it.for(['', ...Object.keys(COMMANDS)])('in iodyno %s --help', async (name, context) => {
    const { stdout } = await cli([name, '--help'].filter(Boolean), { context });
    const lines = stdout.split('\nExamples:\n')[1].trim().split('\n');
    await runAll(
      lines.map((code) => ({ code })),
      context,
    );
  });
});

it.for([
  ['docs/codes.md', [...DIAGNOSTIC_CODES, ...REFUSAL_CODES, ...FAILURE_CODES]],
  ['docs/api.md', WORKLOAD_KEYS],
  ['docs/command-line.md', WORKLOAD_FLAGS.map(({ usage }) => usage.split(' ')[0])],
  ['README.md', PAGES.slice(1)],
])('%s names all that it should', ([page, names]) => {
  expect(names.filter((name) => !read(page).includes(name))).toEqual([]);
});

const anchorsIn = (page) =>
  [...read(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

it.for(PAGES)('the links in %s lead somewhere', (page) => {
  const broken = [...read(page).matchAll(/]\((?!https?:)([^)#]*)#?([^)]*)/g)].filter(([, path, anchor]) => {
    const linked = path ? join(dirname(page), path) : page;
    return !existsSync(join(PROJECT, linked)) || (anchor && !anchorsIn(linked).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});
