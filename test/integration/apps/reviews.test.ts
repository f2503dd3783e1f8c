import { expect, it } from 'vitest';
import { planSuite } from '../../../dist/index.js';
import { POSTGRES, SQLITE } from '../../support/databases.ts';
import { scratchDir } from '../../support/files.ts';
import { DISK, need } from '../../support/needs.ts';
import { expectWholeReview, published } from '../../support/reviews.ts';

it.for(['pts-2017', 'pts-2024'])('%s has the tests that its review printed, and no others', async (name) => {
  const { tests } = await planSuite(name, { target: scratchDir() });
  const printed = new Set(published(name).flatMap((drive) => drive.tests.map(({ id }) => id)));
  expect(new Set(tests.map(({ id }) => id))).toEqual(printed);
});

// The slower pts-2024 is in test/full.
it('pts-2017 runs in full, and lines up with the published drives', { timeout: 120_000 }, async (context) => {
  need(context, DISK, SQLITE, POSTGRES);
  await expectWholeReview('pts-2017');
});
