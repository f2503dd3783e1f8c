import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { format } from 'iodyno';
import { expect, it } from 'vitest';
import { cli } from '../support/children.ts';
import { PROJECT, scratchDir } from '../support/files.ts';
import { measured, twoDrives } from './samples.ts';

function saved(reports) {
  const cwd = scratchDir();
  for (const [name, report] of Object.entries(reports)) writeFileSync(join(cwd, name), JSON.stringify(report));
  return cwd;
}

const [fast, slow] = twoDrives();

it("prints systems side by side under their labels, at the terminal's width", async () => {
  const cwd = saved({ 'a.json': fast, 'b.json': slow });
  const printed = await cli(['report', 'a.json', 'b.json', '--label', 'Mine'], { cwd, env: { COLUMNS: '57' } });
  const stdout = format([fast, slow], 'text', { labels: ['Mine'], width: 57 });
  expect(printed).toMatchObject({ code: 0, stdout, stderr: '' });
});

it("two runs on one folder go by their files' names, beside a published review", async () => {
  const cwd = saved({ 'before.json': await measured(), 'after.json': await measured() });
  const review = join(PROJECT, 'examples/pts-2024.json');
  const { stdout } = await cli(['report', 'before.json', 'after.json', review, '--json'], { cwd });
  expect(JSON.parse(stdout).map(({ label }) => label)).toEqual([
    'before',
    'after',
    ...JSON.parse(readFileSync(review, 'utf8')).map(({ label }) => label),
  ]);
});

it.for([
  ['r.html', 'html'],
  ['r.md', 'markdown'],
  ['r.csv', 'csv'],
  ['r.prom', 'prometheus'],
  ['r.xml', 'pts-xml'],
  ['r.cdm.txt', 'cdm'],
])('--output %s saves %s', async ([name, as]) => {
  const cwd = saved({ 'a.json': fast, 'b.json': slow });
  const { stdout } = await cli(['report', 'a.json', 'b.json', '--output', name], { cwd });
  expect(stdout).toBe(`Saved 2 systems in ${name}, as ${as}.\n`);
  expect(readFileSync(join(cwd, name), 'utf8')).toBe(format([fast, slow], as));
});

it('a run prints and saves in these formats too', async () => {
  const cwd = scratchDir();
  const run = ['run', '--engine', 'null', '--pattern', 'read', '--ios', '100'];
  expect((await cli([...run, '--format', 'prometheus'])).stdout).toMatch(/^# HELP iodyno_iops /);
  await cli([...run, '--output', 'run.html'], { cwd });
  expect(existsSync(join(cwd, 'run.html'))).toBe(true);
});

it.for([
  [['a.json', '--output', 'a.json'], /uses that file/],
  [['a.json', 'absent.json', '--output', 'r.html'], /absent\.json cannot be read/],
  [['a.json', '--label', 'one', '--label', 'two'], /hold 1 system/],
])('report %j is refused, and nothing is written', async ([args, message]) => {
  const cwd = saved({ 'a.json': fast });
  expect(await cli(['report', ...args], { cwd })).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
  expect(readdirSync(cwd)).toEqual(['a.json']);
  expect(readFileSync(join(cwd, 'a.json'), 'utf8')).toBe(JSON.stringify(fast));
});
