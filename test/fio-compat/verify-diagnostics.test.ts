// A job that reads only what has been written is not told that it read holes.
import { randomBytes } from 'node:crypto';
import { truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { runFio } from '../../dist/index.js';
import { MiB, scratchDir } from '../support/files.ts';
import { words } from '../support/fio.ts';
import { DISK, needs } from '../support/needs.ts';
import { diagnosticCodes } from '../support/results.ts';

needs(DISK);

async function listHoleWarnings(args, cwd = scratchDir()) {
  const { results } = await runFio({ args: words(`--name=a --filename=f --direct=1 ${args}`) }, { cwd });
  expect(results[0].read.ios).toBeGreaterThan(0);
  return diagnosticCodes(results[0]).filter((code) => code === 'UNWRITTEN_BLOCKS' || code === 'READS_NOT_FROM_DEVICE');
}

it.each(['', '--verify_backlog=16', '--io_size=128k --fallocate=none'])('verifying new writes: %s', async (args) => {
  expect(await listHoleWarnings(`--size=512k --rw=randwrite --verify=crc32c ${args}`)).toEqual([]);
});

it('reading the written part of a sparse file', async () => {
  const cwd = scratchDir();
  writeFileSync(join(cwd, 'f'), randomBytes(MiB));
  truncateSync(join(cwd, 'f'), 4 * MiB);
  expect(await listHoleWarnings('--rw=read --bs=64k --io_size=1m', cwd)).toEqual([]);
  expect(await listHoleWarnings('--rw=read --bs=64k --io_size=2m', cwd)).toContain('UNWRITTEN_BLOCKS');
});
