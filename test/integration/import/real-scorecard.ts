import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { suite } from '../../../dist/index.js';
import { SCRATCH_ROOT } from '../../support/files.ts';

const scorecards = new Map();

/** A built-in suite, run once for a test file, at a scale that takes a moment. */
export async function realScorecard(name, options = {}) {
  if (!scorecards.has(name)) {
    const target = mkdtempSync(join(SCRATCH_ROOT, 'iodyno-test-'));
    const running = suite(name, { target, scale: 0.002, runs: 2, label: 'mine', ...options });
    scorecards.set(
      name,
      running.finally(() => rmSync(target, { recursive: true })),
    );
  }
  return scorecards.get(name);
}
