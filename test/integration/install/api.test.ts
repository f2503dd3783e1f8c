import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PROJECT, scratchDir } from '../../support/files.ts';
import { attempt, linkedApp } from './support.ts';

const declarations = () => readFileSync(join(PROJECT, 'dist/index.d.cts'), 'utf8');

// After an intended change: npm run build:js && npx vitest run test/integration/install/api -u
test('the public declarations match the snapshot', async () => {
  const withoutComments = declarations().replace(/^ *\/\*\*[^]*?\*\/\n/gm, '');
  await expect(withoutComments).toMatchFileSnapshot('api.snap');
});

test('every exported function and class has a doc comment', () => {
  const exported = [...declarations().matchAll(/(.*)\nexport declare (?:function|class|const) (\w+)/g)];
  expect(exported.map(([, , name]) => name)).toContain('run');
  expect(exported.filter(([, above]) => !above.endsWith('*/')).map(([, , name]) => name)).toEqual([]);
});

test.for(['app.mts', 'app.cts'])('%s type-checks strictly, and mistakes do not', (name) => {
  const app = linkedApp(scratchDir());
  writeFileSync(
    join(app, name),
    `import { IodynoError, run, start, type Result } from 'iodyno';
    export async function main(): Promise<number> {
      const result = await run({ target: '.', workload: { pattern: 'randread', engine: 'node-fs' } });
      const plain: Result = result;
      // @ts-expect-error: write may be null for a read pattern
      result.write.iops;
      // @ts-expect-error: there is no such key
      await run({ target: '.', workload: { pattern: 'read' }, intervall: '1s' });
      for await (const progress of start({ target: '.', workload: { pattern: 'write' } })) progress.iops.toFixed();
      return result.read.latency.p99Ns + plain.durationNs;
    }
    export const isDiskFull = (error: unknown) => error instanceof IodynoError && error.code === 'DISK_FULL';`,
  );
  const options = ['--strict', '--noEmit', '--module', 'node16', '--target', 'es2022'];
  const { status, output } = attempt([join(PROJECT, 'node_modules/.bin/tsc'), ...options, name], app);
  expect(status, output).toBe(0);
});
