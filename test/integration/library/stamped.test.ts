import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { deflateSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { format, run } from '../../../dist/index.js';
import { blocksOf, KiB, MiB, scratchDir, scratchFile } from '../../support/files.ts';
import { rejection } from '../../support/results.ts';

const STAMPED = { pattern: 'write', data: 'stamped', blockSize: '16k', direct: false, bytes: '100%', seed: 1 };

async function written(workload) {
  const file = scratchFile(Buffer.alloc(MiB));
  await run({ target: { file, destroyData: true }, workload: { ...STAMPED, ...workload } });
  return readFileSync(file);
}

const countDistinct = (bytes, from, to) =>
  new Set(blocksOf(bytes, 512).map((sector) => sector.toString('hex', from, to))).size;

describe.for(['node-fs', 'sync'])('stamped data on %s', (engine) => {
  it('reuses one buffer for each job, under stamps that no sector, job or seed shares', async () => {
    const [first, second] = [await written({ engine, jobs: 2 }), await written({ engine, jobs: 2, seed: 2 })];
    expect(countDistinct(Buffer.concat([first, second]), 0, 8)).toBe((2 * MiB) / 512);
    expect(countDistinct(first, 8, 512)).toBe((2 * 16 * KiB) / 512);
    for (const block of blocksOf(first, 16 * KiB)) expect(deflateSync(block).length).toBeGreaterThan(block.length);
  });

  it('does not compress after reads have put zeros in the buffer', async () => {
    const blocks = blocksOf(await written({ engine, pattern: 'randrw' }), 16 * KiB).filter((one) => one.some(Boolean));
    expect(blocks.length).toBeGreaterThan(10);
    for (const block of blocks) expect(deflateSync(block).length).toBeGreaterThan(block.length);
  });
});

it('scratch for stamped writes is laid out with random data, and the report names the data', async () => {
  const dir = scratchDir();
  const workload = { ...STAMPED, size: '16m', ios: 1 };
  const result = await run({ target: { dir, keep: 'kept' }, workload });
  const bytes = readFileSync(join(dir, 'kept')).subarray(0, 16 * MiB);
  expect(countDistinct(bytes, 8, 24)).toBe(bytes.length / 512);
  expect(format(result)).toContain('stamped data');
});

it('verify refuses stamped data', async () => {
  const error = await rejection(run({ target: scratchDir(), workload: { ...STAMPED, size: '1m', verify: true } }));
  expect(error).toMatchObject({ code: 'INVALID_OPTION', message: expect.stringContaining("data 'random'") });
});
