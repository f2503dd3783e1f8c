import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { cli } from '../support/children.ts';
import { scratchFile } from '../support/files.ts';

test('--output adds little to a suite of 500 short tests', async () => {
  const tests = Array.from({ length: 500 }, (_, i) => ({
    workload: { engine: 'null', pattern: 'read', ios: 1, blockSize: 512 * (i + 1) },
  }));
  const cwd = dirname(scratchFile(JSON.stringify(tests), 'many.json'));
  const timeMs = async (...flags) => {
    const startedMs = performance.now();
    expect((await cli(['suite', 'many.json', ...flags], { cwd })).code).toBe(0);
    return performance.now() - startedMs;
  };
  const [plain, saving] = [await timeMs(), await timeMs('--output', 'card.json')];
  // Saving after every test takes ten times as long.
  expect(saving).toBeLessThan(2 * plain + 1000);
  expect(JSON.parse(readFileSync(join(cwd, 'card.json'), 'utf8')).tests).toHaveLength(500);
});
