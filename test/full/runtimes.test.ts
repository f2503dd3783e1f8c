// The node-fs engine under Bun and Deno, whose threads each have their own origin of hrtime.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { newApp, once, succeed, workspace } from '../integration/install/support.ts';
import { execute, LIBRARY } from '../support/children.ts';
import { scratchDir, scratchFile } from '../support/files.ts';
import { DISK, needs } from '../support/needs.ts';
import { expectPacedRun, PACED_RUN } from '../support/thread-clocks.ts';

needs(DISK);

const makeDir = workspace();
const programs = once(() => {
  const tools = newApp(makeDir('runtimes'));
  succeed(['npm', 'install', 'bun', 'deno'], tools);
  return join(tools, 'node_modules/.bin');
});

test.for([
  ['bun', 'run'],
  ['deno', 'run', '--allow-all'],
])('%s: a run in a process that is 2 s old keeps time', async ([name, ...args]) => {
  const program = join(programs(), name);
  const script = `
    import { run } from ${JSON.stringify(LIBRARY)};
    await new Promise((resolve) => setTimeout(resolve, 2000));
    console.log(JSON.stringify(await run(${JSON.stringify({ ...PACED_RUN, target: scratchDir() })})));`;
  const { code, stdout, stderr } = await execute([program, ...args, scratchFile(Buffer.from(script), 'run.mjs')]);
  expect(code, stderr).toBe(0);
  expectPacedRun(JSON.parse(stdout));
});
