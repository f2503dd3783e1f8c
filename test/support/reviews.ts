import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { alignResults } from '../../src/analysis/scorecard/align.ts';
import { cli } from './children.ts';
import { PROJECT, scratchDir } from './files.ts';
import { expectValid } from './schemas.ts';

export const published = (name) => JSON.parse(readFileSync(join(PROJECT, `examples/${name}.json`), 'utf8'));

/** Runs a whole review from the command line. Every published chart must then have a bar for this run. */
export async function expectWholeReview(name, ...flags) {
  const target = scratchDir();
  const { code, stdout, stderr } = await cli([
    'suite',
    name,
    target,
    '--scale',
    '0.0005',
    '--runs',
    '1',
    '--json',
    ...flags,
  ]);
  expect(stderr).toBe('');
  const ours = JSON.parse(stdout);
  expectValid('scorecard', ours);
  expect(ours.tests.filter(({ status }) => status !== 'complete')).toEqual([]);
  expect([code, readdirSync(target)]).toEqual([0, []]);

  const { tests } = alignResults([ours, ...published(name)]);
  expect(tests).toHaveLength(ours.tests.length);
  const withoutUs = tests.flatMap(({ id, charts }) =>
    charts.filter(({ bars }) => !(bars[0].system === 0 && bars[0].metric.value > 0)).map((chart) => [id, chart.name]),
  );
  expect(withoutUs).toEqual([]);
}
