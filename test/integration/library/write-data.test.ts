import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { brotliCompressSync, constants } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { run, runFio } from '../../../dist/index.js';
import { execute, nodeCommand } from '../../support/children.ts';
import { blocksOf, KiB, MiB, scratchDir, scratchFile } from '../../support/files.ts';
import { DISK, need, program, URING } from '../../support/needs.ts';

const LARGE_WRITES = { pattern: 'write', blockSize: '256k', bytes: '100%', seed: 1 };

async function written(workload) {
  const file = scratchFile(Buffer.alloc(2 * MiB));
  const result = await run({ target: { file, destroyData: true }, workload: { ...LARGE_WRITES, ...workload } });
  return { result, bytes: readFileSync(file) };
}

/** With a window that holds all of the bytes. */
const compressedShare = (bytes) =>
  brotliCompressSync(bytes, { params: { [constants.BROTLI_PARAM_QUALITY]: 5, [constants.BROTLI_PARAM_LGWIN]: 24 } })
    .length / bytes.length;

const countSectors = (bytes) => new Set(blocksOf(bytes, 512).map((sector) => sector.toString('latin1'))).size;

describe('large writes at depth 1', () => {
  it.for([{}, { data: { compressPercent: 50 } }, { data: { dedupePercent: 50 } }])(
    'have the same data on an engine that prepares it as on one that blocks: %j',
    async (workload, context) => {
      need(context, DISK, URING);
      const { bytes } = await written({ ...workload, engine: 'sync' });
      for (const engine of ['io_uring', 'libaio', 'posixaio'])
        expect((await written({ ...workload, engine })).bytes.equals(bytes), engine).toBe(true);
      if (!workload.data) expect(compressedShare(bytes)).toBeGreaterThan(0.999);
    },
  );

  it('get no huge pages for the spare buffer', async (context) => {
    need(context, DISK, URING);
    const { result } = await written({ engine: 'io_uring', blockSize: '1m' });
    expect(result.workloads[0].buffers).toEqual({ bytes: 2 * MiB, hugePageBytes: 0 });
  });

  it('pass verification', async (context) => {
    need(context, DISK, URING);
    const { result } = await written({ engine: 'io_uring', pattern: 'randwrite', verify: true, bytes: '300%' });
    expect(result.workloads[0].verify).toMatchObject({ blocks: 8, badBlockCount: 0 });
  });

  it.for([
    ['256k', 2],
    ['32k', 1],
  ])('of %s come from %i buffers', async ([blockSize, buffers], context) => {
    need(context, DISK, program('strace'));
    const trace = join(scratchDir(), 'trace');
    const command = nodeCommand(({ iodyno, input }) => iodyno.run(input).then(() => null), {
      target: { file: scratchFile(2 * MiB), destroyData: true },
      workload: { ...LARGE_WRITES, blockSize, engine: 'posixaio' },
    });
    const strace = ['strace', '-f', '-o', trace, '-e', 'trace=pwrite64', '-e', 'raw=pwrite64'];
    expect(await execute([...strace, '-e', 'inject=pwrite64:delay_exit=5000', ...command])).toMatchObject({ code: 0 });
    const addresses = [...readFileSync(trace, 'utf8').matchAll(/pwrite64\(\w+, (\w+)/g)].map(([, address]) => address);
    expect(new Set(addresses).size).toBe(buffers);
  });
});

it.for([
  ['--bs=128k', true],
  ['--bs=128k --ioengine=libaio', true],
  ['--bs=64k', false],
  ['--bssplit=4k/10:128k/90', false],
  ['--bs=128k --rw=randwrite --ba=4k --overwrite=1', false],
  ['--bs=128k --refill_buffers', false],
  ['--bs=128k --ioengine=libaio --direct=1', false],
  ['--bs=128k --ioengine=libaio --direct=1 --iodepth=4', false],
  ['--bs=128k --overwrite=1 --create_only=1', false],
])('a fio job with %s has unique sectors, and is stamped: %s', async ([options, isStamped], context) => {
  need(context, DISK);
  const cwd = scratchDir();
  const { results } = await runFio(
    { args: `--name=j --filename=f --rw=write --size=2m ${options}`.split(' ') },
    { cwd },
  );
  const bytes = readFileSync(join(cwd, 'f'));
  expect(countSectors(bytes)).toBe((2 * MiB) / 512);
  expect(compressedShare(bytes.subarray(-128 * KiB))).toBeGreaterThan(0.999);
  expect(results.some(({ diagnostics }) => diagnostics.some(({ code }) => code === 'STAMPED_DATA'))).toBe(isStamped);
  expect(compressedShare(bytes) < 0.999).toBe(isStamped);
});
