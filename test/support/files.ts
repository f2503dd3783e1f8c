import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

export const PROJECT = fileURLToPath(new URL('../..', import.meta.url));

/** Not /tmp, which is often memory. */
export const SCRATCH_ROOT = process.env.IODYNO_TEST_DIR ?? '/var/tmp';

export const KiB = 1024;
export const MiB = 1024 * KiB;

/** An empty directory that is removed when the test ends. A concurrent test has to pass its context. */
export function scratchDir(context = { onTestFinished }) {
  const dir = mkdtempSync(join(SCRATCH_ROOT, 'iodyno-test-'));
  context.onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

/** A flushed file in its own scratch directory. If `contents` is a number, the file holds that many random bytes. */
export function scratchFile(contents, name = 'data') {
  const path = join(scratchDir(), name);
  writeFileSync(path, typeof contents === 'number' ? randomBytes(contents) : contents, { flush: true });
  return path;
}

export function blocksOf(bytes, size) {
  return Array.from({ length: Math.floor(bytes.length / size) }, (_, i) => bytes.subarray(i * size, (i + 1) * size));
}
