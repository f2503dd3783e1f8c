// However a database test ends, it leaves no process, file or shared memory.
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { suite } from '../../../dist/index.js';
import { CLI, launch } from '../../support/children.ts';
import { MARIADB, POSTGRES, processes, processesIn, listSegments, SQLITE, appSuite } from '../../support/databases.ts';
import { scratchDir } from '../../support/files.ts';
import { needs } from '../../support/needs.ts';

needs(SQLITE, POSTGRES, MARIADB);

const POLLING = { timeout: 30_000, interval: 100 };

// Each would run for minutes at a scale of 0.001, so a test that waited for its end would time out.
const ENDLESS = {
  sqlite: ['sqlite', { copies: 2, inserts: 10_000_000 }],
  pgbench: ['pgbench', { duration: '100h' }],
  'mariadb-slap': ['mariadb-slap', { iterations: 1_000_000 }],
};
const IS_UNDER_LOAD = {
  sqlite: ({ files }) =>
    files.some((file) => file?.endsWith('inserts.sql')) && files.some((file) => file?.endsWith('.db')),
  pgbench: ({ files }) => files.some((file) => file?.includes('pgbench_log')),
  'mariadb-slap': ({ name }) => name === 'mariadb-slap',
};
const APPS = Object.keys(ENDLESS);

const untilUnderLoad = (app, target) => vi.waitUntil(() => processesIn(target).some(IS_UNDER_LOAD[app]), POLLING);

/** Starts the command in its own process group, and waits for the load. `children` includes the watchdog. */
async function startCommand(app) {
  const [target, file] = [scratchDir(), join(scratchDir(), 'suite.json')];
  writeFileSync(file, JSON.stringify(appSuite(ENDLESS[app])));
  const { child, done } = launch(['setsid', process.execPath, CLI, 'suite', file, target, '--scale', '0.001']);
  await untilUnderLoad(app, target);
  const children = processes().filter(({ parent }) => parent === child.pid);
  const leftovers = () => [
    ...processesIn(target),
    ...processes().filter(({ pid }) => children.some((one) => one.pid === pid)),
    ...children.flatMap(({ pid }) => listSegments(pid)),
  ];
  return { target, done, leftovers, signal: (name) => process.kill(-Number(child.pid), name) };
}

it.for(APPS)('Ctrl-C leaves nothing of %s', async (app) => {
  const { target, done, leftovers, signal } = await startCommand(app);
  signal('SIGINT');
  expect((await done).code).toBe(130);
  expect([leftovers(), readdirSync(target)]).toEqual([[], []]);
});

it.for(APPS)('after SIGKILL %s dies too, and the next run removes its directory', async (app) => {
  const { target, done, leftovers, signal } = await startCommand(app);
  signal('SIGKILL');
  await done;
  await expect.poll(leftovers, { ...POLLING, timeout: 10_000 }).toEqual([]);
  expect(readdirSync(target)).toHaveLength(1);
  await suite(appSuite(['sqlite']), { target, scale: 0.001 });
  expect(readdirSync(target)).toEqual([]);
});

it('an abort during initdb leaves nothing', async () => {
  const [target, stop] = [scratchDir(), new AbortController()];
  const running = suite(appSuite(ENDLESS.pgbench), { target, scale: 0.001, signal: stop.signal });
  await vi.waitUntil(() => processesIn(target).some(({ name }) => name === 'postgres'), { ...POLLING, interval: 20 });
  stop.abort();
  await expect(running).rejects.toMatchObject({ name: 'AbortError' });
  expect([processesIn(target), readdirSync(target)]).toEqual([[], []]);
});

it.for([
  ['pgbench', 'postgres', /PostgreSQL died: it was killed by SIGKILL\. Its log ends: .*(LOG|FATAL):/],
  ['mariadb-slap', 'mariadbd', /MariaDB died: it was killed by SIGKILL\. Its log ends: .*ready for connections/],
])('when the server of %s dies, the row has the end of its log, and the next test runs', async ([app, name, error]) => {
  const target = scratchDir();
  const running = suite(appSuite(ENDLESS[app], ['sqlite']), { target, scale: 0.001 });
  await untilUnderLoad(app, target);
  const server = processesIn(target).find((one) => one.name === name && one.parent === process.pid);
  process.kill(server.pid, 'SIGKILL');
  expect((await running).tests).toMatchObject([
    { status: 'failed', error: expect.stringMatching(error), metrics: [] },
    { status: 'complete' },
  ]);
  expect([processesIn(target), readdirSync(target), listSegments(server.pid)]).toEqual([[], [], []]);
});
