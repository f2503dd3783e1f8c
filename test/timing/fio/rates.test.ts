// On a busy machine one late read at the end leaves any rate behind, so this runs alone.
import { expect, it } from 'vitest';
import { run, runFio } from '../../../dist/index.js';
import { scratchDir } from '../../support/files.ts';
import { ours, words } from '../../support/fio.ts';
import { DISK, needs } from '../../support/needs.ts';

needs(DISK);

it.for([
  [5_000_000, true],
  [20, false],
])('a rate of %i IOPS gives RATE_NOT_REACHED in every face or in none', async ([iops, isMissed], context) => {
  const args = `--name=a --rw=randread --direct=1 --size=1m --time_based --runtime=1 --rate_iops=${iops}`;
  const workload = { pattern: 'randread', engine: 'sync', size: '1m', duration: '1s', rate: { iops } };
  const all = [
    await run({ target: scratchDir(), workload }),
    (await runFio({ args: words(args) }, { cwd: scratchDir() })).results[0],
    (await ours(context).json(args)).iodyno,
  ];
  const missed = all.map(({ diagnostics }) => diagnostics.some(({ code }) => code === 'RATE_NOT_REACHED'));
  expect(missed).toEqual([isMissed, isMissed, isMissed]);
});
