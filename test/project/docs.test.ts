// Every example in the manual and in --help is run, in order, in an empty folder.
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { COMMANDS } from '../../src/cli/commands.ts';
import { WORKLOAD_FLAGS } from '../../src/cli/flags.ts';
import { FAILURE_CODES, REFUSAL_CODES } from '../../src/contract/errors.ts';
import { DIAGNOSTIC_CODES } from '../../src/contract/result.ts';
import { WORKLOAD_KEYS } from '../../src/workload/workload.ts';
import { CLI, cli, execute } from '../support/children.ts';
import { PROJECT, scratchDir } from '../support/files.ts';
import { DISK, needs, URING } from '../support/needs.ts';

const PAGES = ['README.md', ...readdirSync(join(PROJECT, 'docs')).map((name) => `docs/${name}`)].filter((name) =>
  name.endsWith('.md'),
);
const read = (page) => readFileSync(join(PROJECT, page), 'utf8');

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

async function runAll(examples) {
  const cwd = scratchDir();
  mkdirSync(join(cwd, 'node_modules/.bin'), { recursive: true });
  symlinkSync(PROJECT, join(cwd, 'node_modules/iodyno'));
  const command = join(cwd, 'node_modules/.bin/iodyno');
  writeFileSync(command, `#!/bin/sh\nexec '${process.execPath}' '${CLI}' "$@"\n`);
  chmodSync(command, 0o755);
  const options = { cwd, env: { PATH: `${dirname(command)}:${process.env.PATH}` } };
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

describe('the examples run', { timeout: 300_000 }, () => {
  needs(DISK, URING);

  it.for(PAGES.filter((page) => examplesIn(read(page)).length > 0))('in %s', (page) => runAll(examplesIn(read(page))));

  it.for(['', ...Object.keys(COMMANDS)])('in iodyno %s --help', async (name) => {
    const { stdout } = await cli([name, '--help'].filter(Boolean));
    const lines = stdout.split('\nExamples:\n')[1].trim().split('\n');
    await runAll(lines.map((code) => ({ code })));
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

it.for(PAGES)('the links in %s lead somewhere', (page) => {
  const links = [...read(page).matchAll(/]\((?!https?:|#)([^)#]+)/g)].map(([, path]) => path);
  expect(links.filter((path) => !existsSync(join(PROJECT, dirname(page), path)))).toEqual([]);
});
